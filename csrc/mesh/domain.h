/* Integration over elements, or along the sides of an edge. */
#ifndef LAM_DOMAIN_H
#define LAM_DOMAIN_H

#include "mesh/mesh.h"

typedef struct {
  const lam_mesh *mesh;
  const lam_group *group; /* NULL for every element */
  bool on_sides;
} lam_domain;

/* One element or side, with its Gauss points. */
typedef struct {
  int nodes, points;
  int32_t node[LAM_MAX_ELEMENT_NODES];
  struct {
    double at[2], normal[2]; /* a side's normal points outwards */
    double weight;           /* the area or length that the point stands for */
    double value[LAM_MAX_ELEMENT_NODES];
  } point[LAM_MAX_RULE_POINTS];
} lam_cell;

int32_t lam_domain_cells(lam_domain domain);

void lam_domain_cell(lam_domain domain, int32_t index, lam_cell *out);

int64_t lam_domain_points(lam_domain domain);

/* The area or length. */
double lam_domain_measure(lam_domain domain);

/* Fills out[0..3][point] with x, y and the two components of the normal. */
void lam_domain_places(lam_domain domain, double *const out[4]);

/* An amount for each unit of area or length: factor * values[point * stride]. */
typedef struct {
  const double *values;
  int64_t stride;
  double factor;
  const double *along_normal; /* if set, it is also multiplied by the normal's share of this */
} lam_density;

/* Adds to out[node * stride] the integral of the density times the node's shape function. */
void lam_domain_spread(lam_domain domain, lam_density density, double *out, int stride);

#endif

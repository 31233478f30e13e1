/* A plane elasticity problem with everything settled but the modulus of each element.
 * Dof 2n is the x displacement of node n, and 2n + 1 its y displacement. */
#ifndef LAM_ELASTIC_H
#define LAM_ELASTIC_H

#include "fem/law.h"
#include "linalg/ensemble.h"
#include "mesh/mesh.h"

typedef struct {
  double thickness;
  bool plane_strain;
  int law_count;
  const lam_law *laws;
  const uint8_t *material; /* [element]: which of the laws */
} lam_section;

typedef struct {
  int references;
  lam_mesh *mesh;
  double thickness;
  bool plane_strain;
  int law_count;
  lam_law *laws;
  uint8_t *material; /* [element] */
  lam_system system;
  double (*centre_slope)[2]; /* [kind][node]: of the shape functions */
  int64_t cases;
  double *load;           /* [case][dof] */
  lam_ensemble *ensemble; /* made by the first solve */
} lam_elastic;

/* An unsupported, unloaded problem. Release *out with lam_elastic_free, after a failure too. */
lam_status lam_elastic_create(lam_context *ctx, lam_mesh *mesh, const lam_section *section,
                              int64_t cases, lam_elastic **out);

/* Fills row[node][axis] so that row . u is this weighted sum of the strains xx, yy and engineering
 * xy, where the shape functions have these slopes. */
static inline void lam_strain_row(const double weight[3], const double (*slope)[2], int nodes,
                                  double *row) {
  for (int n = 0; n < nodes; n++)
    for (int axis = 0; axis < 2; axis++)
      row[2 * n + axis] = weight[axis] * slope[n][axis] + weight[LAM_XY] * slope[n][!axis];
}

/* Prescribes the displacement along `axis` of the edge's nodes to values[i * stride]. */
lam_status lam_elastic_prescribe(lam_context *ctx, lam_elastic *problem, const lam_group *edge,
                                 int axis, const double *values, int64_t stride);

/* Adds a total force to load[2 * node]: evenly along the group's sides where those reach all its
 * nodes, and otherwise in equal shares. */
lam_status lam_elastic_share_out(lam_context *ctx, const lam_mesh *mesh, const lam_group *group,
                                 double force, double *load);

/* Takes one more reference, which lam_elastic_free gives back. */
lam_elastic *lam_elastic_share(lam_elastic *problem);

/* Frees the solver's working memory, which solutions do not need. */
void lam_elastic_rest(lam_elastic *problem);

void lam_elastic_free(lam_elastic *problem); /* accepts NULL */

#endif

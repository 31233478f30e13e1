/* Isoparametric triangles (3 or 6 nodes) and quadrilaterals (4, 8 or 9). The corners come first,
 * then the middle of the side after each corner, then the centre. A quadrilateral's own coordinates
 * run from -1 to 1; a triangle's corners are (0, 0), (1, 0) and (0, 1). */
#ifndef LAM_ELEMENT_H
#define LAM_ELEMENT_H

#include <stdbool.h>

enum { LAM_MAX_ELEMENT_NODES = 9, LAM_MAX_RULE_POINTS = 9 };

typedef struct {
  int nodes;
  double origin[2];
  double node[LAM_MAX_ELEMENT_NODES][2]; /* from the origin, so that a far-off one costs nothing */
} lam_element;

static inline bool lam_is_element(long nodes) {
  return nodes == 3 || nodes == 4 || nodes == 6 || nodes == 8 || nodes == 9;
}

static inline int lam_corners(int nodes) { return nodes == 3 || nodes == 6 ? 3 : 4; }

/* The element's own coordinates of a node, and of its centre. */
const double *lam_local_node(int nodes, int node);
const double *lam_local_centre(int nodes);

/* The shape functions at one point. */
typedef struct {
  double at[2];
  double jacobian;      /* the determinant */
  double inverse[2][2]; /* [own axis][axis]: how the element's own coordinates change */
  double value[LAM_MAX_ELEMENT_NODES];
  double slope[LAM_MAX_ELEMENT_NODES][2]; /* by x and y */
} lam_shape;

lam_shape lam_element_shape(const lam_element *element, const double local[2]);

typedef struct {
  int count;
  double local[LAM_MAX_RULE_POINTS][2], weight[LAM_MAX_RULE_POINTS];
} lam_rule;

/* Gauss points, exact for a product of two shape functions on an undistorted element. */
const lam_rule *lam_element_rule(int nodes);

#endif

/* Meshes of four-node quadrilaterals, with named regions and edges. A mesh never changes, so fields
 * and solvers share it by counting references. */
#ifndef LAM_MESH_H
#define LAM_MESH_H

#include "base/context.h"

enum { LAM_MAX_ELEMENTS = 1 << 26, LAM_MAX_GROUPS = 64, LAM_MAX_NAME = 63 };

/* The rising element numbers of a region, or the nodes of an edge in the order that they lie. */
typedef struct {
  char name[LAM_MAX_NAME + 1];
  int32_t count;
  int32_t *members;
} lam_group;

typedef struct {
  int count;
  lam_group group[LAM_MAX_GROUPS];
  const char *names[LAM_MAX_GROUPS + 1]; /* ends with NULL */
} lam_groups;

typedef struct {
  int references;
  int32_t nodes, elements;
  int32_t rows, columns; /* of elements, which are numbered row by row from the bottom left */
  double (*node)[2];
  int32_t (*corner)[4]; /* [element], anticlockwise */
  double (*centre)[2];  /* [element] */
  lam_groups regions;   /* each element is in exactly one */
  lam_groups edges;     /* the four sides, and the four corners as edges of one node */
} lam_mesh;

typedef struct {
  int64_t rows, columns;
  const double (*node)[2];         /* [rows + 1][columns + 1] */
  const int32_t *region;           /* [rows][columns]: an index into the names, from 1 */
  const char *const *region_names; /* ends with NULL */
} lam_mesh_grid;

/* Release *out with lam_mesh_free, after a failure too. */
lam_status lam_mesh_structured(lam_context *ctx, const lam_mesh_grid *grid, lam_mesh **out);

/* Takes one more reference, which lam_mesh_free gives back. */
lam_mesh *lam_mesh_share(lam_mesh *mesh);

void lam_mesh_free(lam_mesh *mesh); /* accepts NULL */

#endif

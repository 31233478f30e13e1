/* Names for the parts of a mesh that is not yet shared. After a failure, free the mesh. */
#ifndef LAM_GROUP_H
#define LAM_GROUP_H

#include "mesh/mesh.h"

/* `count` rows of `width` element or node numbers, each one of the mesh's. Repeats count once. */
typedef struct {
  const char *name;
  int64_t count;
  int width;
  const int32_t *members;
} lam_listing;

lam_status lam_mesh_add_region(lam_context *ctx, lam_mesh *mesh, lam_listing elements);

lam_status lam_mesh_add_points(lam_context *ctx, lam_mesh *mesh, lam_listing nodes);

/* A row starts with the two ends of an element's side. Rows of one node stand for the boundary
 * sides whose nodes are all listed. */
lam_status lam_mesh_add_edge(lam_context *ctx, lam_mesh *mesh, lam_listing segments);

#endif

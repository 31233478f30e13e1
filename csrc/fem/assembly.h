/* What every problem on a mesh does to set up its system. Node n has the `components` dofs from
 * n * components on. */
#ifndef LAM_ASSEMBLY_H
#define LAM_ASSEMBLY_H

#include "linalg/system.h"
#include "mesh/mesh.h"

/* Room for `elements` elements, but not for their matrices. Nodes in no element are fixed at 0.
 * Release the system with lam_assembly_release, after a failure too. */
lam_status lam_assembly_open(lam_context *ctx, const lam_mesh *mesh, int components,
                             int64_t elements, lam_system *system);

void lam_assembly_release(const lam_system *system);

/* Makes the system's element `index` join these nodes. */
void lam_assembly_join(const lam_mesh *mesh, const lam_system *system, int32_t index,
                       const int32_t *nodes, int count);

/* Makes the system's first elements those of the mesh, and returns the number of their kinds, which
 * first appear in rising order. Runs of congruent elements of one material share kinds, so a grid's
 * matrices stay in the cache. `material` is [element], or NULL for only one. */
int32_t lam_assembly_classify(const lam_mesh *mesh, const uint8_t *material,
                              const lam_system *system);

/* Fails, naming the group, if it has a node that is in no element. */
lam_status lam_assembly_check_attached(lam_context *ctx, const lam_mesh *mesh,
                                       const lam_group *nodes);

/* Fails, naming `what` and the place, unless scales[sample][element] are positive and finite. */
lam_status lam_assembly_check_scales(lam_context *ctx, const char *what, const double *scales,
                                     int64_t samples, int64_t elements);

#endif

#ifndef LAM_SUPPORTS_H
#define LAM_SUPPORTS_H

#include "mesh/mesh.h"

/* Fails, naming the motion, unless the fixed[node][axis] displacements stop every rigid motion of
 * every part. A linkage of several hinged parts passes, and is left to the solver to refuse. */
lam_status lam_supports_check(lam_context *ctx, const lam_mesh *mesh, const bool *fixed);

#endif

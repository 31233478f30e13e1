/* Values given region by region, gathered into one value for each element. */
#ifndef LAM_ASSIGN_H
#define LAM_ASSIGN_H

#include "base/array.h"
#include "mesh/mesh.h"

/* `by_region` has one [sample, member] array for each region, where a stride of 0 repeats a value.
 * They and `out`, a contiguous [sample, element] or [element] array, are all f32 or all f64. */
void lam_mesh_assign(lam_context *ctx, const lam_mesh *mesh, const lam_array by_region[],
                     const lam_array *out);

#endif

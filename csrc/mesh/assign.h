/* Values given region by region, gathered into one value for each element. */
#ifndef LAM_ASSIGN_H
#define LAM_ASSIGN_H

#include "base/array.h"
#include "mesh/mesh.h"

/* A [sample, member] array, where a stride of 0 repeats a value. */
typedef struct {
  const lam_group *region; /* NULL for the whole mesh */
  lam_array values;
} lam_region_values;

/* A later entry overwrites an earlier one. Their values and `out`, a contiguous [sample, element]
 * or [element] array, are all f32 or all f64. */
void lam_mesh_assign(lam_context *ctx, const lam_mesh *mesh, const lam_region_values entries[],
                     int count, const lam_array *out);

#endif

/* Picking items by position or by mask. Positions count from 1 here, since arrays of them go
 * straight to and from the user. */
#ifndef LAM_ARRAY_TAKE_H
#define LAM_ARRAY_TAKE_H

#include "base/array.h"
#include "base/dispatch.h"

/* Gathers the parts at out->shape[axis] positions along `axis`, which must be in range. `out` is
 * contiguous and of the array's type. */
void lam_array_take(lam_context *ctx, const lam_array *array, int axis, const int32_t positions[],
                    const lam_array *out);

/* Writes the positions of the non-zero items among `size`, of which there are `count`. */
LAM_KERNEL_DECLARE(void, lam_mask_find,
                   (const uint8_t mask[], int64_t size, int64_t count, int32_t positions[]));

#endif

/* The one loop over strided arrays. It visits arrays of one shape together, in runs that are as
 * long and as dense as their layouts allow, on several threads where they are large. */
#ifndef LAM_ARRAY_WALK_H
#define LAM_ARRAY_WALK_H

#include "base/array.h"
#include "base/dispatch.h"

enum {
  LAM_WALK_ARRAYS = 4,
  LAM_WALK_PARTS = 64,
  LAM_WALK_GRAIN = 1 << 15, /* items of light work that are worth handing to a thread */
  LAM_RUN_BLOCK = 512,      /* items that a kernel converts at a time, to stay in the first cache */
};

/* Evenly spaced items. */
typedef struct {
  void *data;
  int64_t stride; /* in items */
  lam_dtype dtype;
} lam_run;

/* Gets `count` items of each array. The runs of one `part`, which is below LAM_WALK_PARTS, come on
 * one thread and in an order that does not depend on the thread count. */
typedef void lam_visitor(void *job, const lam_run runs[], int64_t count, int part);

/* Follows the memory order of arrays[0]. A thread takes about `grain` items or more at a time. */
void lam_array_walk(lam_context *ctx, int count, const lam_array arrays[], int64_t grain,
                    lam_visitor *visit, void *job);

/* The same spacing, from `offset` items further on in memory. */
static inline lam_run lam_run_shift(lam_run run, int64_t offset) {
  run.data = (char *)run.data + offset * (int64_t)lam_dtype_size(run.dtype);
  return run;
}

/* The run without its first `count` items. */
static inline lam_run lam_run_skip(lam_run run, int64_t count) {
  return lam_run_shift(run, count * run.stride);
}

/* Converts as lam_item_store does. The runs must not overlap. */
LAM_KERNEL_DECLARE(void, lam_run_copy, (const lam_run *from, const lam_run *to, int64_t count));

/* Copies `height` runs of `width` items, each starting one item after the last, to dense rows that
 * are `step` items apart. False, with nothing done, if the items or the sizes are too small. */
LAM_KERNEL_DECLARE(bool, lam_run_transpose,
                   (const lam_run *from, void *to, int64_t step, int64_t width, int64_t height));

#endif

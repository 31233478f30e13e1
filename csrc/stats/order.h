/* Order statistics along the last axis of a contiguous array of f32, f64 or i32. NaN has no place
 * in an order, so each of these refuses it. */
#ifndef LAM_ORDER_H
#define LAM_ORDER_H

#include "base/array.h"
#include "base/dispatch.h"

/* Sorts each row in place. */
lam_status lam_order_sort(lam_context *ctx, const lam_array *rows);

/* The same for plain numbers. */
lam_status lam_order_sort_f64(lam_context *ctx, double *values, int64_t count);

/* Writes out[i][row], the quantile p[i] of each row, interpolated linearly between order statistics
 * (definition 7 of Hyndman and Fan). It reorders the rows. */
lam_status lam_order_quantiles(lam_context *ctx, const lam_array *rows, const double *p,
                               int64_t count, double *out);

/* Ascending positions that must end up holding their sorted values. NULL stands for all. */
typedef struct {
  const double *first, *end;
} lam_ranks;

LAM_KERNEL_DECLARE(void, lam_order_arrange,
                   (void *values, lam_dtype dtype, int64_t length, lam_ranks wanted));

#endif

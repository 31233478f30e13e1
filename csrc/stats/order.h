/* Order statistics. NaN has no place in an order, so each of these refuses it. */
#ifndef LAM_ORDER_H
#define LAM_ORDER_H

#include "base/context.h"

/* Sorts each of `rows` rows of `length` values in place. */
lam_status lam_order_sort(lam_context *ctx, double *values, int64_t rows, int64_t length);

/* Writes out[i * rows + row], the quantile p[i] of each row, interpolated linearly between order
 * statistics (definition 7 of Hyndman and Fan). It reorders the rows. */
lam_status lam_order_quantiles(lam_context *ctx, double *values, int64_t rows, int64_t length,
                               const double *p, int64_t count, double *out);

#endif

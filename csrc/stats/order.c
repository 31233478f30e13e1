#include "stats/order.h"

#include <math.h>

#include "base/array_reduce.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { GRAIN = 1 << 14 };

typedef struct {
  const lam_context *ctx;
  const lam_array *rows;
  int64_t length;
  lam_ranks wanted;
} arranging;

static void arrange_some(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const arranging *job = data;
  for (int64_t row = begin; row < end; row++) {
    void *values = lam_array_at(job->rows, row * job->length);
    LAM_DISPATCH(job->ctx, lam_order_arrange)(values, job->rows->dtype, job->length, job->wanted);
  }
}

static lam_status refuse_nans(lam_context *ctx, const lam_array *values) {
  if (!isnan(lam_array_reduce(ctx, LAM_REDUCE_MAX, values))) return LAM_OK;
  int64_t count = lam_array_count(values);
  int64_t nans = 0;
  for (int64_t i = 0; i < count; i++)
    nans += isnan(lam_item_load(values->data, values->dtype, i)) != 0;
  return lam_fail(ctx, LAM_EINVAL,
                  "%" PRId64 " of the %" PRId64 " values are NaN, which has no order", nans, count);
}

static lam_status arrange_rows(lam_context *ctx, const lam_array *rows, lam_ranks wanted) {
  int64_t count = lam_array_count(rows);
  if (count == 0) return LAM_OK;
  LAM_TRY(refuse_nans(ctx, rows));
  arranging job = {ctx, rows, rows->shape[rows->rank - 1], wanted};
  lam_parallel_for(ctx, count / job.length, lam_ceil_div(GRAIN, job.length), arrange_some, &job);
  return LAM_OK;
}

lam_status lam_order_sort(lam_context *ctx, const lam_array *rows) {
  return arrange_rows(ctx, rows, (lam_ranks){NULL, NULL});
}

lam_status lam_order_sort_f64(lam_context *ctx, double *values, int64_t count) {
  lam_array row = lam_array_over(values, LAM_F64, 1, &count);
  return lam_order_sort(ctx, &row);
}

/* Measured from the nearer neighbour, so that the result never leaves the interval. */
static double interpolate(const void *arranged, lam_dtype dtype, double position) {
  int64_t before = (int64_t)position;
  double fraction = position - (double)before;
  double low = lam_item_load(arranged, dtype, before);
  double high = lam_item_load(arranged, dtype, before + (fraction > 0));
  if (low == high) return low;
  if (isinf(high - low)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + (high - low) * fraction : high - (high - low) * (1 - fraction);
}

lam_status lam_order_quantiles(lam_context *ctx, const lam_array *rows, const double *p,
                               int64_t count, double *out) {
  int64_t length = rows->shape[rows->rank - 1];
  if (length == 0) return lam_fail(ctx, LAM_EINVAL, "a quantile needs at least one value");
  for (int64_t i = 0; i < count; i++)
    if (!(p[i] >= 0 && p[i] <= 1))
      return lam_fail(ctx, LAM_EINVAL, "p must be from 0 to 1, got %g", p[i]);
  double *positions = lam_alloc(ctx, 2 * count, sizeof *positions);
  if (!positions) return LAM_ENOMEM;
  double last = (double)(length - 1);
  for (int64_t i = 0; i < count; i++) {
    positions[2 * i] = floor(p[i] * last);
    positions[2 * i + 1] = ceil(p[i] * last);
  }
  lam_status status = lam_order_sort_f64(ctx, positions, 2 * count);
  if (status == LAM_OK)
    status = arrange_rows(ctx, rows, (lam_ranks){positions, positions + 2 * count});
  lam_free(positions);
  int64_t row_count = status == LAM_OK ? lam_array_count(rows) / length : 0;
  for (int64_t row = 0; row < row_count; row++)
    for (int64_t i = 0; i < count; i++)
      out[i * row_count + row] =
          interpolate(lam_array_at(rows, row * length), rows->dtype, p[i] * last);
  return status;
}

/* One quicksort serves sorting and selection: it descends only where a wanted rank lies. */
#include "stats/order.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { SHORT_RUN = 12, GRAIN = 1 << 14 };

/* Ascending positions that must end up holding their sorted values. NULL stands for all. */
typedef struct {
  const double *first, *end;
} ranks;

static double smaller(double a, double b) { return a < b ? a : b; }
static double larger(double a, double b) { return a > b ? a : b; }

/* Insertion by minima and maxima does more work than the usual kind, but never mispredicts. */
static void sort_short(double *values, int64_t begin, int64_t end) {
  for (int64_t i = begin + 1; i < end; i++) {
    double value = values[i];
    for (int64_t j = begin; j < i; j++) {
      double held = values[j];
      values[j] = smaller(held, value);
      value = larger(value, held);
    }
    values[i] = value;
  }
}

/* The median of three values from scattered places, so that no natural order is a bad case. */
static double choose_pivot(const double *values, int64_t count, uint64_t *state) {
  double picks[3];
  for (int i = 0; i < 3; i++) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    picks[i] = values[(uint64_t)((unsigned __int128)*state * (uint64_t)count >> 64)];
  }
  return larger(smaller(picks[0], picks[1]), smaller(larger(picks[0], picks[1]), picks[2]));
}

/* Lomuto's scheme without a branch. Returns where the values that are not below `pivot` begin. */
static int64_t partition(double *values, int64_t begin, int64_t end, double pivot) {
  int64_t split = begin;
  for (int64_t i = begin; i < end; i++) {
    double value = values[i];
    values[i] = values[split];
    values[split] = value;
    split += value < pivot;
  }
  return split;
}

static void arrange(double *values, int64_t begin, int64_t end, ranks wanted, uint64_t *state) {
  while (!wanted.first || wanted.first < wanted.end) {
    if (end - begin <= SHORT_RUN) return sort_short(values, begin, end);
    double pivot = choose_pivot(values + begin, end - begin, state);
    int64_t split = partition(values, begin, end, pivot);
    bool least = split == begin; /* then its copies are split off, and are in order already */
    if (least && pivot == INFINITY) return;
    if (least) split = partition(values, begin, end, nextafter(pivot, INFINITY));
    ranks below = {wanted.first, wanted.first};
    while (below.end && below.end < wanted.end && *below.end < (double)split) below.end++;
    if (!least) arrange(values, begin, split, below, state);
    wanted.first = below.end;
    begin = split;
  }
}

typedef struct {
  double *values;
  int64_t length;
  ranks wanted;
} arranging;

static void arrange_some(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const arranging *job = data;
  for (int64_t row = begin; row < end; row++) {
    uint64_t state = (uint64_t)row;
    arrange(job->values + row * job->length, 0, job->length, job->wanted, &state);
  }
}

static lam_status arrange_rows(lam_context *ctx, double *values, int64_t rows, int64_t length,
                               ranks wanted) {
  int64_t nans = 0;
  for (int64_t i = 0; i < rows * length; i++) nans += values[i] != values[i];
  if (nans > 0)
    return lam_fail(ctx, LAM_EINVAL,
                    "%" PRId64 " of the %" PRId64 " values are NaN, which has no order", nans,
                    rows * length);
  arranging job = {values, length, wanted};
  lam_parallel_for(ctx, rows, lam_ceil_div(GRAIN, lam_max(length, 1)), arrange_some, &job);
  return LAM_OK;
}

lam_status lam_order_sort(lam_context *ctx, double *values, int64_t rows, int64_t length) {
  return arrange_rows(ctx, values, rows, length, (ranks){NULL, NULL});
}

/* Measured from the nearer neighbour, so that the result never leaves the interval. */
static double interpolate(const double *arranged, double position) {
  double low = arranged[(int64_t)floor(position)];
  double high = arranged[(int64_t)ceil(position)];
  double fraction = position - floor(position);
  if (low == high) return low;
  if (isinf(high - low)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + (high - low) * fraction : high - (high - low) * (1 - fraction);
}

lam_status lam_order_quantiles(lam_context *ctx, double *values, int64_t rows, int64_t length,
                               const double *p, int64_t count, double *out) {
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
  lam_status status = lam_order_sort(ctx, positions, 1, 2 * count);
  if (status == LAM_OK)
    status = arrange_rows(ctx, values, rows, length, (ranks){positions, positions + 2 * count});
  lam_free(positions);
  for (int64_t i = 0; i < count && status == LAM_OK; i++)
    for (int64_t row = 0; row < rows; row++)
      out[i * rows + row] = interpolate(values + row * length, p[i] * last);
  return status;
}

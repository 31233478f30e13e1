/* Sums, moments and extremes. They accumulate in f64, and a NaN among the items gives NaN. */
#ifndef LAM_ARRAY_REDUCE_H
#define LAM_ARRAY_REDUCE_H

#include "base/array_walk.h"

typedef enum {
  LAM_REDUCE_SUM,
  LAM_REDUCE_NONZERO, /* how many items are not 0 */
  LAM_REDUCE_MEAN,
  LAM_REDUCE_VARIANCE, /* divides by the count */
  LAM_REDUCE_DEVIATION,
  /* From here on, there must be at least one item. */
  LAM_REDUCE_MIN,
  LAM_REDUCE_MAX,
  LAM_REDUCE_ARGMIN, /* the place of the first such item or NaN, counted from 1 */
  LAM_REDUCE_ARGMAX,
} lam_reduction;

/* Over every item. ARGMIN and ARGMAX need a vector. */
double lam_array_reduce(lam_context *ctx, lam_reduction what, const lam_array *array);

/* `out` has the array's shape without `axis`, and any type. */
void lam_array_reduce_axis(lam_context *ctx, lam_reduction what, const lam_array *array, int axis,
                           const lam_array *out);

/* Running sums along `axis`. `out` has the array's shape. */
void lam_array_cumsum(lam_context *ctx, const lam_array *array, int axis, const lam_array *out);

/* Every reduction is made of these. */
typedef enum {
  LAM_FOLD_SUM,
  LAM_FOLD_NONZERO,
  LAM_FOLD_SQUARES, /* of the distances from the line's centre */
  LAM_FOLD_MIN,
  LAM_FOLD_MAX,
  LAM_FOLD_PLACE, /* of the first item that is NaN or the line's centre, counted from 1 */
} lam_fold;

enum { LAM_FOLD_LINES = 2048 };

/* `count` lines, at most LAM_FOLD_LINES, of `length` items each. */
typedef struct {
  lam_run starts;
  int64_t count, length;
  int64_t step; /* between the items of a line */
} lam_lines;

/* Whether to read the lines one by one, and not side by side. */
static inline bool lam_lines_are_apart(const lam_lines *lines) {
  enum { FEW = 8, SHORT = 24 };
  return lines->count < FEW ||
         (lines->length >= SHORT && imaxabs(lines->step) < imaxabs(lines->starts.stride));
}

/* One total for each line. `centres` may be NULL for a fold that has none. */
LAM_KERNEL_DECLARE(void, lam_fold_lines,
                   (lam_fold fold, const lam_lines *lines, const double centres[],
                    double totals[]));

/* Writes the running sums of the lines of `in` over those of `out`. */
LAM_KERNEL_DECLARE(void, lam_accumulate_lines, (const lam_lines *in, const lam_lines *out));

#endif

/* Histograms with equal bins. A bin holds its lower edge, and the last also its upper one. As in
 * NumPy, f32 values meet edges rounded to f32, so 0.7 falls in the same bin in either type. */
#ifndef LAM_HISTOGRAM_H
#define LAM_HISTOGRAM_H

#include "base/array.h"
#include "base/dispatch.h"

enum { LAM_MAX_BINS = 1 << 20 };

/* Slot 0 is the underflow, slots 1..bins are the bins, then come the overflow and the NaNs. */
typedef struct {
  int64_t bins;
  double *edges;     /* bins + 1, ascending */
  double *edges_f32; /* what f32 values are compared with */
  double *tally;     /* read it through lam_histogram_slot */
} lam_histogram;

/* The caller owns *out, which is NULL on failure. */
lam_status lam_histogram_new(lam_context *ctx, int64_t bins, double low, double high,
                             lam_histogram **out);
void lam_histogram_free(lam_histogram *histogram); /* accepts NULL */

/* `weights` is NULL or holds one weight for each value. A failure adds nothing. */
lam_status lam_histogram_add(lam_context *ctx, lam_histogram *histogram, const lam_array *values,
                             const double *weights);

lam_status lam_histogram_merge(lam_context *ctx, lam_histogram *into, const lam_histogram *from);

void lam_histogram_reset(lam_histogram *histogram);

double lam_histogram_slot(const lam_histogram *histogram, int64_t slot);

/* The weight of every value but the NaNs. */
double lam_histogram_total(const lam_histogram *histogram);

/* Writes one count a bin. `fold` adds the underflow and the overflow to the end bins. */
void lam_histogram_counts(const lam_histogram *histogram, bool fold, double *counts);

/* Writes the counts scaled so that they integrate to 1 over the range. */
lam_status lam_histogram_density(lam_context *ctx, const lam_histogram *histogram, double *density);

/* Takes the values in each bin as evenly spread. Fails if the quantile is outside the range. */
lam_status lam_histogram_quantile(lam_context *ctx, const lam_histogram *histogram, double p,
                                  double *value);

/* Writes [sample, bin] counts over the bins of `layout`, a sample being one index of the first axis
 * of `values`. */
lam_status lam_histogram_each(lam_context *ctx, const lam_histogram *layout,
                              const lam_array *values, bool fold, double *counts);

/* Each slot has several counters, so that a run of similar values does not queue on one of them. */
enum { LAM_HISTOGRAM_COUNTERS = 4 };

/* Adds items [begin, end) of `values` to `tally`, which is laid out like that of `layout`. */
LAM_KERNEL_DECLARE(void, lam_histogram_count,
                   (const lam_histogram *layout, const lam_array *values, const double *weights,
                    int64_t begin, int64_t end, double *tally));

#endif

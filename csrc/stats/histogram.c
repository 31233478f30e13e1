#include "stats/histogram.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { COUNTERS = LAM_HISTOGRAM_COUNTERS, GRAIN = 1 << 16 };

/* Whole cache lines, so that the tallies of two threads share none. */
static int64_t tally_size(int64_t bins) {
  return lam_round_up((bins + 3) * COUNTERS, LAM_ALIGNMENT / sizeof(double));
}

static bool is_rising(const double *edges, int64_t bins) {
  for (int64_t i = 0; i < bins; i++)
    if (!(edges[i] < edges[i + 1])) return false;
  return isfinite(edges[bins] - edges[0]) && isfinite((double)bins / (edges[bins] - edges[0]));
}

static void place_edges(lam_histogram *histogram, double low, double high) {
  int64_t bins = histogram->bins;
  for (int64_t i = 0; i <= bins; i++) {
    /* Volatile keeps the product from fusing with the sum, which would round unlike NumPy. */
    volatile double distance = (double)i * ((high - low) / (double)bins);
    histogram->edges[i] = i < bins ? low + distance : high;
    histogram->edges_f32[i] = (float)histogram->edges[i];
  }
  if (!is_rising(histogram->edges_f32, bins))
    memcpy(histogram->edges_f32, histogram->edges, (size_t)(bins + 1) * sizeof(double));
}

lam_status lam_histogram_new(lam_context *ctx, int64_t bins, double low, double high,
                             lam_histogram **out) {
  *out = NULL;
  if (bins < 1 || bins > LAM_MAX_BINS)
    return lam_fail(ctx, LAM_EINVAL, "bins must be in 1..%d, got %" PRId64, LAM_MAX_BINS, bins);
  if (!(low < high)) return lam_fail(ctx, LAM_EINVAL, "range must rise, got %g to %g", low, high);
  int64_t items = 2 * (bins + 1) + tally_size(bins);
  lam_histogram *histogram = lam_calloc(ctx, 1, sizeof *histogram + (size_t)items * sizeof(double));
  if (!histogram) return LAM_ENOMEM;
  double *edges = (double *)(histogram + 1);
  *histogram = (lam_histogram){
      .bins = bins, .edges = edges, .edges_f32 = edges + bins + 1, .tally = edges + 2 * (bins + 1)};
  place_edges(histogram, low, high);
  if (!is_rising(edges, bins)) {
    lam_histogram_free(histogram);
    return lam_fail(ctx, LAM_EINVAL, "range %.17g to %.17g cannot be cut into %" PRId64 " bins",
                    low, high, bins);
  }
  *out = histogram;
  return LAM_OK;
}

void lam_histogram_free(lam_histogram *histogram) { lam_free(histogram); }

void lam_histogram_reset(lam_histogram *histogram) {
  memset(histogram->tally, 0, (size_t)tally_size(histogram->bins) * sizeof(double));
}

typedef struct {
  const lam_context *ctx;
  const lam_histogram *layout;
  const lam_array *values;
  double *tallies; /* one for each worker */
  bool fold;
  double *counts;
} counting;

static lam_histogram worker_histogram(const counting *job, int worker) {
  lam_histogram own = *job->layout;
  own.tally = job->tallies + worker * tally_size(own.bins);
  return own;
}

static void count_items(void *data, int64_t begin, int64_t end, int worker) {
  const counting *job = data;
  lam_histogram own = worker_histogram(job, worker);
  LAM_DISPATCH(job->ctx, lam_histogram_count)(&own, job->values, NULL, begin, end, own.tally);
}

static void add_tally(lam_histogram *into, const double *tally) {
  for (int64_t i = 0; i < tally_size(into->bins); i++) into->tally[i] += tally[i];
}

/* Whole counts add up exactly in any order, so the threads may share the values as they come. */
static lam_status add_in_parallel(lam_context *ctx, lam_histogram *histogram,
                                  const lam_array *values) {
  int64_t count = lam_array_count(values);
  int64_t size = tally_size(histogram->bins);
  int workers = lam_parallel_workers(ctx, count, GRAIN);
  double *tallies = lam_calloc(ctx, workers * size, sizeof *tallies);
  if (!tallies) return LAM_ENOMEM;
  counting job = {.ctx = ctx, .layout = histogram, .values = values, .tallies = tallies};
  lam_parallel_for(ctx, count, GRAIN, count_items, &job);
  for (int64_t i = size; i < workers * size; i++) tallies[i % size] += tallies[i];
  add_tally(histogram, tallies);
  lam_free(tallies);
  return LAM_OK;
}

lam_status lam_histogram_add(lam_context *ctx, lam_histogram *histogram, const lam_array *values,
                             const double *weights) {
  int64_t count = lam_array_count(values);
  if (!weights && count > 4 * GRAIN && count > 64 * histogram->bins)
    return add_in_parallel(ctx, histogram, values);
  for (int64_t i = 0; weights && i < count; i++)
    if (!(weights[i] >= 0 && weights[i] < INFINITY))
      return lam_fail(ctx, LAM_EINVAL, "weights must be finite and not negative, got %g",
                      weights[i]);
  LAM_DISPATCH(ctx, lam_histogram_count)(histogram, values, weights, 0, count, histogram->tally);
  return LAM_OK;
}

lam_status lam_histogram_merge(lam_context *ctx, lam_histogram *into, const lam_histogram *from) {
  int64_t bins = into->bins;
  if (from->bins != bins || from->edges[0] != into->edges[0] ||
      from->edges[bins] != into->edges[bins])
    return lam_fail(ctx, LAM_EINVAL,
                    "cannot merge %" PRId64 " bins from %g to %g into %" PRId64 " from %g to %g",
                    from->bins, from->edges[0], from->edges[from->bins], bins, into->edges[0],
                    into->edges[bins]);
  add_tally(into, from->tally);
  return LAM_OK;
}

double lam_histogram_slot(const lam_histogram *histogram, int64_t slot) {
  double sum = 0;
  for (int k = 0; k < COUNTERS; k++) sum += histogram->tally[slot * COUNTERS + k];
  return sum;
}

static double sum_slots(const lam_histogram *histogram, int64_t first, int64_t last) {
  double sum = 0;
  for (int64_t slot = first; slot <= last; slot++) sum += lam_histogram_slot(histogram, slot);
  return sum;
}

double lam_histogram_total(const lam_histogram *histogram) {
  return sum_slots(histogram, 0, histogram->bins + 1);
}

void lam_histogram_counts(const lam_histogram *histogram, bool fold, double *counts) {
  int64_t bins = histogram->bins;
  for (int64_t i = 0; i < bins; i++) counts[i] = lam_histogram_slot(histogram, i + 1);
  if (!fold) return;
  counts[0] += lam_histogram_slot(histogram, 0);
  counts[bins - 1] += lam_histogram_slot(histogram, bins + 1);
}

lam_status lam_histogram_density(lam_context *ctx, const lam_histogram *histogram,
                                 double *density) {
  const double *edges = histogram->edges;
  double inside = sum_slots(histogram, 1, histogram->bins);
  if (inside == 0) return lam_fail(ctx, LAM_EINVAL, "the histogram has no values in its range");
  for (int64_t i = 0; i < histogram->bins; i++)
    density[i] = lam_histogram_slot(histogram, i + 1) / (edges[i + 1] - edges[i]) / inside;
  return LAM_OK;
}

lam_status lam_histogram_quantile(lam_context *ctx, const lam_histogram *histogram, double p,
                                  double *value) {
  if (!(p >= 0 && p <= 1)) return lam_fail(ctx, LAM_EINVAL, "p must be from 0 to 1, got %g", p);
  double total = lam_histogram_total(histogram);
  if (total == 0) return lam_fail(ctx, LAM_EINVAL, "the histogram is empty");
  const double *edges = histogram->edges;
  double wanted = p * total;
  double below = lam_histogram_slot(histogram, 0);
  for (int64_t i = 0; i < histogram->bins && wanted >= below; i++) {
    double count = lam_histogram_slot(histogram, i + 1);
    if (count > 0 && wanted <= below + count) {
      *value = edges[i] + (edges[i + 1] - edges[i]) * ((wanted - below) / count);
      return LAM_OK;
    }
    below += count;
  }
  return lam_fail(ctx, LAM_EINVAL, "quantile %g lies outside the histogram's range, %g to %g", p,
                  edges[0], edges[histogram->bins]);
}

static void count_samples(void *data, int64_t begin, int64_t end, int worker) {
  const counting *job = data;
  lam_histogram own = worker_histogram(job, worker);
  int64_t items = lam_array_count(job->values) / job->values->shape[0];
  for (int64_t sample = begin; sample < end; sample++) {
    lam_histogram_reset(&own);
    count_items(data, sample * items, (sample + 1) * items, worker);
    lam_histogram_counts(&own, job->fold, job->counts + sample * own.bins);
  }
}

lam_status lam_histogram_each(lam_context *ctx, const lam_histogram *layout,
                              const lam_array *values, bool fold, double *counts) {
  int64_t samples = values->shape[0];
  int64_t grain = lam_max(1, GRAIN * samples / lam_max(1, lam_array_count(values)));
  int workers = lam_parallel_workers(ctx, samples, grain);
  double *tallies = lam_alloc(ctx, workers * tally_size(layout->bins), sizeof *tallies);
  if (!tallies) return LAM_ENOMEM;
  counting job = {ctx, layout, values, tallies, fold, counts};
  lam_parallel_for(ctx, samples, grain, count_samples, &job);
  lam_free(tallies);
  return LAM_OK;
}

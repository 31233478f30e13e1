#include "image/stripes.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { COLUMNS_AT_ONCE = 64 };

/* The rows strictly between `low` and `high`, weighted by a bell round `middle`. */
typedef struct {
  double low, high, middle, reach;
} window;

static int64_t first_row_after(const lam_stripes *s, double position) {
  int64_t low = 0;
  for (int64_t high = s->maps.rows; low < high;) {
    int64_t middle = (low + high) / 2;
    if (s->position[middle] > position) high = middle;
    else low = middle + 1;
  }
  return low;
}

/* Returns false, and writes NaN, if the window holds no row. */
static bool average(const lam_stripes *s, const float *map, window w, float *out) {
  int64_t first = first_row_after(s, w.low);
  int64_t end = first;
  while (end < s->maps.rows && s->position[end] < w.high) end++;
  for (int64_t left = 0; left < s->maps.columns; left += COLUMNS_AT_ONCE) {
    int64_t count = lam_min(COLUMNS_AT_ONCE, s->maps.columns - left);
    float sum[COLUMNS_AT_ONCE];
    float total[COLUMNS_AT_ONCE];
    for (int64_t j = 0; j < count; j++) sum[j] = total[j] = 0;
    for (int64_t row = first; row < end; row++) {
      double u = (s->position[row] - w.middle) / w.reach;
      float weight = (float)((1 - u * u) * (1 - u * u)) + 1e-9F;
      const float *value = map + row * s->maps.columns + left;
      for (int64_t j = 0; j < count; j++) {
        sum[j] += weight * (isnan(value[j]) ? 0 : value[j]);
        total[j] += isnan(value[j]) ? 0 : weight;
      }
    }
    for (int64_t j = 0; j < count; j++) out[left + j] = sum[j] / total[j];
  }
  return end > first;
}

static void read_slot(const lam_stripes *s, const float *map, double pair, int slot, float *out) {
  double thickness = slot == 0 ? s->share : 1 - s->share;
  double stripe = slot == 0 ? pair : pair + s->share;
  double half = slot == 0 ? thickness / 2 : thickness / 6;
  double middle = stripe + half * (slot == 0 ? 1 : 2 * slot - 1);
  const window windows[] = {{middle - half, middle + half, middle, half},
                            {stripe, stripe + thickness, middle, thickness},
                            {middle - 0.5, middle + 0.5, middle, 0.5}};
  for (int i = 0; i < 3 && !average(s, map, windows[i], out); i++) continue;
}

static void fold_map(const lam_stripes *s, int64_t map, double start, float *out) {
  const float *values = lam_frame(&s->maps, map);
  for (int slot = 0; slot < LAM_STRIPE_SLOTS; slot++)
    for (int64_t k = 0; k < s->pairs; k++)
      read_slot(s, values, start + (double)k, slot, out + (slot * s->pairs + k) * s->maps.columns);
}

static int64_t folded_size(const lam_stripes *s) {
  return LAM_STRIPE_SLOTS * s->pairs * s->maps.columns;
}

typedef struct {
  const lam_stripes *stripes;
  float *folded; /* for each map, or for each worker */
  int64_t phases;
  double (*steps)[3];
} folding;

static void fold_maps(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const folding *job = argument;
  const lam_stripes *s = job->stripes;
  for (int64_t map = begin; map < end; map++)
    fold_map(s, map, s->start[map], job->folded + map * folded_size(s));
}

void lam_stripes_fold(lam_context *ctx, const lam_stripes *stripes, float *out) {
  folding job = {.stripes = stripes};
  job.folded = out;
  lam_parallel_for(ctx, stripes->maps.count, 1, fold_maps, &job);
}

static void sum_steps(const lam_stripes *s, const float *folded, double sums[3]) {
  int64_t columns = s->maps.columns;
  int64_t size = s->pairs * columns;
  sums[0] = sums[1] = sums[2] = 0;
  for (int64_t i = columns; i < size; i++) {
    float thick = 0;
    for (int slot = 1; slot < LAM_STRIPE_SLOTS; slot++)
      thick += folded[slot * size + i] + folded[slot * size + i - columns];
    double step = folded[i] - thick / 6;
    if (!isnan(step)) sums[0] += 1, sums[1] += step, sums[2] += step * step;
  }
}

static void try_phases(void *argument, int64_t begin, int64_t end, int worker) {
  const folding *job = argument;
  const lam_stripes *s = job->stripes;
  float *folded = job->folded + worker * folded_size(s);
  for (int64_t i = begin; i < end; i++) {
    int64_t map = i / job->phases;
    fold_map(s, map, s->start[map] + (double)(i % job->phases) / (double)job->phases, folded);
    sum_steps(s, folded, job->steps[i]);
  }
}

lam_status lam_stripes_steps(lam_context *ctx, const lam_stripes *stripes, int64_t phases,
                             double (*out)[3]) {
  int64_t count = stripes->maps.count * phases;
  int workers = lam_parallel_workers(ctx, count, phases);
  folding job = {stripes, lam_alloc(ctx, workers * folded_size(stripes), sizeof(float)), phases,
                 out};
  if (!job.folded) return LAM_ENOMEM;
  lam_parallel_for(ctx, count, phases, try_phases, &job);
  lam_free(job.folded);
  return LAM_OK;
}

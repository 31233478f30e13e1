#include "stats/histogram.h"

#include <float.h>
#include <math.h>

#include "base/array_walk.h"
#include "base/simd.h"

enum { BLOCK = 512 };

/* Loads `count` items, from item `first` in row-major order. */
static void load(const lam_array *array, int64_t first, int64_t count, double *out) {
  int last = array->rank - 1;
  int64_t index[LAM_MAX_RANK] = {0};
  for (int axis = last; axis >= 0; first /= array->shape[axis--])
    index[axis] = first % array->shape[axis];
  while (count > 0) {
    int64_t offset = 0;
    for (int axis = 0; axis <= last; axis++) offset += index[axis] * array->stride[axis];
    int64_t run = lam_min(count, array->shape[last] - index[last]);
    lam_run from = lam_run_skip((lam_run){array->data, 1, array->dtype}, offset);
    from.stride = array->stride[last];
    LAM_KERNEL(lam_run_copy)(&from, &(lam_run){out, 1, LAM_F64}, run);
    out += run;
    count -= run;
    index[last] += run;
    for (int axis = last; axis > 0 && index[axis] == array->shape[axis]; axis--) {
      index[axis] = 0;
      index[axis - 1]++;
    }
  }
}

/* Finds slots by arithmetic. Where rounding by `epsilon` could have carried a value over an edge,
 * and for NaN, it writes the complement of its guess. Returns whether it did so anywhere. */
static bool guess_slots(const double *edges, int64_t bins, double epsilon, const double *values,
                        int64_t count, int32_t *slots) {
  double low = edges[0];
  double scale = (double)bins / (edges[bins] - low);
  double magnitude = fmax(fmax(fabs(low), fabs(edges[bins])), FLT_MIN);
  double safe = 0.5 - 8 * epsilon * magnitude * scale;
  double top = (double)bins + 1.5;
  int32_t all = 0;
  for (int64_t i = 0; i < count; i++) {
    double place = (values[i] - low) * scale + 1;
    place = place < 0.5 ? 0.5 : place;
    place = place > top ? top : place;
    int32_t slot = (int32_t)(place > 0 ? place : 0);
    slots[i] = fabs(place - slot - 0.5) < safe ? slot : ~slot;
    all |= slots[i];
  }
  return all < 0;
}

static int32_t settle_slot(const double *edges, int32_t bins, double value, int32_t slot) {
  if (isnan(value)) return bins + 2;
  if (value == edges[bins]) return bins;
  while (slot > 0 && value < edges[slot - 1]) slot--;
  while (slot <= bins && value >= edges[slot]) slot++;
  return slot;
}

LAM_INLINE void add_slots(const int32_t *slots, const double *weights, int64_t count,
                          double *tally) {
  enum { COUNTERS = LAM_HISTOGRAM_COUNTERS };
  int64_t i = 0;
  for (; i + COUNTERS <= count; i += COUNTERS) {
    LAM_UNROLL
    for (int64_t k = 0; k < COUNTERS; k++)
      tally[(int64_t)slots[i + k] * COUNTERS + k] += weights ? weights[i + k] : 1;
  }
  for (; i < count; i++) tally[(int64_t)slots[i] * COUNTERS] += weights ? weights[i] : 1;
}

void LAM_KERNEL(lam_histogram_count)(const lam_histogram *layout, const lam_array *values,
                                     const double *weights, int64_t begin, int64_t end,
                                     double *tally) {
  bool f32 = values->dtype == LAM_F32;
  const double *edges = f32 ? layout->edges_f32 : layout->edges;
  _Alignas(LAM_VECTOR_BYTES) double block[BLOCK];
  _Alignas(LAM_VECTOR_BYTES) int32_t slots[BLOCK];
  for (int64_t first = begin; first < end; first += BLOCK) {
    int64_t count = lam_min(BLOCK, end - first);
    load(values, first, count, block);
    if (guess_slots(edges, layout->bins, f32 ? FLT_EPSILON / 4 : DBL_EPSILON, block, count, slots))
      for (int64_t i = 0; i < count; i++)
        if (slots[i] < 0) slots[i] = settle_slot(edges, (int32_t)layout->bins, block[i], ~slots[i]);
    if (weights) add_slots(slots, weights + first, count, tally);
    else add_slots(slots, NULL, count, tally);
  }
}

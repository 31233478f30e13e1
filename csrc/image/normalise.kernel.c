#include "image/normalise.h"

void LAM_KERNEL(lam_tally_add)(lam_tally *restrict tally, const float *restrict values,
                               int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    bool present = lam_is_present(values[i]);
    double value = present ? values[i] : 0.0F;
    float low = present ? values[i] : INFINITY;
    float high = present ? values[i] : -INFINITY;
    tally->count[i] += present ? 1.0F : 0.0F;
    tally->sum[i] += value;
    tally->squares[i] += value * value;
    tally->least[i] = tally->least[i] < low ? tally->least[i] : low;
    tally->greatest[i] = tally->greatest[i] > high ? tally->greatest[i] : high;
  }
}

void LAM_KERNEL(lam_rescale)(const lam_rescaling *restrict map, const float *restrict values,
                             int64_t count, float *restrict out) {
  for (int64_t i = 0; i < count; i++) {
    float scaled = (float)((values[i] - map->centre[i]) * map->gain[i]);
    out[i] = lam_is_present(values[i]) ? scaled : NAN;
  }
}

#include "image/normalise.h"
#include "base/simd.h"

enum { DEPTH = 4 }; /* lines that share one load and one store of the sums */

LAM_INLINE void add_lines(lam_tally *restrict tally, const float *restrict values, int64_t count,
                          int depth, int64_t stride) {
  for (int64_t i = 0; i < count; i++) {
    float present = 0;
    float least = tally->least[i];
    float greatest = tally->greatest[i];
    double sum = tally->sum[i];
    double squares = tally->squares[i];
    LAM_UNROLL
    for (int k = 0; k < depth; k++) {
      float value = values[k * stride + i];
      float marked = value + 0.0F * value; /* NaN where it is missing, which no comparison picks */
      double known = marked == marked ? value : 0.0F;
      present += marked == marked ? 1.0F : 0.0F;
      least = marked < least ? marked : least;
      greatest = marked > greatest ? marked : greatest;
      sum += known;
      squares += known * known;
    }
    tally->count[i] += present;
    tally->least[i] = least;
    tally->greatest[i] = greatest;
    tally->sum[i] = sum;
    tally->squares[i] = squares;
  }
}

void LAM_KERNEL(lam_tally_add)(lam_tally *tally, const float *values, int64_t count, int64_t lines,
                               int64_t stride) {
  int64_t line = 0;
  for (; line + DEPTH <= lines; line += DEPTH)
    add_lines(tally, values + line * stride, count, DEPTH, stride);
  for (; line < lines; line++) add_lines(tally, values + line * stride, count, 1, stride);
}

void LAM_KERNEL(lam_rescale)(const lam_rescaling *restrict map, const float *restrict values,
                             int64_t count, float *restrict out) {
  for (int64_t i = 0; i < count; i++) {
    out[i] = (float)((values[i] - map->centre[i]) * map->gain[i]) + 0.0F * values[i];
  }
}

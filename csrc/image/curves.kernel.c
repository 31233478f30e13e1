#include "image/curves.h"
#include "base/simd.h"

enum { BLOCK_FRAMES = 16, PARTIAL_SUMS = 16, LANES = LAM_CORRELATION_LANES };

LAM_INLINE void gather(const float *frame, lam_pixels pixels, int64_t first, int64_t count,
                       float *restrict out) {
  if (pixels.numbers)
    for (int64_t i = 0; i < count; i++) out[i] = frame[pixels.numbers[first + i] - 1];
  else memcpy(out, frame + first, (size_t)count * sizeof *out);
}

/* A block is read along its frames and written along its curves, and stays in the first cache. */
void LAM_KERNEL(lam_gather_curves)(const lam_frames *frames, lam_pixels pixels, int64_t begin,
                                   int64_t end, float *out) {
  float block[BLOCK_FRAMES][LAM_CURVE_BLOCK];
  for (int64_t first = 0; first < frames->count; first += BLOCK_FRAMES) {
    int64_t count = lam_min(BLOCK_FRAMES, frames->count - first);
    for (int64_t k = 0; k < count; k++)
      gather(lam_frame(frames, first + k), pixels, begin, end - begin, block[k]);
    for (int64_t i = begin; i < end; i++) {
      float *curve = out + i * frames->count + first;
      __builtin_prefetch(curve + BLOCK_FRAMES, 1);
      if (count == BLOCK_FRAMES) /* a constant count vectorises */
        for (int64_t k = 0; k < BLOCK_FRAMES; k++) curve[k] = block[k][i - begin];
      else
        for (int64_t k = 0; k < count; k++) curve[k] = block[k][i - begin];
    }
  }
}

static double sum_block(const float *values) {
  double sums[PARTIAL_SUMS] = {0};
  for (int64_t i = 0; i < LAM_CURVE_BLOCK; i += PARTIAL_SUMS)
#pragma GCC unroll 1 /* unrolled first, the sums would stay scalar */
    for (int k = 0; k < PARTIAL_SUMS; k++) sums[k] += values[i + k];
  for (int k = 1; k < PARTIAL_SUMS; k++) sums[0] += sums[k];
  return sums[0];
}

float LAM_KERNEL(lam_mean_of_pixels)(const float *frame, lam_pixels pixels) {
  double sum = 0;
  int64_t present = 0;
  for (int64_t first = 0; first < pixels.count; first += LAM_CURVE_BLOCK) {
    float values[LAM_CURVE_BLOCK] = {0};
    int64_t count = lam_min(LAM_CURVE_BLOCK, pixels.count - first);
    gather(frame, pixels, first, count, values);
    int missing = 0;
    for (int i = 0; i < LAM_CURVE_BLOCK; i++) {
      missing += !lam_is_present(values[i]);
      values[i] = lam_is_present(values[i]) ? values[i] : 0;
    }
    sum += sum_block(values);
    present += count - missing;
  }
  return (float)(sum / (double)present);
}

/* Sums of x and y, each less its first value, which makes those of a constant curve exactly 0. */
typedef struct {
  float count[LANES], first_x[LANES], first_y[LANES];
  double x[LANES], y[LANES], xx[LANES], yy[LANES], xy[LANES];
} pair_sums;

static void add_pairs(pair_sums *restrict sums, const float *restrict a, const float *restrict b,
                      int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    float first_x = sums->count[i] > 0 ? sums->first_x[i] : a[i];
    float first_y = sums->count[i] > 0 ? sums->first_y[i] : b[i];
    float rise_x = a[i] - first_x;
    float rise_y = b[i] - first_y;
    bool present = lam_is_present(rise_x + rise_y);
    double x = present ? rise_x : 0.0F;
    double y = present ? rise_y : 0.0F;
    sums->first_x[i] = first_x;
    sums->first_y[i] = first_y;
    sums->count[i] += present ? 1.0F : 0.0F;
    sums->x[i] += x;
    sums->y[i] += y;
    sums->xx[i] += x * x;
    sums->yy[i] += y * y;
    sums->xy[i] += x * y;
  }
}

void LAM_KERNEL(lam_correlate)(const lam_frames *a, const lam_frames *b, int64_t first,
                               int64_t count, float *out) {
  pair_sums sums = {0};
  for (int64_t frame = 0; frame < a->count; frame++)
    add_pairs(&sums, lam_frame(a, frame) + first, lam_frame(b, frame) + first, count);
  for (int64_t i = 0; i < count; i++) {
    double n = sums.count[i];
    double spread_x = n * sums.xx[i] - sums.x[i] * sums.x[i];
    double spread_y = n * sums.yy[i] - sums.y[i] * sums.y[i];
    double covariance = n * sums.xy[i] - sums.x[i] * sums.y[i];
    out[first + i] = (float)(covariance / sqrt(spread_x * spread_y));
  }
}

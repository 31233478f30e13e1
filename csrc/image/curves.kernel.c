#include "image/curves.h"

enum { LANES = LAM_CORRELATION_LANES };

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

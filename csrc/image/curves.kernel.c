#include "image/curves.h"
#include "base/simd.h"

enum { LANES = LAM_CORRELATION_LANES };
enum { LINE = 16, AHEAD = 16 * LINE }; /* pixels in a line of the cache; how far it is foreseen */

typedef struct {
  lam_vf64 halves[2];
  lam_vi32 count;
} area_sums;

LAM_INLINE void add_word(area_sums *restrict sums, const float *pixels, int64_t left,
                         uint64_t marked) {
  typedef double widened __attribute__((vector_size(2 * LAM_VECTOR_BYTES)));
  lam_vu32 lane_bits;
  for (int lane = 0; lane < LAM_F32_LANES; lane++) lane_bits[lane] = 1U << lane;
  LAM_UNROLL
  for (int i = 0; i < LAM_MASK_WORD; i += LAM_F32_LANES) {
    lam_vf32 x = i < left ? lam_load_some(pixels + i, left - i) : lam_splat(0);
    if (i % LINE == 0) __builtin_prefetch(pixels + i + AHEAD);
    lam_vu32 bits = lane_bits << i % 32;
    lam_vi32 used = (((uint32_t)(marked >> i / 32 * 32) & bits) == bits) & (0.0F * x == 0);
    union {
      widened whole;
      lam_vf64 halves[2];
    } wide = {__builtin_convertvector(lam_select(used, x, lam_splat(0)), widened)};
    sums->halves[0] += wide.halves[0];
    sums->halves[1] += wide.halves[1];
    sums->count -= used;
  }
}

static float mean_of(const area_sums *sums) {
  double sum = 0;
  double present = 0;
  for (int lane = 0; lane < LAM_F64_LANES; lane++)
    sum += sums->halves[0][lane] + sums->halves[1][lane];
  for (int lane = 0; lane < LAM_F32_LANES; lane++) present += sums->count[lane];
  return (float)(sum / present);
}

void LAM_KERNEL(lam_area_means)(const lam_frames *frames, const lam_area_word *words, int64_t count,
                                float *out) {
  area_sums sums[LAM_AREA_FRAMES] = {0};
  for (const lam_area_word *w = words; w < words + count; w++) {
    int64_t left = lam_frame_size(frames) - w->first;
    for (int64_t k = 0; k < frames->count; k++)
      if (left >= LAM_MASK_WORD)
        add_word(&sums[k], lam_frame(frames, k) + w->first, LAM_MASK_WORD, w->marked);
      else add_word(&sums[k], lam_frame(frames, k) + w->first, left, w->marked);
  }
  for (int64_t k = 0; k < frames->count; k++) out[k] = mean_of(&sums[k]);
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

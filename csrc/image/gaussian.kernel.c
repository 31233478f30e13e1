#include "image/gaussian.h"
#include "base/simd.h"

/* What a pixel adds to a sum: itself; itself or 0 if missing; 1 or 0 if missing. */
typedef enum { VALUE, PRESENT_VALUE, PRESENCE } reading;

enum { VECTORS = 4, BLOCK = VECTORS * LAM_F32_LANES };

LAM_INLINE lam_vf32 read_pixels(const float *from, int64_t count, reading what) {
  lam_vf32 v = lam_load_some(from, count);
  if (what == VALUE) return v;
  lam_vi32 present = (v >= -FLT_MAX) & (v <= FLT_MAX);
  return lam_select(present, what == PRESENCE ? lam_splat(1) : v, lam_splat(0));
}

/* Sums from the tails inwards, so that the small terms are not lost in rounding. */
LAM_INLINE void sum_block(const lam_blur *blur, int64_t at, int vectors, int64_t lanes,
                          reading what, float *out) {
  const float *const *middle = blur->lines + blur->radius;
  lam_vf32 sums[VECTORS] = {0};
  for (int64_t k = blur->radius; k >= 0; k--) {
    float weight = k > 0 ? blur->weights[k] : blur->weights[0] / 2;
    LAM_UNROLL
    for (int64_t v = 0; v < vectors; v++) {
      int64_t i = at + v * LAM_F32_LANES;
      sums[v] += weight * (read_pixels(middle[-k] + i, lanes, what) +
                           read_pixels(middle[k] + i, lanes, what));
    }
  }
  LAM_UNROLL
  for (int64_t v = 0; v < vectors; v++)
    lam_store_some(out + at + v * LAM_F32_LANES, sums[v], lanes);
}

/* The last block of a line overlaps the one before it. */
LAM_INLINE void sum_lines(const lam_blur *blur, reading what, float *out) {
  int64_t size = blur->columns;
  if (size >= BLOCK)
    for (int64_t at = 0; at < size; at += BLOCK)
      sum_block(blur, lam_min(at, size - BLOCK), VECTORS, LAM_F32_LANES, what, out);
  else
    for (int64_t at = 0; at < size; at += LAM_F32_LANES)
      sum_block(blur, at, 1, size - at, what, out);
}

/* Down the columns, then along the row. */
LAM_INLINE void blur_row(const lam_blur *blur, const float *frame, int64_t row, reading what,
                         float *out) {
  int64_t radius = blur->radius;
  int64_t size = blur->columns;
  float *line = blur->padded + radius;
  for (int64_t k = -radius; k <= radius; k++)
    blur->lines[radius + k] = frame + lam_reflect(row + k, blur->rows) * size;
  sum_lines(blur, what, line);
  for (int64_t k = 0; k < radius; k++) {
    line[-1 - k] = line[lam_reflect(k, size)];
    line[size + k] = line[size - 1 - lam_reflect(k, size)];
  }
  for (int64_t k = 0; k <= 2 * radius; k++) blur->lines[k] = blur->padded + k;
  sum_lines(blur, VALUE, out);
}

void LAM_KERNEL(lam_blur_row)(const lam_blur *blur, const float *frame, int64_t row, float *out) {
  blur_row(blur, frame, row, VALUE, out);
  int spoilt = 0;
  for (int64_t i = 0; i < blur->columns; i++) spoilt |= !lam_is_present(out[i]);
  if (!spoilt) return;
  blur_row(blur, frame, row, PRESENT_VALUE, out);
  blur_row(blur, frame, row, PRESENCE, blur->coverage);
  const float *own = frame + row * blur->columns;
  for (int64_t i = 0; i < blur->columns; i++) {
    float mean = out[i] / blur->coverage[i];
    out[i] = lam_is_present(own[i]) ? mean : NAN;
  }
}

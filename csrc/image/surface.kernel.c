/* The passes over a frame's pixels. They work in f64, on values less one of the frame's own, so
 * that an offset costs no accuracy and a flat frame leaves exactly 0. */
#include "image/surface.h"
#include "base/simd_f64.h"

/* A block of a row stays in the registers, and a band of such blocks in the first cache. */
enum { VECTORS = 8, BLOCK = VECTORS * LAM_F64_LANES, BAND = 12 };
enum { LINE = 16 }; /* pixels in a line of the cache */

/* Returns whether the choice differs from the one that `used` held. */
static bool choose_pixels(lam_surface *surface, const float *restrict frame,
                          const uint8_t *restrict mask) {
  uint8_t *restrict used = surface->used;
  uint8_t changed = 0;
  uint8_t lacking = 0;
  for (int64_t i = 0, size = surface->y.size * surface->x.size; i < size; i++) {
    uint8_t wanted = mask ? mask[i] != 0 : 1;
    uint8_t use = lam_is_present(frame[i]) & wanted;
    changed |= use ^ used[i];
    lacking |= use ^ wanted;
    used[i] = use;
  }
  surface->lacking = lacking;
  return changed;
}

LAM_INLINE double dot(const double *a, const double *b, int64_t size) {
  enum { SUMS = 4, STEP = SUMS * LAM_F64_LANES };
  lam_vf64 sums[SUMS] = {0};
  int64_t i = 0;
  for (; i + STEP <= size; i += STEP) {
    LAM_UNROLL
    for (int64_t v = 0; v < SUMS; v++)
      sums[v] += lam_load_f64(a + i + v * LAM_F64_LANES) * lam_load_f64(b + i + v * LAM_F64_LANES);
  }
  lam_vf64 all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; i + LAM_F64_LANES <= size; i += LAM_F64_LANES)
    all += lam_load_f64(a + i) * lam_load_f64(b + i);
  double sum = 0;
  for (int lane = 0; lane < LAM_F64_LANES; lane++) sum += all[lane];
  for (; i < size; i++) sum += a[i] * b[i];
  return sum;
}

/* to = from + the sum of weights[k stride] lines[k pitch], over one block. */
LAM_INLINE void add_lines(const double *from, const double *weights, int64_t stride,
                          const double *lines, int64_t pitch, int64_t count, double *to) {
  lam_vf64 sums[VECTORS];
  LAM_UNROLL
  for (int64_t v = 0; v < VECTORS; v++) sums[v] = lam_load_f64(from + v * LAM_F64_LANES);
  for (int64_t k = 0; k < count; k++) {
    LAM_UNROLL
    for (int64_t v = 0; v < VECTORS; v++)
      sums[v] += weights[k * stride] * lam_load_f64(lines + k * pitch + v * LAM_F64_LANES);
  }
  LAM_UNROLL
  for (int64_t v = 0; v < VECTORS; v++) lam_store_f64(to + v * LAM_F64_LANES, sums[v]);
}

/* `count` pixels from `at`, with 0 for those that are not used. Without a frame, the others are 1.
 */
LAM_INLINE void read_block(const lam_surface *surface, const float *frame, int64_t at,
                           int64_t count, float offset, double *restrict block) {
  const uint8_t *used = surface->used + at;
  /* The processor does not foresee a band's many short lines. */
  for (int64_t i = 0; frame && i < count; i += LINE)
    __builtin_prefetch(frame + at + BAND * surface->x.size + i, 0, 2);
  if (!frame)
    for (int64_t i = 0; i < count; i++) block[i] = used[i];
  else if (!surface->gapped)
    for (int64_t i = 0; i < count; i++) block[i] = (double)frame[at + i] - offset;
  else
    for (int64_t i = 0; i < count; i++) {
      float pixel = frame[at + i];
      block[i] = (double)(used[i] ? pixel : offset) - offset;
    }
  for (int64_t i = count; i < BLOCK; i++) block[i] = 0;
}

static void clear_profiles(lam_surface *surface, int64_t count) {
  memset(surface->profiles, 0, (size_t)(count * surface->pitch) * sizeof(double));
}

/* Makes each of `count` profiles the sum of the rows, with its weights[profile][row]. */
static void sum_rows(lam_surface *surface, const float *frame, float offset, const double *weights,
                     int64_t count) {
  int64_t rows = surface->y.size;
  int64_t columns = surface->x.size;
  _Alignas(LAM_VECTOR_BYTES) double band[BAND * BLOCK];
  clear_profiles(surface, count);
  for (int64_t top = 0; top < rows; top += BAND)
    for (int64_t left = 0; left < columns; left += BLOCK) {
      int64_t height = lam_min(BAND, rows - top);
      for (int64_t row = 0, at = top * columns + left; row < height; row++, at += columns)
        if (left + BLOCK <= columns)
          read_block(surface, frame, at, BLOCK, offset, band + row * BLOCK);
        else read_block(surface, frame, at, columns - left, offset, band + row * BLOCK);
      for (int64_t i = 0; i < count; i++) {
        double *profile = surface->profiles + i * surface->pitch + left;
        add_lines(profile, weights + i * rows + top, 1, band, BLOCK, height, profile);
      }
    }
}

/* Makes a profile of the used pixels for each Y_i Y_k with k <= i. */
static void sum_pairs(lam_surface *surface) {
  const lam_axis_basis y = surface->y;
  double *product = surface->products;
  for (int64_t i = 0; i < y.orders; i++)
    for (int64_t k = 0; k <= i; k++)
      for (int64_t row = 0; row < y.size; row++)
        *product++ = y.values[i * y.size + row] * y.values[k * y.size + row];
  sum_rows(surface, NULL, 0, surface->products, lam_surface_pairs(y.orders));
}

/* G[(i, j)][(k, l)] = the sum of Y_i Y_k X_j X_l over the used pixels, for each k <= i. */
static void write_equation(const lam_surface *surface, int64_t i, int64_t j, double *entry) {
  const lam_axis_basis x = surface->x;
  double *restrict line = surface->line;
  for (int64_t k = 0; k <= i; k++) {
    const double *profile = surface->profiles + (lam_surface_pairs(i) + k) * surface->pitch;
    for (int64_t column = 0; column < x.size; column++)
      line[column] = profile[column] * x.values[j * x.size + column];
    for (int64_t l = 0; l < lam_surface_width(surface, k); l++)
      *entry++ = dot(line, x.values + l * x.size, x.size);
  }
}

static bool prepare(lam_surface *surface) {
  if (!lam_surface_build_axes(surface)) return false;
  if (!surface->gapped) return true;
  sum_pairs(surface);
  for (int64_t i = 0, term = 0; i < surface->y.orders; i++)
    for (int64_t j = 0; j < lam_surface_width(surface, i); j++, term++)
      write_equation(surface, i, j, surface->factor + term * surface->terms);
  return lam_surface_factor(surface);
}

/* Returns the offset. A used pixel that is missing spoils every coefficient. */
static float project(lam_surface *surface, const float *frame) {
  size_t size = (size_t)(surface->y.size * surface->x.size);
  float offset = frame[(const uint8_t *)memchr(surface->used, 1, size) - surface->used];
  const lam_axis_basis x = surface->x;
  sum_rows(surface, frame, offset, surface->y.values, surface->y.orders);
  double *coefficient = surface->coefficients;
  for (int64_t i = 0; i < surface->y.orders; i++)
    for (int64_t j = 0; j < lam_surface_width(surface, i); j++)
      *coefficient++ = dot(surface->profiles + i * surface->pitch, x.values + j * x.size, x.size);
  return offset;
}

/* Makes each profile the polynomial along a row that its Y_i multiplies. */
static void expand_profiles(lam_surface *surface) {
  const lam_axis_basis x = surface->x;
  const double *coefficient = surface->coefficients;
  clear_profiles(surface, surface->y.orders);
  for (int64_t i = 0; i < surface->y.orders; i++)
    for (int64_t j = 0; j < lam_surface_width(surface, i); j++, coefficient++) {
      double *restrict profile = surface->profiles + i * surface->pitch;
      for (int64_t column = 0; column < x.size; column++)
        profile[column] += *coefficient * x.values[j * x.size + column];
    }
}

/* A missing pixel makes its result NaN, since 0 times it is. */
LAM_INLINE void write_block(const double *fitted, const float *pixels, int64_t count, bool residual,
                            float *restrict out) {
  for (int64_t i = 0; i < count; i++)
    out[i] = (float)(residual ? pixels[i] - fitted[i] : fitted[i]) + 0.0F * pixels[i];
}

static void evaluate(const lam_surface *surface, const float *frame, double offset, bool residual,
                     float *restrict out) {
  const lam_axis_basis y = surface->y;
  int64_t columns = surface->x.size;
  _Alignas(LAM_VECTOR_BYTES) double level[BLOCK];
  _Alignas(LAM_VECTOR_BYTES) double fitted[BLOCK];
  for (int64_t i = 0; i < BLOCK; i++) level[i] = offset;
  for (int64_t row = 0; row < y.size; row++, frame += columns, out += columns)
    for (int64_t left = 0; left < columns; left += BLOCK) {
      add_lines(level, y.values + row, y.size, surface->profiles + left, surface->pitch, y.orders,
                fitted);
      if (left + BLOCK <= columns) write_block(fitted, frame + left, BLOCK, residual, out + left);
      else write_block(fitted, frame + left, columns - left, residual, out + left);
    }
}

/* A frame with no pixel at all, such as a dropped one, has nothing to fit and stays missing. */
static bool pass_blank(const float *frame, int64_t size, float *out) {
  for (int64_t i = 0; i < size; i++) {
    if (lam_is_present(frame[i])) return false;
    out[i] = NAN;
  }
  return true;
}

bool LAM_KERNEL(lam_surface_fit)(lam_surface *surface, const float *frame, const uint8_t *mask,
                                 bool residual, float *out) {
  /* A frame is taken to lack no pixel, unless the last one did. */
  if (!mask && !surface->lacking && !surface->prepared) surface->prepared = prepare(surface);
  bool hopeful = surface->prepared && !surface->lacking;
  float offset = hopeful ? project(surface, frame) : 0;
  if (!hopeful || !isfinite(surface->coefficients[0])) {
    if (choose_pixels(surface, frame, mask) || !surface->prepared)
      surface->prepared = prepare(surface);
    if (!surface->prepared) return pass_blank(frame, surface->y.size * surface->x.size, out);
    offset = project(surface, frame);
  }
  lam_surface_solve(surface);
  expand_profiles(surface);
  evaluate(surface, frame, offset, residual, out);
  return true;
}

/* The passes over a frame's pixels. They work in f64, on values less one of the frame's own, so
 * that an offset costs no accuracy and a flat frame leaves exactly 0. */
#include "image/surface.h"
#include "base/simd.h"

/* Returns whether the choice differs from the one that `used` held. */
static bool choose_pixels(const float *restrict frame, const uint8_t *restrict mask, int64_t size,
                          uint8_t *restrict used) {
  uint8_t changed = 0;
  for (int64_t i = 0; i < size; i++) {
    uint8_t use = lam_is_present(frame[i]) & (mask ? mask[i] != 0 : 1);
    changed |= use ^ used[i];
    used[i] = use;
  }
  return changed;
}

LAM_INLINE void add_scaled(double *restrict sum, double scale, const double *restrict values,
                           int64_t size) {
  for (int64_t i = 0; i < size; i++) sum[i] += scale * values[i];
}

static void project(lam_surface *surface, const float *frame, double offset) {
  const lam_axis_basis y = surface->y;
  const lam_axis_basis x = surface->x;
  double *restrict line = surface->line;
  memset(surface->profiles, 0, (size_t)(y.orders * x.size) * sizeof(double));
  for (int64_t row = 0; row < y.size; row++) {
    const uint8_t *used = surface->used + row * x.size;
    for (int64_t column = 0; column < x.size; column++)
      line[column] = frame[row * x.size + column] - offset;
    if (surface->gapped)
      for (int64_t column = 0; column < x.size; column++)
        line[column] = used[column] ? line[column] : 0;
    for (int64_t i = 0; i < y.orders; i++)
      add_scaled(surface->profiles + i * x.size, y.values[i * y.size + row], line, x.size);
  }
  double *coefficient = surface->coefficients;
  for (int64_t i = 0; i < y.orders; i++)
    for (int64_t j = 0; j < lam_surface_width(surface, i); j++) {
      double sum = 0;
      for (int64_t column = 0; column < x.size; column++)
        sum += surface->profiles[i * x.size + column] * x.values[j * x.size + column];
      *coefficient++ = sum;
    }
}

static void evaluate(lam_surface *surface, const float *frame, double offset, bool residual,
                     float *restrict out) {
  const lam_axis_basis y = surface->y;
  const lam_axis_basis x = surface->x;
  double *restrict line = surface->line;
  const double *coefficient = surface->coefficients;
  memset(surface->profiles, 0, (size_t)(y.orders * x.size) * sizeof(double));
  for (int64_t i = 0; i < y.orders; i++)
    for (int64_t j = 0; j < lam_surface_width(surface, i); j++)
      add_scaled(surface->profiles + i * x.size, *coefficient++, x.values + j * x.size, x.size);
  for (int64_t row = 0; row < y.size; row++, frame += x.size, out += x.size) {
    for (int64_t column = 0; column < x.size; column++) line[column] = offset;
    for (int64_t i = 0; i < y.orders; i++)
      add_scaled(line, y.values[i * y.size + row], surface->profiles + i * x.size, x.size);
    for (int64_t column = 0; column < x.size; column++) {
      float value = (float)(residual ? frame[column] - line[column] : line[column]);
      out[column] = lam_is_present(frame[column]) ? value : NAN;
    }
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
  int64_t size = surface->y.size * surface->x.size;
  if (choose_pixels(frame, mask, size, surface->used) || !surface->prepared)
    surface->prepared = lam_surface_prepare(surface);
  if (!surface->prepared) return pass_blank(frame, size, out);
  double offset = frame[(const uint8_t *)memchr(surface->used, 1, (size_t)size) - surface->used];
  project(surface, frame, offset);
  lam_surface_solve(surface);
  evaluate(surface, frame, offset, residual, out);
  return true;
}

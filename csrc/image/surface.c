#include "image/surface.h"

#include <string.h>

#include "base/memory.h"

/* A term that keeps less than this share of its squared norm is a blend of the earlier ones. */
static const double LEAST_PIVOT = 1e-11;

static bool axis_init(lam_context *ctx, lam_axis_basis *axis, int64_t size, int64_t degree) {
  axis->size = size;
  axis->orders = lam_min(degree + 1, size);
  axis->values = lam_alloc(ctx, axis->orders * size, sizeof(double));
  axis->weight = lam_alloc(ctx, size, sizeof(double));
  return axis->values && axis->weight;
}

lam_status lam_surface_init(lam_context *ctx, lam_surface *surface, int64_t rows, int64_t columns,
                            int64_t degree) {
  surface->degree = degree;
  surface->pitch = lam_round_up(columns, LAM_SURFACE_PADDING);
  if (!axis_init(ctx, &surface->y, rows, degree) || !axis_init(ctx, &surface->x, columns, degree))
    return LAM_ENOMEM;
  for (int64_t i = 0; i < surface->y.orders; i++) surface->terms += lam_surface_width(surface, i);
  int64_t equations = degree <= LAM_MAX_GAPPED_DEGREE ? surface->terms : 0;
  int64_t pairs = equations ? lam_surface_pairs(surface->y.orders) : 0;
  surface->used = lam_alloc(ctx, rows * columns, 1);
  if (surface->used) memset(surface->used, 1, (size_t)(rows * columns));
  surface->factor = lam_alloc(ctx, equations * equations, sizeof(double));
  surface->coefficients = lam_alloc(ctx, surface->terms, sizeof(double));
  surface->profiles =
      lam_alloc(ctx, lam_max(surface->y.orders, pairs) * surface->pitch, sizeof(double));
  surface->line = lam_alloc(ctx, columns, sizeof(double));
  surface->products = lam_alloc(ctx, pairs * rows, sizeof(double));
  bool complete = surface->used && surface->factor && surface->coefficients && surface->profiles &&
                  surface->line && surface->products;
  return complete ? LAM_OK : LAM_ENOMEM;
}

void lam_surface_release(lam_surface *surface) {
  void *blocks[] = {surface->y.values, surface->y.weight, surface->x.values,     surface->x.weight,
                    surface->used,     surface->factor,   surface->coefficients, surface->profiles,
                    surface->line,     surface->products};
  for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++) lam_free(blocks[i]);
}

static double weighted_dot(const double *weight, const double *a, const double *b, int64_t size) {
  double sum = 0;
  for (int64_t i = 0; i < size; i++) sum += weight[i] * a[i] * b[i];
  return sum;
}

/* Arnoldi's process: each polynomial is the one before times the coordinate, made orthogonal to all
 * before it. The three-term recurrence alone drifts once the degree passes about 2 sqrt(size). */
static bool build_axis(const lam_axis_basis *axis) {
  int64_t size = axis->size;
  for (int64_t order = 0; order < axis->orders; order++) {
    double *next = axis->values + order * size;
    for (int64_t i = 0; i < size; i++)
      next[i] = order == 0 ? 1 : next[i - size] * ((double)(2 * i + 1) / (double)size - 1);
    double before = weighted_dot(axis->weight, next, next, size);
    for (int64_t k = order - 1; k >= 0; k--) {
      const double *earlier = axis->values + k * size;
      double share = weighted_dot(axis->weight, next, earlier, size);
      for (int64_t i = 0; i < size; i++) next[i] -= share * earlier[i];
    }
    double after = weighted_dot(axis->weight, next, next, size);
    if (!(after > LEAST_PIVOT * before)) return false;
    for (int64_t i = 0; i < size; i++) next[i] /= sqrt(after);
  }
  return true;
}

/* Weighing each axis by the used pixels fits the basis to a part that fills little of the frame. */
static void weigh_axes(lam_surface *surface) {
  const lam_axis_basis *y = &surface->y;
  const lam_axis_basis *x = &surface->x;
  for (int64_t row = 0; row < y->size; row++) y->weight[row] = !surface->gapped;
  for (int64_t column = 0; column < x->size; column++) x->weight[column] = !surface->gapped;
  if (!surface->gapped) return;
  int64_t columns = x->size;
  double *restrict across = x->weight;
  for (int64_t row = 0; row < y->size; row++) {
    const uint8_t *used = surface->used + row * columns;
    int64_t count = 0;
    for (int64_t column = 0; column < columns; column++) count += used[column];
    for (int64_t column = 0; column < columns; column++) across[column] += used[column];
    y->weight[row] = (double)count;
  }
}

bool lam_surface_build_axes(lam_surface *surface) {
  surface->gapped = memchr(surface->used, 0, (size_t)(surface->y.size * surface->x.size)) != NULL;
  if (surface->gapped && surface->degree > LAM_MAX_GAPPED_DEGREE) return false;
  weigh_axes(surface);
  return build_axis(&surface->y) && build_axis(&surface->x);
}

/* Cholesky's method. */
bool lam_surface_factor(lam_surface *surface) {
  double *matrix = surface->factor;
  int64_t size = surface->terms;
  for (int64_t i = 0; i < size; i++)
    for (int64_t j = 0; j <= i; j++) {
      double *entry = matrix + i * size + j;
      double rest = *entry;
      for (int64_t k = 0; k < j; k++) rest -= matrix[i * size + k] * matrix[j * size + k];
      if (i == j && !(rest > LEAST_PIVOT * *entry)) return false;
      *entry = i == j ? sqrt(rest) : rest / matrix[j * size + j];
    }
  return true;
}

void lam_surface_solve(lam_surface *surface) {
  if (!surface->gapped) return;
  int64_t size = surface->terms;
  const double *lower = surface->factor;
  double *x = surface->coefficients;
  for (int64_t i = 0; i < size; i++) {
    for (int64_t k = 0; k < i; k++) x[i] -= lower[i * size + k] * x[k];
    x[i] /= lower[i * size + i];
  }
  for (int64_t i = size - 1; i >= 0; i--) {
    x[i] /= lower[i * size + i];
    for (int64_t k = 0; k < i; k++) x[k] -= lower[i * size + k] * x[i];
  }
}

#include "topopt/mma.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"

/* Svanberg's constants, but for a nearer NEAREST: his lets an interior optimum cycle by 1%. */
static const double FIRST_REACH = 0.5, WIDEN = 1.2, NARROW = 0.7, NEAREST = 1e-6, FARTHEST = 10;
static const double CLEARANCE = 0.1, OPPOSITE_SHARE = 1e-3, CONVEXITY = 1e-5;

lam_status lam_mma_create(lam_context *ctx, int64_t count, int64_t constraints, double move,
                          lam_mma **out) {
  if (count < 1) return lam_fail(ctx, LAM_EINVAL, "count must be positive, got %" PRId64, count);
  if (constraints < 1 || constraints > LAM_MMA_MAX_CONSTRAINTS)
    return lam_fail(ctx, LAM_EINVAL, "constraints must be in 1..%d, got %" PRId64,
                    LAM_MMA_MAX_CONSTRAINTS, constraints);
  if (!(move > 0)) return lam_fail(ctx, LAM_EINVAL, "move must be positive, got %g", move);
  lam_mma *mma = *out = lam_alloc(ctx, 1, sizeof *mma);
  if (!mma) return LAM_ENOMEM;
  *mma = (lam_mma){.count = count, .constraints = (int)constraints, .move = move};
  mma->variables = lam_calloc(ctx, count, sizeof *mma->variables);
  mma->terms = lam_alloc(ctx, count, (size_t)(1 + constraints) * sizeof *mma->terms);
  return mma->variables && mma->terms ? LAM_OK : LAM_ENOMEM;
}

void lam_mma_free(lam_mma *mma) {
  if (!mma) return;
  lam_free(mma->variables);
  lam_free(mma->terms);
  lam_free(mma);
}

/* The asymptotes close in on a variable that oscillates, and draw back from one that does not. */
static void move_asymptotes(const lam_mma *mma, const lam_design *design, int64_t j) {
  lam_mma_variable *v = &mma->variables[j];
  double low = design->low[j];
  double high = design->high[j];
  double x = lam_clip(design->x[j], low, high);
  double trend = (x - v->x) * v->change;
  double factor = trend > 0 ? WIDEN : trend < 0 ? NARROW : 1;
  v->reach = mma->steps < 2 ? FIRST_REACH : lam_clip(factor * v->reach, NEAREST, FARTHEST);
  v->change = x - v->x;
  v->x = x;
  double distance = v->reach * (high - low);
  v->lower = x - distance;
  v->upper = x + distance;
  double step = lam_clip((1 - CLEARANCE) * distance, 0, mma->move * (high - low));
  v->floor = lam_clip(x - step, low, high);
  v->ceiling = lam_clip(x + step, low, high);
  /* A variable without room takes no part. */
  if (!(v->lower < v->floor && v->ceiling < v->upper)) v->floor = v->ceiling = x;
}

/* Fits function k, divided by its first-order change across the bounds so that units do not matter.
 * Returns what its sum lacks of `value`. */
static double approximate(const lam_mma *mma, const lam_design *design, int k, double value,
                          const double *gradient) {
  double scale = 0;
  for (int64_t j = 0; j < mma->count; j++)
    scale += fabs(gradient[j]) * (design->high[j] - design->low[j]);
  if (scale < DBL_MIN) scale = 1;
  double offset = value / scale;
  for (int64_t j = 0; j < mma->count; j++) {
    const lam_mma_variable *v = &mma->variables[j];
    if (v->floor == v->ceiling) continue;
    double slope = gradient[j] / scale;
    double both = OPPOSITE_SHARE * fabs(slope) +
                  CONVEXITY / ((double)mma->count * (design->high[j] - design->low[j]));
    double rising = (slope > 0 ? slope : 0) + both;
    double falling = (slope < 0 ? -slope : 0) + both;
    double above = v->upper - v->x;
    double below = v->x - v->lower;
    mma->terms[j * (1 + mma->constraints) + k] =
        (lam_mma_term){rising * above * above, falling * below * below};
    offset -= rising * above + falling * below;
  }
  return offset;
}

lam_status lam_mma_step(lam_context *ctx, lam_mma *mma, const lam_mma_point *point, double *out) {
  const lam_design *design = &point->design;
  LAM_TRY(lam_design_check(ctx, design, mma->move));
  LAM_TRY(lam_design_check_finite(ctx, "gradient", point->gradient, mma->count));
  LAM_TRY(lam_design_check_finite(ctx, "values", point->values, mma->constraints));
  LAM_TRY(
      lam_design_check_finite(ctx, "gradients", point->gradients, mma->constraints * mma->count));
  for (int64_t j = 0; j < mma->count; j++) move_asymptotes(mma, design, j);
  mma->steps++;
  approximate(mma, design, 0, 0, point->gradient);
  for (int i = 0; i < mma->constraints; i++)
    mma->offsets[i] =
        approximate(mma, design, 1 + i, point->values[i], point->gradients + i * mma->count);
  return lam_mma_solve(ctx, mma, out);
}

#include "topopt/optimality.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"

/* The paper bisects [0, 1e9], which suits only its own units. Brackets that are 1e9 times a power
 * of two reach any scale, and hold the paper's trials where those apply. */
static const double PAPER_BRACKET = 1e9, PRECISION = 1e-3;

typedef struct {
  double wish; /* the new value at a multiplier of 1 */
  double floor, ceiling;
} variable;

static variable prepare(const lam_optimality *problem, int64_t i) {
  const lam_design *design = &problem->design;
  double x = design->x[i];
  double gain = problem->gain[i];
  double floor = lam_clip(x - problem->move, design->low[i], design->high[i]);
  double ceiling = lam_clip(x + problem->move, design->low[i], design->high[i]);
  if (problem->slope[i] > 0) {
    double ratio = lam_clip(gain / problem->slope[i], 0, DBL_MAX);
    return (variable){x * sqrt(ratio), floor, ceiling};
  }
  double costless = gain > 0 ? ceiling : lam_clip(x, floor, ceiling);
  return (variable){0, costless, costless};
}

/* Writes the design for a multiplier, and returns its volume. */
static double trial(const lam_optimality *problem, const variable *variables, double multiplier,
                    double *restrict out) {
  double factor = 1 / sqrt(multiplier);
  double volume = 0;
  for (int64_t i = 0; i < problem->design.count; i++) {
    out[i] = lam_clip(factor * variables[i].wish, variables[i].floor, variables[i].ceiling);
    volume += problem->slope[i] * out[i];
  }
  return volume;
}

static void bisect(const lam_optimality *problem, const variable *variables, double estimate,
                   double *out) {
  double volume = problem->volume;
  if (trial(problem, variables, INFINITY, out) >= volume) return;
  if (trial(problem, variables, DBL_MIN, out) <= volume) return;
  double low = ldexp(PAPER_BRACKET, ilogb(lam_clip(estimate / PAPER_BRACKET, 1e-290, 1e290)));
  while (low > DBL_MIN && trial(problem, variables, low, out) <= volume) low /= 2;
  while (trial(problem, variables, 2 * low, out) > volume) low *= 2;
  for (double high = 2 * low; high - low > PRECISION * (high + low);) {
    double middle = (low + high) / 2;
    *(trial(problem, variables, middle, out) > volume ? &low : &high) = middle;
  }
}

lam_status lam_optimality_step(lam_context *ctx, const lam_optimality *problem, double *out) {
  int64_t count = problem->design.count;
  LAM_TRY(lam_design_check(ctx, &problem->design, problem->move));
  LAM_TRY(lam_design_check_finite(ctx, "gain", problem->gain, count));
  LAM_TRY(lam_design_check_finite(ctx, "volume_slope", problem->slope, count));
  for (int64_t i = 0; i < count; i++)
    if (problem->slope[i] < 0)
      return lam_fail(ctx, LAM_EINVAL, "item %" PRId64 " of volume_slope is negative", i + 1);
  variable *variables = lam_alloc(ctx, count, sizeof *variables);
  if (!variables) return LAM_ENOMEM;
  double wished = 0;
  for (int64_t i = 0; i < count; i++) {
    variables[i] = prepare(problem, i);
    wished += problem->slope[i] * variables[i].wish;
  }
  bisect(problem, variables, pow(wished / problem->volume, 2), out);
  lam_free(variables);
  return LAM_OK;
}

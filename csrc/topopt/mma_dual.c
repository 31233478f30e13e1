/* The subproblem of the moving asymptotes is separable, so its dual is a concave function of a few
 * multipliers. Damped Newton steps climb it. */
#include <math.h>
#include <string.h>

#include "linalg/blas.h"
#include "topopt/mma.h"

enum { MOST = LAM_MMA_MAX_CONSTRAINTS, MAX_TRIALS = 1000 };

/* A constraint may be broken by y at a cost of PENALTY y + y^2 / 2, so a solution always exists. */
static const double PENALTY = 1000;
static const double TOLERANCE = 1e-9, LEAST_DAMPING = 1e-10;

typedef struct {
  double multipliers[MOST];
  double value, slope[MOST];
  double curvature[MOST][MOST]; /* minus the Hessian; the lower triangle */
} dual;

/* Returns the variable's best value under the multipliers. */
static double add_variable(const lam_mma *mma, int64_t j, dual *at) {
  const lam_mma_variable *v = &mma->variables[j];
  if (v->floor == v->ceiling) return v->floor;
  const lam_mma_term *terms = mma->terms + j * (1 + mma->constraints);
  lam_mma_term sum = *terms++;
  for (int i = 0; i < mma->constraints; i++) {
    sum.p += at->multipliers[i] * terms[i].p;
    sum.q += at->multipliers[i] * terms[i].q;
  }
  double best = v->lower + (v->upper - v->lower) / (1 + sqrt(sum.p / sum.q));
  double x = lam_clip(best, v->floor, v->ceiling);
  double up = 1 / (v->upper - x);
  double down = 1 / (x - v->lower);
  at->value += sum.p * up + sum.q * down;
  double give = x == best ? 0.5 / (sum.p * up * up * up + sum.q * down * down * down) : 0;
  double slopes[MOST];
  for (int i = 0; i < mma->constraints; i++) {
    at->slope[i] += terms[i].p * up + terms[i].q * down;
    slopes[i] = terms[i].p * up * up - terms[i].q * down * down;
    for (int k = 0; k <= i; k++) at->curvature[i][k] += give * slopes[i] * slopes[k];
  }
  return x;
}

static void evaluate(const lam_mma *mma, const double *multipliers, dual *at, double *x) {
  *at = (dual){0};
  for (int i = 0; i < mma->constraints; i++) {
    double broken = fmax(0, multipliers[i] - PENALTY);
    at->multipliers[i] = multipliers[i];
    at->value += multipliers[i] * mma->offsets[i] - broken * broken / 2;
    at->slope[i] = mma->offsets[i] - broken;
    at->curvature[i][i] = broken > 0;
  }
  for (int64_t j = 0; j < mma->count; j++) x[j] = add_variable(mma, j, at);
}

static bool is_slack(const dual *at, int i) { return at->multipliers[i] == 0 && at->slope[i] <= 0; }

static bool is_solved(const dual *at, int count) {
  for (int i = 0; i < count; i++)
    if (!is_slack(at, i) &&
        !(fabs(at->slope[i]) <= TOLERANCE * fmax(1, at->multipliers[i] / PENALTY)))
      return false;
  return true;
}

static lam_status propose(lam_context *ctx, const dual *at, int count, double damping,
                          double *multipliers) {
  double matrix[MOST * MOST];
  for (int i = 0; i < count; i++) {
    for (int k = 0; k <= i; k++)
      matrix[i * count + k] = matrix[k * count + i] =
          is_slack(at, i) || is_slack(at, k) ? 0 : at->curvature[i][k];
    matrix[i * count + i] += damping * (1 + matrix[i * count + i]);
    multipliers[i] = is_slack(at, i) ? 0 : at->slope[i];
  }
  LAM_TRY(lam_solve_dense(ctx, count, 1, matrix, multipliers));
  for (int i = 0; i < count; i++) multipliers[i] = fmax(0, at->multipliers[i] + multipliers[i]);
  return LAM_OK;
}

/* Near the top, rounding hides the gain in value; the mean slope along the step still shows it. */
static bool is_higher(const dual *next, const dual *at, int count) {
  static const double ROUNDING = 1e-11;
  double gain = next->value - at->value;
  if (!(fabs(gain) <= ROUNDING * (1 + fabs(at->value)))) return gain > 0;
  gain = 0;
  for (int i = 0; i < count; i++)
    gain += (next->slope[i] + at->slope[i]) * (next->multipliers[i] - at->multipliers[i]);
  return gain > 0;
}

lam_status lam_mma_solve(lam_context *ctx, lam_mma *mma, double *out) {
  int count = mma->constraints;
  dual at;
  evaluate(mma, mma->multipliers, &at, out);
  double damping = 1e-4;
  for (int trials = 0; !is_solved(&at, count); trials++) {
    if (trials == MAX_TRIALS)
      return lam_fail(ctx, LAM_ENUMERIC,
                      "the subproblem of the moving asymptotes did not converge");
    double multipliers[MOST];
    LAM_TRY(propose(ctx, &at, count, damping, multipliers));
    dual next;
    evaluate(mma, multipliers, &next, out);
    bool accepted = is_solved(&next, count) || is_higher(&next, &at, count);
    if (accepted) at = next;
    damping = accepted ? fmax(damping / 4, LEAST_DAMPING) : damping * 8;
  }
  memcpy(mma->multipliers, at.multipliers, sizeof at.multipliers);
  return LAM_OK;
}

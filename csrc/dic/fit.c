#include "dic/fit.h"

#include <math.h>

enum { N = LAM_MAX_UNKNOWNS, MOST_ITERATIONS = 40 };

static const double SETTLED = 2e-3;   /* px at the subset's rim; the step after is ten times less */
static const double HOPELESS = 0.6;   /* correlation */
static const double UNCERTAIN = 0.15; /* px */
static const double MOST_GRADIENT = 2; /* anywhere in the subset */

lam_warp lam_warp_recentred(const lam_warp *warp, double dx, double dy) {
  lam_warp moved = *warp;
  for (int axis = 0; axis < 2; axis++) {
    const float *t = warp->term[axis];
    moved.term[axis][0] =
        (float)(t[0] + (t[1] + t[3] * dx + t[4] * dy) * dx + (t[2] + t[5] * dy) * dy);
    moved.term[axis][1] = (float)(t[1] + 2 * t[3] * dx + t[4] * dy);
    moved.term[axis][2] = (float)(t[2] + t[4] * dx + 2 * t[5] * dy);
  }
  return moved;
}

/* L, with its diagonal inverted, for the Hessian H = L L^T of the criterion. The criterion is blind
 * to brightness and contrast, so H lacks the parts of J along 1 and along f. */
static bool factor_hessian(const lam_subset *s, double l[N][N]) {
  double per_pixel = 1 / s->pixels;
  double per_ff = 1 / s->sum_ff;
  for (int i = 0; i < 2 * s->terms; i++)
    for (int j = 0; j <= i; j++) {
      double sum = s->sum_jj[i][j] - s->sum_j[i] * s->sum_j[j] * per_pixel -
                   s->sum_jf[i] * s->sum_jf[j] * per_ff;
      for (int k = 0; k < j; k++) sum -= l[i][k] * l[j][k];
      if (i == j && !(sum > 1e-6 * s->sum_jj[i][i])) return false;
      l[i][j] = i == j ? 1 / sqrt(sum) : sum * l[j][j];
    }
  return true;
}

/* x = L^-1 x; returns its square. */
static double forward(double l[N][N], int n, double x[N]) {
  double squares = 0;
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++) x[i] -= l[i][k] * x[k];
    x[i] *= l[i][i];
    squares += x[i] * x[i];
  }
  return squares;
}

/* x = L^-T x; returns its square. */
static double backward(double l[N][N], int n, double x[N]) {
  double squares = 0;
  for (int i = n - 1; i >= 0; i--) {
    x[i] *= l[i][i];
    for (int k = 0; k < i; k++) x[k] -= l[i][k] * x[i];
    squares += x[i] * x[i];
  }
  return squares;
}

/* W(x) becomes W(x - d(x)) = W(x) - grad W(x) d(x), cut off at the warp's own degree. */
static void compose_inverse(lam_warp *warp, const double step[N], int terms, double radius) {
  const double per[] = {1,
                        1 / radius,
                        1 / radius,
                        1 / (radius * radius),
                        1 / (radius * radius),
                        1 / (radius * radius)};
  double d[2][LAM_QUADRATIC] = {{0}};
  for (int axis = 0; axis < 2; axis++)
    for (int t = 0; t < terms; t++) d[axis][t] = step[axis * terms + t] * per[t];
  *warp = lam_warp_recentred(warp, -d[0][0], -d[1][0]);
  for (int axis = 0; axis < 2; axis++) {
    float *term = warp->term[axis];
    const double by[] = {term[1] + (axis == 0 ? 1.0 : 0), term[2] + (axis == 1 ? 1.0 : 0)};
    term[0] -= (float)d[axis][0];
    for (int t = 1; t < terms; t++) term[t] -= (float)(by[0] * d[0][t] + by[1] * d[1][t]);
  }
}

static bool is_tame(const lam_warp *warp, double radius) {
  for (int axis = 0; axis < 2; axis++) {
    const float *t = warp->term[axis];
    double gradient =
        fabsf(t[1]) + fabsf(t[2]) + radius * (fabsf(t[3]) + fabsf(t[4]) + fabsf(t[5]));
    if (!(gradient < MOST_GRADIENT && fabsf(t[0]) < LAM_MAX_PICTURE_SIDE)) return false;
  }
  return true;
}

/* The residual's variance times the diagonal of H^-1. */
static double uncertainty(const lam_subset *s, double l[N][N], double correlation) {
  double variance = 2 * fmax(1 - correlation, 1e-7) * s->sum_ff / fmax(s->pixels - 2 * s->terms, 1);
  double unit[2][N] = {{0}};
  unit[0][0] = unit[1][s->terms] = 1;
  return sqrt(variance *
              fmax(forward(l, 2 * s->terms, unit[0]), forward(l, 2 * s->terms, unit[1])));
}

/* Each step solves H d = sum of J (c g - f), where c scales g to the contrast of f. */
static lam_reason iterate(const lam_context *ctx, const lam_subset *s, const lam_spline *deformed,
                          double l[N][N], int patience, lam_fit *fit) {
  int n = 2 * s->terms;
  lam_comparison sums = {.level = s->mean};
  for (int iteration = 1; iteration <= MOST_ITERATIONS && is_tame(&fit->warp, s->radius);
       iteration++) {
    if (!LAM_DISPATCH(ctx, lam_subset_compare)(s, deformed, &fit->warp, &sums))
      return LAM_OUT_OF_VIEW;
    double mean = sums.sum_g / s->pixels;
    double spread = sums.sum_gg - mean * sums.sum_g;
    if (!(spread > 1e-6 * sums.sum_gg)) return LAM_UNLIKE;
    double contrast = sqrt(s->sum_ff / spread);
    double correlation = sums.sum_fg * contrast / s->sum_ff;
    fit->correlation = (float)fmin(correlation, 1);
    if (iteration > patience && correlation < HOPELESS) return LAM_UNLIKE;
    double step[N];
    for (int k = 0; k < n; k++)
      step[k] = contrast * (sums.sum_jg[k] - mean * s->sum_j[k]) - correlation * s->sum_jf[k];
    forward(l, n, step);
    double squares = backward(l, n, step);
    compose_inverse(&fit->warp, step, s->terms, s->radius);
    if (squares < SETTLED * SETTLED) return LAM_MATCHED;
    sums.level += mean;
  }
  return LAM_DIVERGED;
}

lam_fit lam_fit_subset(const lam_context *ctx, const lam_subset *subset, const lam_spline *deformed,
                       lam_warp guess, lam_fit_limits limits) {
  lam_fit fit = {.warp = guess, .correlation = NAN, .uncertainty = NAN, .reason = LAM_BLANK};
  double l[N][N];
  if (!factor_hessian(subset, l)) return fit;
  fit.reason = (uint8_t)iterate(ctx, subset, deformed, l, limits.patience, &fit);
  if (fit.reason != LAM_OUT_OF_VIEW && fit.correlation < limits.least_correlation)
    fit.reason = LAM_UNLIKE;
  if (fit.reason != LAM_MATCHED) return fit;
  fit.uncertainty = (float)uncertainty(subset, l, fit.correlation);
  if (fit.uncertainty > UNCERTAIN) fit.reason = LAM_UNCERTAIN;
  return fit;
}

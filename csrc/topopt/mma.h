/* Svanberg, "The method of moving asymptotes: a new method for structural optimization", with the
 * approximations of his "MMA and GCMMA: two methods for nonlinear optimization". It minimises an
 * objective under a few constraints, value <= 0, whatever the scale of each. */
#ifndef LAM_TOPOPT_MMA_H
#define LAM_TOPOPT_MMA_H

#include "topopt/design.h"

enum { LAM_MMA_MAX_CONSTRAINTS = 32 };

/* Function k of the subproblem sums p / (upper - x) + q / (x - lower) over the variables. */
typedef struct {
  double p, q;
} lam_mma_term;

typedef struct {
  double x, change;      /* where the last step began, and how it got there */
  double reach;          /* from x to each asymptote, as a share of the variable's range */
  double lower, upper;   /* the asymptotes */
  double floor, ceiling; /* the bounds of this step */
} lam_mma_variable;

typedef struct {
  int64_t count, steps;
  int constraints;
  double move; /* as a share of each variable's range */
  lam_mma_variable *variables;
  lam_mma_term *terms;                     /* [variable, 1 + constraint], the objective first */
  double offsets[LAM_MMA_MAX_CONSTRAINTS]; /* added to each constraint's sum */
  double multipliers[LAM_MMA_MAX_CONSTRAINTS];
} lam_mma;

typedef struct {
  lam_design design;
  const double *gradient;           /* of the objective */
  const double *values, *gradients; /* of the constraints: [constraint], [constraint, variable] */
} lam_mma_point;

/* The caller owns *out, even after a failure. */
lam_status lam_mma_create(lam_context *ctx, int64_t count, int64_t constraints, double move,
                          lam_mma **out);
void lam_mma_free(lam_mma *mma);

lam_status lam_mma_step(lam_context *ctx, lam_mma *mma, const lam_mma_point *point, double *out);

/* Solves the subproblem, starting from the last multipliers. */
lam_status lam_mma_solve(lam_context *ctx, lam_mma *mma, double *out);

#endif

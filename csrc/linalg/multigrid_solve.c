/* Conjugate gradients. The residual lives in the finest level's right side, so that a cycle leaves
 * the preconditioned residual in its solution. */
#include <math.h>

#include "linalg/multigrid.h"

enum { MAX_ITERATIONS = 3000 };

/* Gauss-Jordan on the augmented normal equations. A guess that the others nearly span gets no
 * weight. */
static void solve_weights(int count, double system[][LAM_MAX_GUESSES + 1], double *weights) {
  static const double INDEPENDENT = 1e-11;
  double floors[LAM_MAX_GUESSES];
  for (int k = 0; k < count; k++) floors[k] = INDEPENDENT * fabs(system[k][k]);
  for (int k = 0; k < count; k++) {
    if (!(system[k][k] > floors[k])) system[k][k] = INFINITY;
    for (int i = 0; i < count; i++) {
      double ratio = system[i][k] / system[k][k];
      for (int j = k + 1; i != k && j <= count; j++) system[i][j] -= ratio * system[k][j];
    }
  }
  for (int k = 0; k < count; k++) weights[k] = system[k][count] / system[k][k];
}

/* The combination of the guesses with the least error in the energy norm. Given the last solutions
 * of a sequence, it extrapolates them. */
static void combine_guesses(lam_context *ctx, const lam_level *level,
                            const lam_multigrid_problem *problem) {
  const double *const *guesses = problem->guesses;
  int count = 0;
  while (count < LAM_MAX_GUESSES && guesses[count]) count++;
  double system[LAM_MAX_GUESSES][LAM_MAX_GUESSES + 1];
  for (int i = 0; i < count; i++) {
    lam_level_sweep(ctx, (lam_sweep){level, LAM_PRODUCT, guesses[i], 0, level->scratch});
    for (int j = 0; j <= i; j++)
      system[i][j] = system[j][i] = lam_level_dot(ctx, level, level->scratch, guesses[j]);
    system[i][count] = lam_level_dot(ctx, level, problem->load, guesses[i]);
  }
  double weights[LAM_MAX_GUESSES];
  solve_weights(count, system, weights);
  lam_level_clear(level, problem->solution);
  for (int i = 0; i < count; i++)
    lam_level_mix(ctx, level, weights[i], guesses[i], 1, problem->solution);
}

/* Sets the residual, and returns 2 f.u - u.Au: the compliance, less the error's energy. */
static double restart(lam_context *ctx, const lam_multigrid *solver,
                      const lam_multigrid_problem *problem) {
  const lam_level *level = solver->levels;
  lam_level_clear(level, solver->search);
  lam_level_sweep(ctx, (lam_sweep){level, LAM_PRODUCT, problem->solution, 0, level->right});
  lam_level_mix(ctx, level, 1, problem->load, -1, level->right);
  return lam_level_dot(ctx, level, problem->solution, problem->load) +
         lam_level_dot(ctx, level, problem->solution, level->right);
}

typedef enum { CONVERGED, SLOW, FAILED } outcome;

/* The error's energy is at most r.z over the least eigenvalue of the preconditioned operator. The
 * longest step so far estimates the reciprocal of that eigenvalue. */
static outcome iterate(lam_context *ctx, const lam_multigrid *solver,
                       lam_multigrid_problem *problem) {
  const lam_level *level = solver->levels;
  double compliance = restart(ctx, solver, problem);
  double previous = INFINITY;
  double longest = 1;
  for (int cycles = 0; problem->iterations < MAX_ITERATIONS; cycles++) {
    if (lam_multigrid_is_slow(ctx, solver, cycles)) return SLOW;
    lam_multigrid_cycle(ctx, solver);
    problem->iterations++;
    double error = lam_level_dot(ctx, level, level->right, level->solution);
    if (error == 0 && compliance > 0) return CONVERGED;
    lam_level_mix(ctx, level, 1, level->solution, error / previous, solver->search);
    lam_level_sweep(ctx, (lam_sweep){level, LAM_PRODUCT, solver->search, 0, level->scratch});
    double step = error / lam_level_dot(ctx, level, solver->search, level->scratch);
    if (!(error > 0 && step > 0 && isfinite(step))) return FAILED;
    lam_level_mix(ctx, level, step, solver->search, 1, problem->solution);
    compliance += step * error;
    longest = fmax(longest, step);
    if (longest * error <= problem->tolerance * problem->tolerance * compliance) return CONVERGED;
    lam_level_mix(ctx, level, -step, level->scratch, 1, level->right);
    previous = error;
  }
  return FAILED;
}

lam_status lam_multigrid_solve(lam_context *ctx, lam_multigrid *solver,
                               lam_multigrid_problem *problem) {
  problem->iterations = 0;
  combine_guesses(ctx, solver->levels, problem);
  for (;;) {
    outcome result = iterate(ctx, solver, problem);
    if (result == CONVERGED) return LAM_OK;
    if (result == FAILED) break;
    LAM_TRY(lam_multigrid_strengthen(ctx, solver));
  }
  return lam_fail(ctx, LAM_ENUMERIC,
                  "the solve did not converge in %d iterations: the stiffness may span too wide a "
                  "range, or leave a load unsupported",
                  problem->iterations);
}

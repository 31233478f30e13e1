#include "linalg/multigrid.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* Work, in flops of a factorisation for each node of the finest level. */
static const double CYCLE_WORK = 600, DIRECT_WORK = 600;
static const double LARGEST_FACTOR = 1e9; /* bytes */
enum { USUAL_CYCLES = 25, UPDATES_BEFORE_RETRY = 16 };

/* The reciprocal roots of Chebyshev's quadratic on [0.15, 1], the eigenvalues to be damped. */
static const double WEIGHTS[2] = {1.142, 3.643};

static double direct_work(const lam_multigrid *solver, const lam_level *level) {
  lam_band band = lam_band_plan(level);
  int64_t nodes = (solver->levels->columns + 1) * (solver->levels->rows + 1);
  return (double)band.size * (double)(band.width * band.width) / (double)nodes;
}

lam_status lam_multigrid_init(lam_context *ctx, lam_multigrid *solver, int64_t columns,
                              int64_t rows, const double *matrix, const uint8_t *fixed) {
  lam_level *level = solver->levels;
  LAM_TRY(lam_level_init(ctx, level, columns, rows, true));
  memcpy(level->matrix, matrix, sizeof level->matrix);
  for (; direct_work(solver, level) > DIRECT_WORK; level++, solver->coarsest++)
    LAM_TRY(lam_level_init(ctx, level + 1, (level->columns + 1) / 2, (level->rows + 1) / 2, false));
  solver->band = lam_band_plan(level);
  int64_t unknowns = 2 * (columns + 1) * (rows + 1);
  solver->fixed = lam_alloc(ctx, unknowns, 1);
  solver->search = lam_calloc(ctx, 2 * solver->levels->plane, sizeof(double));
  if (!solver->fixed || !solver->search) return LAM_ENOMEM;
  memcpy(solver->fixed, fixed, (size_t)unknowns);
  return LAM_OK;
}

void lam_multigrid_release(lam_multigrid *solver) {
  for (int i = 0; i < LAM_MAX_LEVELS; i++) lam_level_release(&solver->levels[i]);
  lam_free(solver->band.factor);
  lam_free(solver->fixed);
  lam_free(solver->search);
}

static void scale_finest(const lam_level *level, const uint8_t *fixed, int axis) {
  double magnitudes[4] = {0};
  for (int corner = 0; corner < 4; corner++)
    for (int j = 0; j < 8; j++) magnitudes[corner] += fabs(level->matrix[2 * corner + axis][j]);
  for (int64_t row = 0; row <= level->rows; row++)
    for (int64_t column = 0; column <= level->columns; column++, fixed += 2) {
      int64_t node = lam_level_node(level, column, row);
      double sum = 0;
      for (int corner = 0; corner < 4; corner++)
        sum += magnitudes[corner] *
               level->stiffness[node - lam_level_offset(level, LAM_CORNER[corner])];
      level->scaling[axis * level->plane + node] = fixed[axis] ? 0 : 1 / sum;
    }
}

static void turn_at(lam_multigrid *solver, const lam_level *level) {
  lam_free(solver->band.factor);
  solver->band = lam_band_plan(level);
  solver->updates = 0;
}

lam_status lam_multigrid_update(lam_context *ctx, lam_multigrid *solver, const double *stiffness) {
  const lam_level *finest = solver->levels;
  for (int64_t row = 0; row < finest->rows; row++)
    memcpy(finest->stiffness + lam_level_node(finest, 0, row), stiffness + row * finest->columns,
           (size_t)finest->columns * sizeof *stiffness);
  for (int axis = 0; axis < 2; axis++) scale_finest(finest, solver->fixed, axis);
  if (solver->band.level < finest + solver->coarsest && ++solver->updates > UPDATES_BEFORE_RETRY)
    turn_at(solver, solver->band.level + 1);
  for (const lam_level *level = finest; level < solver->band.level; level++)
    lam_level_coarsen(ctx, level);
  return lam_band_factorise(ctx, &solver->band);
}

void lam_multigrid_cycle(lam_context *ctx, const lam_multigrid *solver) {
  const lam_level *level = solver->levels;
  for (; level < solver->band.level; level++) {
    lam_level_sweep(ctx, (lam_sweep){level, LAM_START, NULL, WEIGHTS[0], level->scratch});
    lam_level_sweep(ctx,
                    (lam_sweep){level, LAM_RELAX, level->scratch, WEIGHTS[1], level->solution});
    lam_level_sweep(ctx, (lam_sweep){level, LAM_RESIDUAL, level->solution, 0, level->scratch});
    lam_level_restrict(ctx, level);
  }
  lam_band_solve(&solver->band);
  while (level > solver->levels) {
    lam_level_prolong(ctx, --level);
    lam_level_sweep(ctx,
                    (lam_sweep){level, LAM_RELAX, level->solution, WEIGHTS[1], level->scratch});
    lam_level_sweep(ctx,
                    (lam_sweep){level, LAM_RELAX, level->scratch, WEIGHTS[0], level->solution});
  }
}

bool lam_multigrid_is_slow(const lam_context *ctx, const lam_multigrid *solver, int cycles) {
  if (solver->band.level == solver->levels || cycles < USUAL_CYCLES) return false;
  lam_band finer = lam_band_plan(solver->band.level - 1);
  double bytes = (double)(finer.size * (finer.width + 1)) * sizeof(double);
  return bytes <= fmin(LARGEST_FACTOR, (double)ctx->memory_limit - (double)ctx->memory_used) &&
         (cycles - USUAL_CYCLES) * CYCLE_WORK >= direct_work(solver, finer.level);
}

lam_status lam_multigrid_strengthen(lam_context *ctx, lam_multigrid *solver) {
  turn_at(solver, solver->band.level - 1);
  return lam_band_factorise(ctx, &solver->band);
}

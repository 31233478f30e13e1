#include "topopt/grid.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/blas.h"

enum { RING = LAM_MAX_GUESSES + 1, MAX_ELEMENTS = 1 << 26 };

static double *load_of(const lam_grid *grid, int64_t load_case) {
  return grid->vectors + load_case * (1 + RING) * 2 * grid->solver.levels->plane;
}

static double *solution_of(const lam_grid *grid, int64_t load_case, int64_t solve) {
  return load_of(grid, load_case) + (1 + solve % RING) * 2 * grid->solver.levels->plane;
}

/* Where item `i` of a [node, 2] array lies in a vector. */
static int64_t place_of(const lam_level *level, int64_t i) {
  int64_t across = level->columns + 1;
  return i % 2 * level->plane + lam_level_node(level, i / 2 % across, i / 2 / across);
}

static int64_t unknowns_of(const lam_level *level) {
  return 2 * (level->columns + 1) * (level->rows + 1);
}

lam_status lam_grid_check_size(lam_context *ctx, int64_t columns, int64_t rows) {
  if (columns >= 1 && rows >= 1 && columns <= MAX_ELEMENTS / rows) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "a grid has 1 to %d elements, got %" PRId64 " x %" PRId64,
                  MAX_ELEMENTS, columns, rows);
}

static lam_status check_matrix(lam_context *ctx, const double *matrix) {
  static const double ROUNDING = 1e-12;
  double noise = 0;
  for (int i = 0; i < 64; i++) noise += ROUNDING * fabs(matrix[i]);
  bool valid = isfinite(noise);
  for (int i = 0; i < 8; i++) {
    double translated[2] = {0};
    for (int j = 0; j < 8; j++) {
      valid &= fabs(matrix[8 * i + j] - matrix[8 * j + i]) <= noise;
      translated[j % 2] += matrix[8 * i + j];
    }
    valid &= fabs(translated[0]) + fabs(translated[1]) <= noise;
  }
  double modes[64];
  double values[8];
  memcpy(modes, matrix, sizeof modes);
  if (valid) LAM_TRY(lam_symmetric_eigen(ctx, 8, modes, values));
  if (valid && values[0] >= -noise && values[3] > noise) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the element matrix must be finite and symmetric, and resist every motion but "
                  "the rigid ones");
}

/* A turn about some point is free if all x supports share a row, and all y supports a column. */
static lam_status check_supports(lam_context *ctx, const lam_grid_spec *spec) {
  int64_t line[2] = {-1, -1};
  bool turns = true;
  int64_t across = spec->columns + 1;
  for (int64_t i = 0; i < 2 * across * (spec->rows + 1); i++) {
    if (!spec->fixed[i]) continue;
    int64_t own = i % 2 ? i / 2 % across : i / 2 / across;
    turns &= line[i % 2] < 0 || line[i % 2] == own;
    line[i % 2] = own;
  }
  if (line[0] >= 0 && line[1] >= 0 && !turns) return LAM_OK;
  const char *motion = line[0] < 0 ? "move along x" : line[1] < 0 ? "move along y" : "rotate";
  return lam_fail(ctx, LAM_EINVAL, "too few supports: the part is free to %s", motion);
}

static lam_status take_load(lam_context *ctx, const lam_grid *grid, const lam_grid_spec *spec,
                            int64_t load_case) {
  const lam_level *level = grid->solver.levels;
  const double *load = spec->loads + load_case * unknowns_of(level);
  bool loaded = false;
  for (int64_t i = 0; i < unknowns_of(level); i++) {
    if (!isfinite(load[i]))
      return lam_fail(ctx, LAM_EINVAL, "load case %" PRId64 " is not finite", load_case + 1);
    if (spec->fixed[i] || load[i] == 0) continue;
    load_of(grid, load_case)[place_of(level, i)] = load[i];
    loaded = true;
  }
  if (loaded) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "load case %" PRId64 " has no load away from the supports",
                  load_case + 1);
}

lam_status lam_grid_create(lam_context *ctx, const lam_grid_spec *spec, lam_grid **out) {
  LAM_TRY(lam_grid_check_size(ctx, spec->columns, spec->rows));
  if (spec->cases < 1) return lam_fail(ctx, LAM_EINVAL, "there is no load case");
  LAM_TRY(check_matrix(ctx, spec->matrix));
  LAM_TRY(check_supports(ctx, spec));
  lam_grid *grid = *out = lam_calloc(ctx, 1, sizeof *grid);
  if (!grid) return LAM_ENOMEM;
  grid->cases = spec->cases;
  LAM_TRY(
      lam_multigrid_init(ctx, &grid->solver, spec->columns, spec->rows, spec->matrix, spec->fixed));
  grid->vectors =
      lam_calloc(ctx, spec->cases * (1 + RING) * 2 * grid->solver.levels->plane, sizeof(double));
  if (!grid->vectors) return LAM_ENOMEM;
  for (int64_t i = 0; i < spec->cases; i++) LAM_TRY(take_load(ctx, grid, spec, i));
  return LAM_OK;
}

void lam_grid_free(lam_grid *grid) {
  if (!grid) return;
  lam_multigrid_release(&grid->solver);
  lam_free(grid->vectors);
  lam_free(grid);
}

/* The work of the load and the strain energy are found apart, so their balance checks the solve.
 * 2 f.u - u.Ku errs by only the square of the displacements' error. */
static lam_status measure(lam_context *ctx, const lam_level *level,
                          const lam_multigrid_problem *solved, double *energies,
                          double *compliance) {
  static const double IMBALANCE = 1e-3;
  double stored = 0;
  for (int64_t row = 0; row < level->rows; row++, energies += level->columns) {
    LAM_DISPATCH(ctx, lam_grid_energies)(level, solved->solution, row, energies);
    const double *stiffness = level->stiffness + lam_level_node(level, 0, row);
    for (int64_t i = 0; i < level->columns; i++) stored += stiffness[i] * energies[i];
  }
  double work = lam_level_dot(ctx, level, solved->load, solved->solution);
  *compliance = 2 * work - stored;
  if (fabs(1 - stored / work) <= IMBALANCE + 10 * solved->tolerance) return LAM_OK;
  return lam_fail(ctx, LAM_ENUMERIC,
                  "the solve did not converge: rounding swamps it, because the stiffness spans too "
                  "wide a range or the part is too slender");
}

lam_status lam_grid_solve(lam_context *ctx, lam_grid *grid, const double *stiffness,
                          double tolerance, lam_grid_result *result) {
  const lam_level *level = grid->solver.levels;
  int64_t elements = level->columns * level->rows;
  if (!(tolerance >= 1e-14 && tolerance <= 1e-2))
    return lam_fail(ctx, LAM_EINVAL, "the tolerance must be in 1e-14..0.01, got %g", tolerance);
  for (int64_t i = 0; i < elements; i++)
    if (!(stiffness[i] > 0 && isfinite(stiffness[i])))
      return lam_fail(ctx, LAM_EINVAL,
                      "stiffness must be finite and positive, got %g in element %" PRId64,
                      stiffness[i], i + 1);
  int64_t solves = grid->solves;
  grid->solves = 0;
  result->iterations = 0;
  LAM_TRY(lam_multigrid_update(ctx, &grid->solver, stiffness));
  for (int64_t i = 0; i < grid->cases; i++) {
    lam_multigrid_problem problem = {
        .load = load_of(grid, i), .tolerance = tolerance, .solution = solution_of(grid, i, solves)};
    for (int age = 0; age < lam_min(solves, LAM_MAX_GUESSES); age++)
      problem.guesses[age] = solution_of(grid, i, solves - 1 - age);
    LAM_TRY(lam_multigrid_solve(ctx, &grid->solver, &problem));
    LAM_TRY(
        measure(ctx, level, &problem, result->energies + i * elements, result->compliances + i));
    result->iterations += problem.iterations;
  }
  grid->solves = solves + 1;
  return LAM_OK;
}

lam_status lam_grid_displacement(lam_context *ctx, const lam_grid *grid, int64_t load_case,
                                 double *out) {
  if (grid->solves == 0) return lam_fail(ctx, LAM_EINVAL, "the grid has not been solved");
  const lam_level *level = grid->solver.levels;
  const double *solution = solution_of(grid, load_case, grid->solves - 1);
  for (int64_t i = 0; i < unknowns_of(level); i++) out[i] = solution[place_of(level, i)];
  return LAM_OK;
}

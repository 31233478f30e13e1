/* lamina.core.topopt */
#include "base/memory.h"
#include "bind/array.h"
#include "bind/options.h"
#include "topopt/filter.h"
#include "topopt/grid.h"
#include "topopt/mma.h"
#include "topopt/optimality.h"

static const laml_type grid_type, filter_type, mma_type;
static const double TOLERANCE = 1e-5, MOVE = 0.2;

static const double *check_vector(lua_State *L, int arg, const char *name, int64_t count) {
  return laml_check_items(L, arg, name, LAM_F64, 1, &count);
}

static double *push_vector(lua_State *L, int64_t count) {
  return laml_new_array(L, LAM_F64, 1, &count)->data;
}

static int topopt_grid(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("columns", "rows", "matrix", "fixed", "loads"));
  lam_grid_spec spec = {.columns = laml_check_integer(L, 1, "columns")};
  spec.rows = laml_check_integer(L, 1, "rows");
  laml_check(L, lam_grid_check_size(laml_context(L), spec.columns, spec.rows));
  int64_t nodes = (spec.columns + 1) * (spec.rows + 1);
  int matrix = laml_push_required(L, 1, "matrix");
  int fixed = laml_push_required(L, 1, "fixed");
  int loads = laml_push_required(L, 1, "loads");
  spec.matrix = laml_check_items(L, matrix, "matrix", LAM_F64, 2, LAML_SHAPE(8, 8));
  spec.fixed = laml_check_items(L, fixed, "fixed", LAM_U8, 2, LAML_SHAPE(nodes, 2));
  const lam_array *given = laml_to_array(L, loads);
  spec.cases = given->rank == 3 ? given->shape[0] : 1;
  spec.loads = laml_check_items(L, loads, "loads", LAM_F64, 3, LAML_SHAPE(spec.cases, nodes, 2));
  lam_grid **grid = laml_new_object(L, &grid_type);
  laml_check(L, lam_grid_create(laml_context(L), &spec, grid));
  return 1;
}

static int grid_solve(lua_State *L) {
  lam_grid *grid = laml_check_object(L, 1, &grid_type);
  laml_check_keys(L, 3, LAML_NAMES("tolerance"));
  double tolerance = laml_opt_number(L, 3, "tolerance", TOLERANCE);
  int64_t elements = grid->solver.levels->columns * grid->solver.levels->rows;
  const double *stiffness = check_vector(L, 2, "stiffness", elements);
  lam_grid_result result = {0};
  result.energies = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(grid->cases, elements))->data;
  result.compliances = push_vector(L, grid->cases);
  laml_check(L, lam_grid_solve(laml_context(L), grid, stiffness, tolerance, &result));
  lua_pushinteger(L, result.iterations);
  return 3;
}

static int grid_displacement(lua_State *L) {
  const lam_grid *grid = laml_check_object(L, 1, &grid_type);
  int64_t load_case = luaL_optinteger(L, 2, 1);
  if (load_case < 1 || load_case > grid->cases)
    laml_raise(L, "the load case must be in 1..%" PRId64 ", got %" PRId64, grid->cases, load_case);
  int64_t nodes = (grid->solver.levels->columns + 1) * (grid->solver.levels->rows + 1);
  double *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(nodes, 2))->data;
  laml_check(L, lam_grid_displacement(laml_context(L), grid, load_case - 1, out));
  return 1;
}

static void grid_describe(lua_State *L, const void *object) {
  const lam_level *level = ((const lam_grid *)object)->solver.levels;
  laml_push_format(L, "%" PRId64 " x %" PRId64, level->columns, level->rows);
}

static void grid_release(void *grid) { lam_grid_free(grid); }

static int topopt_filter(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("columns", "rows", "radius"));
  int64_t columns = laml_check_integer(L, 1, "columns");
  int64_t rows = laml_check_integer(L, 1, "rows");
  double radius = laml_check_number(L, 1, "radius");
  lam_cone **cone = laml_new_object(L, &filter_type);
  laml_check(L, lam_cone_create(laml_context(L), columns, rows, radius, cone));
  return 1;
}

static int filter_apply(lua_State *L) {
  const lam_cone *cone = laml_check_object(L, 1, &filter_type);
  const double *values = check_vector(L, 2, "values", cone->columns * cone->rows);
  double *out = push_vector(L, cone->columns * cone->rows);
  laml_check(L, lam_cone_apply(laml_context(L), cone, values, out));
  return 1;
}

static void filter_describe(lua_State *L, const void *cone) {
  laml_push_format(L, "radius %g", ((const lam_cone *)cone)->radius);
}

static lam_design check_design(lua_State *L, int64_t count, int x, int low, int high) {
  lam_design design = {.count = count, .x = check_vector(L, x, "x", count)};
  design.low = check_vector(L, low, "low", count);
  design.high = check_vector(L, high, "high", count);
  return design;
}

static int topopt_optimality(lua_State *L) {
  laml_check_keys(L, 4, LAML_NAMES("volume", "move", "low", "high"));
  int64_t count = lam_array_count(laml_to_array(L, 1));
  int low = laml_push_required(L, 4, "low");
  int high = laml_push_required(L, 4, "high");
  lam_optimality problem = {.design = check_design(L, count, 1, low, high)};
  problem.gain = check_vector(L, 2, "gain", count);
  problem.slope = check_vector(L, 3, "volume_slope", count);
  problem.volume = laml_check_number(L, 4, "volume");
  problem.move = laml_opt_number(L, 4, "move", MOVE);
  laml_check(L, lam_optimality_step(laml_context(L), &problem, push_vector(L, count)));
  return 1;
}

static int topopt_mma(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("count", "constraints", "move"));
  int64_t count = laml_check_integer(L, 1, "count");
  int64_t constraints = laml_opt_integer(L, 1, "constraints", 1);
  double move = laml_opt_number(L, 1, "move", MOVE);
  lam_mma **mma = laml_new_object(L, &mma_type);
  laml_check(L, lam_mma_create(laml_context(L), count, constraints, move, mma));
  return 1;
}

static int mma_step(lua_State *L) {
  lam_mma *mma = laml_check_object(L, 1, &mma_type);
  lam_mma_point point = {.design = check_design(L, mma->count, 2, 6, 7)};
  point.gradient = check_vector(L, 3, "gradient", mma->count);
  point.values = check_vector(L, 4, "values", mma->constraints);
  point.gradients =
      laml_check_items(L, 5, "gradients", LAM_F64, 2, LAML_SHAPE(mma->constraints, mma->count));
  laml_check(L, lam_mma_step(laml_context(L), mma, &point, push_vector(L, mma->count)));
  return 1;
}

static void mma_describe(lua_State *L, const void *mma) {
  laml_push_format(L, "%" PRId64 " variables", ((const lam_mma *)mma)->count);
}

static void mma_release(void *mma) { lam_mma_free(mma); }

static const luaL_Reg grid_methods[] = {
    {"solve", grid_solve}, {"displacement", grid_displacement}, {NULL, NULL}};
static const luaL_Reg filter_methods[] = {{"apply", filter_apply}, {NULL, NULL}};
static const luaL_Reg mma_methods[] = {{"step", mma_step}, {NULL, NULL}};

static const laml_type grid_type = {"lamina.design_grid", grid_release, grid_describe,
                                    grid_methods};
static const laml_type filter_type = {"lamina.cone_filter", lam_free, filter_describe,
                                      filter_methods};
static const laml_type mma_type = {"lamina.mma", mma_release, mma_describe, mma_methods};

int luaopen_lamina_core_topopt(lua_State *L) {
  static const luaL_Reg functions[] = {{"grid", topopt_grid},
                                       {"filter", topopt_filter},
                                       {"optimality", topopt_optimality},
                                       {"mma", topopt_mma},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

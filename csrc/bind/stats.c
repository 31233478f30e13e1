/* lamina.core.stats: the loops behind lamina.stats and lamina.io.grid. */
#include "base/array_math.h"
#include "bind/array_parts.h"
#include "bind/histogram.h"
#include "bind/options.h"
#include "stats/lattice.h"
#include "stats/noise.h"
#include "stats/order.h"
#include "stats/roc.h"
#include "stats/scale.h"

/* Pushes a contiguous copy in which `axis` comes last, in a type that can be sorted. */
static lam_array *push_rows(lua_State *L, const lam_array *array, int axis) {
  lam_array moved = *array;
  for (int i = axis; i < array->rank; i++) {
    int from = i + 1 < array->rank ? i + 1 : axis;
    moved.shape[i] = array->shape[from];
    moved.stride[i] = array->stride[from];
  }
  return laml_push_copy(L, &moved, array->dtype < LAM_U16 ? array->dtype : LAM_I32);
}

static int stats_sort(lua_State *L) {
  const lam_array *array = laml_to_array(L, 1);
  const lam_array *rows = push_rows(L, array, array->rank - 1);
  laml_check(L, lam_order_sort(laml_context(L), rows));
  if (rows->dtype != array->dtype) laml_push_copy(L, rows, array->dtype);
  return 1;
}

/* The values to take quantiles of, as rows: one row in all if there is no axis at `arg`. */
static lam_array push_quantile_rows(lua_State *L, const lam_array *array, int arg) {
  const lam_array *rows =
      push_rows(L, array, laml_check_axis(L, array, luaL_optinteger(L, arg, array->rank)));
  if (!lua_isnil(L, arg)) return *rows;
  return lam_array_over(rows->data, rows->dtype, 1, LAML_SHAPE(lam_array_count(rows)));
}

static int stats_quantile(lua_State *L) {
  lua_settop(L, 3);
  const lam_array *array = laml_to_array(L, 1);
  double one_p = lua_tonumber(L, 2);
  const lam_array *list = lua_type(L, 2) == LUA_TNUMBER ? NULL : laml_to_contiguous(L, 2, LAM_F64);
  luaL_argcheck(L, !list || list->rank == 1, 2, "a number or a flat list expected");
  lam_array rows = push_quantile_rows(L, array, 3);
  int64_t shape[LAM_MAX_RANK] = {0};
  int rank = 0;
  if (list) shape[rank++] = list->shape[0];
  for (int axis = 0; axis + 1 < rows.rank; axis++) shape[rank++] = rows.shape[axis];
  double one_value = 0;
  double *out = rank > 0 ? laml_new_array(L, LAM_F64, rank, shape)->data : &one_value;
  laml_check(L, lam_order_quantiles(laml_context(L), &rows, list ? list->data : &one_p,
                                    list ? list->shape[0] : 1, out));
  if (rank == 0) lua_pushnumber(L, one_value);
  return 1;
}

typedef struct {
  int64_t count;
  const int32_t *line_of;
} lattice_axis;

/* Puts the lattice's lines in the place of the coordinates at `arg`, and pushes their owner. */
static lattice_axis find_lines(lua_State *L, int arg, int64_t points) {
  const lam_array *coordinates = laml_to_contiguous(L, arg, LAM_F64);
  if (lam_array_count(coordinates) != points)
    laml_raise(L, "there are %" PRId64 " values but %" PRId64 " coordinates", points,
               lam_array_count(coordinates));
  int32_t *line_of = laml_new_array(L, LAM_I32, 1, &points)->data;
  double *lines = laml_new_array(L, LAM_F64, 1, &points)->data;
  lam_context *ctx = laml_context(L);
  int64_t count = 0;
  laml_check(L, lam_lattice_lines(ctx, coordinates->data, points, lines, &count, line_of));
  lam_array found = lam_array_over(lines, LAM_F64, 1, &count);
  lam_array_copy(ctx, &found, laml_new_array(L, LAM_F64, 1, &count));
  lua_replace(L, arg);
  return (lattice_axis){count, line_of};
}

/* lattice(x, y, values) returns the columns' x, the rows' y and the nodes, or nil and a reason. */
static int stats_lattice(lua_State *L) {
  lua_settop(L, 3);
  const lam_array *values = laml_to_contiguous(L, 3, LAM_F64);
  int64_t points = lam_array_count(values);
  lattice_axis columns = find_lines(L, 1, points);
  lattice_axis rows = find_lines(L, 2, points);
  /* Scattered points have a line each. On a lattice, even a thin ring puts several on a line. */
  int64_t nodes = rows.count * columns.count;
  if (nodes > 50 * points ||
      (nodes > 2 * points && 2 * lam_min(rows.count, columns.count) > points)) {
    lua_pushnil(L);
    laml_push_format(L,
                     "the points are scattered: %" PRId64 " of them have %" PRId64
                     " different x and %" PRId64 " different y",
                     points, columns.count, rows.count);
    return 2;
  }
  const lam_array *grid = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(rows.count, columns.count));
  int64_t repeated = lam_lattice_fill(values->data, rows.line_of, columns.line_of, points,
                                      rows.count, columns.count, grid->data);
  if (repeated >= 0) {
    lua_pushnil(L);
    laml_push_format(L, "point %" PRId64 " has the same x and y as an earlier one", repeated + 1);
    return 2;
  }
  lua_replace(L, 3);
  lua_settop(L, 3);
  return 3;
}

/* roc(positives, negatives), both sorted, returns the points and the area under them. */
static int stats_roc(lua_State *L) {
  const lam_array *positives = laml_to_contiguous(L, 1, LAM_F64);
  const lam_array *negatives = laml_to_contiguous(L, 2, LAM_F64);
  lam_scores yes = {positives->data, lam_array_count(positives)};
  lam_scores no = {negatives->data, lam_array_count(negatives)};
  lam_array points = *laml_new_array(L, LAM_F64, 2, LAML_SHAPE(yes.count + no.count + 1, 3));
  double area = 0;
  points.shape[0] = lam_roc(yes, no, points.data, &area);
  laml_push_view(L, lua_gettop(L), points);
  lua_pushnumber(L, area);
  return 2;
}

/* add_noise(x, std, seed, sample) */
static int stats_add_noise(lua_State *L) {
  double std = luaL_checknumber(L, 2);
  uint32_t sample = laml_check_sample(L, luaL_checkinteger(L, 4));
  lam_stream stream = {(uint64_t)luaL_checkinteger(L, 3), sample,
                       lam_random_purpose("added noise")};
  lam_dtype dtype = lam_dtype_common(laml_check_array(L, 1)->dtype, LAM_F32);
  const lam_array *x = laml_to_contiguous(L, 1, dtype);
  lam_add_noise(laml_context(L), stream, std, x, laml_new_array(L, dtype, x->rank, x->shape));
  return 1;
}

static int stats_scale(lua_State *L) {
  lam_dtype dtype = laml_check_array(L, 1)->dtype == LAM_F32 ? LAM_F32 : LAM_F64;
  const lam_array *x = laml_to_contiguous(L, 1, dtype);
  const lam_array *centre = laml_to_contiguous(L, 2, LAM_F64);
  const lam_array *scale = laml_to_contiguous(L, 3, LAM_F64);
  int64_t features = x->shape[x->rank - 1];
  if (lam_array_count(centre) != features || lam_array_count(scale) != features)
    laml_raise(L, "%" PRId64 " features need a centre and a scale each", features);
  const lam_array *out = laml_new_array(L, dtype, x->rank, x->shape);
  lam_scale_features(laml_context(L), x, centre->data, scale->data, out);
  return 1;
}

int luaopen_lamina_core_stats(lua_State *L) {
  static const luaL_Reg functions[] = {{"sort", stats_sort},
                                       {"quantile", stats_quantile},
                                       {"histograms", laml_histograms},
                                       {"lattice", stats_lattice},
                                       {"roc", stats_roc},
                                       {"add_noise", stats_add_noise},
                                       {"scale", stats_scale},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

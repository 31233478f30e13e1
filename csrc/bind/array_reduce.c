/* The methods that combine items: reductions, running sums and the matrix product. */
#include "base/array_reduce.h"

#include <math.h>

#include "base/array_math.h"
#include "base/array_view.h"
#include "bind/array_parts.h"
#include "linalg/matmul.h"

typedef struct {
  const char *name;
  lam_reduction what;
} reduction;

static lam_dtype result_dtype(lam_reduction what, lam_dtype dtype) {
  if (what >= LAM_REDUCE_ARGMIN) return LAM_I32;
  return what >= LAM_REDUCE_MIN ? dtype : lam_op_dtype(LAM_OP_ADD, dtype);
}

static int array_reduce(lua_State *L) {
  const reduction *called = lua_touserdata(L, lua_upvalueindex(1));
  lam_reduction what = called->what;
  lam_array array = *laml_check_array(L, 1);
  int axis = laml_check_axis(L, &array, luaL_optinteger(L, 2, 1));
  bool whole = lua_isnoneornil(L, 2) || array.rank == 1;
  if (what >= LAM_REDUCE_MIN && (whole ? lam_array_count(&array) : array.shape[axis]) == 0)
    laml_raise(L, "an empty array has no %s", called->name);
  lam_dtype dtype = result_dtype(what, array.dtype);
  if (!whole) {
    lam_array rest = lam_array_pick(&array, axis, 0);
    lam_array_reduce_axis(laml_context(L), what, &array, axis,
                          laml_new_array(L, dtype, rest.rank, rest.shape));
    return 1;
  }
  if (what >= LAM_REDUCE_ARGMIN) array = laml_to_vector(L, 1);
  double value = lam_array_reduce(laml_context(L), what, &array);
  if (what == LAM_REDUCE_SUM && fabs(value) <= 0x1p53) dtype = array.dtype;
  laml_push_item(L, dtype, value);
  return 1;
}

int64_t laml_count_nonzero(lua_State *L, const lam_array *array) {
  return (int64_t)lam_array_reduce(laml_context(L), LAM_REDUCE_NONZERO, array);
}

static const lam_array *check_alone(lua_State *L) {
  luaL_argcheck(L, lua_isnoneornil(L, 2), 2, "no axis is taken; for a mask, use max or min");
  return laml_check_array(L, 1);
}

static int array_any(lua_State *L) {
  lua_pushboolean(L, laml_count_nonzero(L, check_alone(L)) > 0);
  return 1;
}

static int array_all(lua_State *L) {
  const lam_array *array = check_alone(L);
  lua_pushboolean(L, laml_count_nonzero(L, array) == lam_array_count(array));
  return 1;
}

static int array_equals(lua_State *L) {
  lam_array pair[] = {*laml_check_array(L, 1), *laml_to_array(L, 2)};
  bool equal = lam_array_same_shape(&pair[0], &pair[1]);
  if (equal) {
    const lam_array *different = laml_new_array(L, LAM_U8, pair->rank, pair->shape);
    lam_array_map(laml_context(L), LAM_OP_NOT_EQUAL, 2, pair, different);
    equal = laml_count_nonzero(L, different) == 0;
  }
  lua_pushboolean(L, equal);
  return 1;
}

static int array_cumsum(lua_State *L) {
  lam_array array = *laml_check_array(L, 1);
  int axis = laml_check_axis(L, &array, luaL_optinteger(L, 2, 1));
  if (lua_isnoneornil(L, 2)) array = laml_to_vector(L, 1);
  lam_dtype dtype = lam_op_dtype(LAM_OP_ADD, array.dtype);
  lam_array_cumsum(laml_context(L), &array, axis,
                   laml_new_array(L, dtype, array.rank, array.shape));
  return 1;
}

/* A vector counts as a row on the left, which is argument 1, and as a column on the right. */
static lam_array as_matrix(const lam_array *array, int arg) {
  if (array->rank == 2) return *array;
  lam_array matrix = {array->data, array->dtype, 2, {1, 1}, {1, 1}};
  matrix.shape[2 - arg] = array->shape[0];
  matrix.stride[2 - arg] = array->stride[0];
  return matrix;
}

static lam_array to_factor(lua_State *L, int arg, lam_dtype dtype) {
  lam_array matrix = as_matrix(laml_check_array(L, arg), arg);
  if (matrix.dtype == dtype && lam_matmul_accepts(&matrix)) return matrix;
  return as_matrix(laml_to_contiguous(L, arg, dtype), arg);
}

static int array_matmul(lua_State *L) {
  lam_array a = *laml_check_array(L, 1);
  lam_array b = *laml_to_array(L, 2);
  if (a.rank > 2 || b.rank > 2 || a.shape[a.rank - 1] != b.shape[0])
    laml_raise(L, "matmul takes matrices or vectors whose inner sizes agree, got %s and %s",
               lam_array_shape_text(&a).text, lam_array_shape_text(&b).text);
  lam_dtype dtype = lam_op_dtype(LAM_OP_MULTIPLY, lam_dtype_common(a.dtype, b.dtype));
  lam_array left = to_factor(L, 1, dtype);
  lam_array right = to_factor(L, 2, dtype);
  lam_array *out = laml_new_array(L, dtype, 2, LAML_SHAPE(left.shape[0], right.shape[1]));
  laml_check(L, lam_matmul(laml_context(L), &left, &right, out));
  if (b.rank == 1) *out = lam_array_pick(out, 1, 0);
  if (a.rank == 1) *out = lam_array_pick(out, 0, 0);
  if (out->rank == 0) lua_pushnumber(L, lam_item_load(out->data, dtype, 0));
  return 1;
}

void laml_add_array_reductions(lua_State *L) {
  static const reduction reductions[] = {
      {"sum", LAM_REDUCE_SUM},       {"mean", LAM_REDUCE_MEAN},     {"var", LAM_REDUCE_VARIANCE},
      {"std", LAM_REDUCE_DEVIATION}, {"min", LAM_REDUCE_MIN},       {"max", LAM_REDUCE_MAX},
      {"argmin", LAM_REDUCE_ARGMIN}, {"argmax", LAM_REDUCE_ARGMAX}, {0}};
  static const luaL_Reg methods[] = {{"any", array_any},       {"all", array_all},
                                     {"equals", array_equals}, {"cumsum", array_cumsum},
                                     {"matmul", array_matmul}, {NULL, NULL}};
  for (const reduction *each = reductions; each->name; each++) {
    lua_pushlightuserdata(L, (void *)each);
    lua_pushcclosure(L, array_reduce, 1);
    lua_setfield(L, -2, each->name);
  }
  luaL_setfuncs(L, methods, 0);
}

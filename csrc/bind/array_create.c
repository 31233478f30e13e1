/* The functions of lamina.array that make arrays. */
#include <math.h>

#include "base/array_math.h"
#include "base/array_view.h"
#include "bind/array_parts.h"
#include "bind/options.h"

static lam_dtype opt_dtype(lua_State *L, int arg, lam_dtype fallback) {
  if (lua_isnoneornil(L, arg)) return fallback;
  luaL_argcheck(L, lua_type(L, arg) != LUA_TNUMBER, arg, "dtype expected; a shape is one list");
  return (lam_dtype)laml_find_name(L, "dtype", luaL_checkstring(L, arg), lam_dtype_names);
}

static int array_from(lua_State *L) {
  bool fresh = lua_istable(L, 1);
  const lam_array *from = laml_to_array(L, 1);
  lam_dtype dtype = opt_dtype(L, 2, from->dtype);
  if (fresh && dtype == from->dtype) lua_settop(L, 1);
  else laml_push_copy(L, from, dtype);
  return 1;
}

static int push_filled(lua_State *L, double value, lam_dtype dtype) {
  int64_t shape[LAM_MAX_RANK];
  int rank = laml_check_integers(L, 1, "a shape", shape);
  lua_pushnumber(L, value);
  laml_assign(L, laml_new_array(L, dtype, rank, shape), -2);
  return 1;
}

static int array_zeros(lua_State *L) { return push_filled(L, 0, opt_dtype(L, 2, LAM_F64)); }

static int array_ones(lua_State *L) { return push_filled(L, 1, opt_dtype(L, 2, LAM_F64)); }

static int array_full(lua_State *L) {
  return push_filled(L, luaL_checknumber(L, 2), opt_dtype(L, 3, LAM_F64));
}

static double check_finite(lua_State *L, int arg) {
  double value = luaL_checknumber(L, arg);
  luaL_argcheck(L, isfinite(value), arg, "finite number expected");
  return value;
}

static double *push_steps(lua_State *L, double first, double step, int64_t count) {
  double *values = laml_new_array(L, LAM_F64, 1, &count)->data;
  for (int64_t i = 0; i < count; i++) values[i] = first + (double)i * step;
  return values;
}

static int array_range(lua_State *L) {
  double first = check_finite(L, 1);
  double last = check_finite(L, 2);
  double step = luaL_opt(L, check_finite, 3, 1);
  luaL_argcheck(L, step != 0, 3, "the step cannot be 0");
  /* Rounding must not cost range(0, 0.3, 0.1) its last value. */
  double slack = fmin(0x1p-51 * (fabs(first) + fabs(last)) / fabs(step), 1e-6);
  double count = floor((last - first) / step + slack) + 1;
  push_steps(L, first, step, (int64_t)fmin(fmax(count, 0), 0x1p62));
  return 1;
}

static int array_linspace(lua_State *L) {
  double first = check_finite(L, 1);
  double last = check_finite(L, 2);
  int64_t count = luaL_checkinteger(L, 3);
  double *values =
      push_steps(L, first, count > 1 ? (last - first) / (double)(count - 1) : 0, count);
  if (count > 1) values[count - 1] = last;
  return 1;
}

/* Replaces the list at index 1 by a list of open arrays, and returns the first. */
static lam_array check_list(lua_State *L, int64_t *count) {
  luaL_checktype(L, 1, LUA_TTABLE);
  *count = (int64_t)lua_rawlen(L, 1);
  luaL_argcheck(L, *count > 0, 1, "the list is empty");
  lam_array first = {0};
  lua_createtable(L, (int)lam_min(*count, INT32_MAX), 0);
  for (int64_t i = 1; i <= *count; i++) {
    if (lua_rawgeti(L, 1, i) != LUA_TTABLE && !laml_test_array(L, -1))
      laml_raise(L, "entry %" PRId64 " must be an array or a table, got %s", i,
                 luaL_typename(L, -1));
    const lam_array *entry = laml_to_array(L, -1);
    if (i == 1) first = *entry;
    first.dtype = lam_dtype_common(first.dtype, entry->dtype);
    lua_rawseti(L, -2, i);
  }
  lua_replace(L, 1);
  return first;
}

/* Entry i of that list, which must have the shape of `first` along every axis but `free_axis`. */
static const lam_array *check_entry(lua_State *L, int64_t i, const lam_array *first,
                                    int free_axis) {
  lua_rawgeti(L, 1, i);
  const lam_array *entry = laml_check_array(L, -1);
  lua_pop(L, 1);
  lam_array expected = *first;
  if (free_axis >= 0) expected.shape[free_axis] = entry->shape[free_axis];
  if (!lam_array_same_shape(entry, &expected))
    laml_raise(L, "cannot join shapes %s and %s (entry %" PRId64 ")",
               lam_array_shape_text(first).text, lam_array_shape_text(entry).text, i);
  return entry;
}

static int array_concat(lua_State *L) {
  int64_t count = 0;
  lam_array first = check_list(L, &count);
  int axis = laml_check_axis(L, &first, luaL_optinteger(L, 2, 1));
  lam_array whole = first;
  for (int64_t i = 2; i <= count; i++)
    whole.shape[axis] += check_entry(L, i, &first, axis)->shape[axis];
  whole = *laml_new_array(L, whole.dtype, whole.rank, whole.shape);
  for (int64_t i = 1, done = 0; i <= count; i++) {
    const lam_array *entry = check_entry(L, i, &first, axis);
    lam_array part = lam_array_narrow(&whole, axis, done, entry->shape[axis], 1);
    lam_array_copy(laml_context(L), entry, &part);
    done += entry->shape[axis];
  }
  return 1;
}

static int array_stack(lua_State *L) {
  int64_t shape[LAM_MAX_RANK + 1];
  lam_array first = check_list(L, &shape[0]);
  for (int axis = 0; axis < first.rank; axis++) shape[axis + 1] = first.shape[axis];
  const lam_array *whole = laml_new_array(L, first.dtype, first.rank + 1, shape);
  for (int64_t i = 0; i < shape[0]; i++) {
    lam_array part = lam_array_pick(whole, 0, i);
    lam_array_copy(laml_context(L), check_entry(L, i + 1, &first, -1), &part);
  }
  return 1;
}

static int array_is(lua_State *L) {
  lua_pushboolean(L, luaL_testudata(L, 1, LAML_ARRAY) != NULL);
  return 1;
}

const luaL_Reg laml_array_constructors[] = {{"from", array_from},
                                            {"zeros", array_zeros},
                                            {"ones", array_ones},
                                            {"full", array_full},
                                            {"range", array_range},
                                            {"linspace", array_linspace},
                                            {"concat", array_concat},
                                            {"stack", array_stack},
                                            {"where", laml_array_where},
                                            {"load", laml_array_load},
                                            {"spool", laml_array_spool},
                                            {"is", array_is},
                                            {NULL, NULL}};

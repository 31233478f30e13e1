/* lamina.core.scatter: values and slopes between scattered points, for lamina.io. */
#include "stats/scatter.h"

#include "base/memory.h"
#include "bind/array.h"

static const laml_type scatter_type;

static const double *check_numbers(lua_State *L, int arg, int64_t count) {
  const lam_array *numbers = laml_to_contiguous(L, arg, LAM_F64);
  if (lam_array_count(numbers) != count)
    laml_raise(L, "expected %" PRId64 " numbers, one for each point, got %" PRId64, count,
               lam_array_count(numbers));
  return numbers->data;
}

static int scatter_spacing(lua_State *L) {
  const lam_scatter *scatter = laml_check_object(L, 1, &scatter_type);
  lua_pushnumber(L, scatter->spacing);
  return 1;
}

static int scatter_sample(lua_State *L) {
  lua_settop(L, 3);
  int64_t count = lam_array_count(laml_to_array(L, 2));
  const double *x = check_numbers(L, 2, count);
  const double *y = check_numbers(L, 3, count);
  double *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(3, count))->data;
  lam_scatter_sample(laml_context(L), laml_check_object(L, 1, &scatter_type), x, y, count, out);
  return 1;
}

static void scatter_describe(lua_State *L, const void *scatter) {
  lua_pushfstring(L, "%I points", (lua_Integer)((const lam_scatter *)scatter)->count);
}

static const luaL_Reg methods[] = {
    {"spacing", scatter_spacing}, {"sample", scatter_sample}, {NULL, NULL}};

static const laml_type scatter_type = {"lamina.scatter", lam_free, scatter_describe, methods};

static int scatter_new(lua_State *L) {
  lua_settop(L, 3);
  int64_t count = lam_array_count(laml_to_array(L, 1));
  const double *x = check_numbers(L, 1, count);
  const double *y = check_numbers(L, 2, count);
  const double *values = check_numbers(L, 3, count);
  lam_scatter **slot = laml_new_object(L, &scatter_type);
  laml_check(L, lam_scatter_new(laml_context(L), x, y, values, count, slot));
  return 1;
}

int luaopen_lamina_core_scatter(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", scatter_new}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

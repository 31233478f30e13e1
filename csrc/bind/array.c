/* lamina.array: constructors and the metatable. */
#include "bind/array.h"

#include "bind/options.h"

static int array_from(lua_State *L) {
  const lam_array *from = laml_to_array(L, 1);
  const char *name = luaL_optstring(L, 2, lam_dtype_names[from->dtype]);
  lam_dtype dtype = (lam_dtype)laml_find_name(L, "dtype", name, lam_dtype_names);
  lam_array_copy(laml_context(L), from, laml_new_array(L, dtype, from->rank, from->shape));
  return 1;
}

static void push_table(lua_State *L, const lam_array *array, int axis, int64_t offset) {
  if (axis == array->rank) {
    lua_pushnumber(L, lam_item_load(array->data, array->dtype, offset));
    return;
  }
  lua_newtable(L);
  for (int64_t i = 0; i < array->shape[axis]; i++) {
    push_table(L, array, axis + 1, offset + i * array->stride[axis]);
    lua_rawseti(L, -2, i + 1);
  }
}

static int array_totable(lua_State *L) {
  push_table(L, laml_check_array(L, 1), 0, 0);
  return 1;
}

void laml_push_array_metatable(lua_State *L) {
  static const luaL_Reg methods[] = {{"totable", array_totable}, {NULL, NULL}};
  if (!luaL_newmetatable(L, LAML_ARRAY)) return;
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
}

int luaopen_lamina_array(lua_State *L) {
  static const luaL_Reg functions[] = {{"from", array_from}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

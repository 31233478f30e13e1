#include "bind/parts.h"

static int pull(lua_State *L) {
  laml_call(L, 1, 1);
  const lam_array *array = laml_test_array(L, 1);
  if (array) laml_to_contiguous(L, 1, array->dtype);
  else if (!lua_isnil(L, 1) && lua_type(L, 1) != LUA_TSTRING)
    laml_raise(L, "a part of a file is a string or an array, got %s", luaL_typename(L, 1));
  return 1;
}

bool laml_pull_part(lua_State *L, int arg, int64_t number) {
  lua_pop(L, 1);
  lua_pushcfunction(L, pull);
  lua_pushvalue(L, arg);
  lua_pushinteger(L, number);
  return lua_pcall(L, 2, 1, 0) == LUA_OK;
}

#include "bind/batch.h"

const char **laml_check_paths(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  size_t count = lua_rawlen(L, arg);
  luaL_argcheck(L, count <= INT32_MAX, arg, "too many files");
  const char **paths = lua_newuserdatauv(L, count * sizeof *paths, 0);
  for (size_t i = 0; i < count; i++) {
    luaL_argexpected(L, lua_rawgeti(L, arg, (lua_Integer)i + 1) == LUA_TSTRING, arg, "file names");
    paths[i] = laml_check_path(L, lua_gettop(L));
    lua_pop(L, 1);
  }
  return paths;
}

const lam_array *laml_new_frames(lua_State *L, int64_t count, int arg) {
  lua_Integer rows = luaL_checkinteger(L, arg), cols = luaL_checkinteger(L, arg + 1);
  luaL_argcheck(L, rows > 0 && cols > 0, arg, "a frame needs rows and columns");
  return laml_new_array(L, LAM_F32, 3, LAML_SHAPE(count, rows, cols));
}

/* lamina.core.jpegls: JPEG-LS pictures as u16 arrays. */
#include "io/jpegls.h"
#include "bind/array.h"

static int jpegls_decode(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  int64_t count = (int64_t)lua_rawlen(L, 1);
  const lam_array *out = laml_new_array(
      L, LAM_U16, 3, LAML_SHAPE(count, luaL_checkinteger(L, 2), luaL_checkinteger(L, 3)));
  lam_jpegls_stream *streams = lua_newuserdatauv(L, (size_t)count * sizeof *streams, 0);
  for (int64_t i = 0; i < count; i++) {
    luaL_argcheck(L, lua_rawgeti(L, 1, i + 1) == LUA_TSTRING, 1, "expected a list of strings");
    streams[i].bytes = lua_tolstring(L, -1, &streams[i].length); /* the list keeps it alive */
    lua_pop(L, 1);
  }
  lam_jpegls_decode(laml_context(L), streams, out);
  for (int64_t i = 0; i < count; i++)
    if (streams[i].problem) {
      luaL_pushfail(L);
      lua_pushstring(L, streams[i].problem);
      lua_pushinteger(L, i + 1);
      return 3;
    }
  lua_pop(L, 1);
  return 1;
}

int luaopen_lamina_core_jpegls(lua_State *L) {
  static const luaL_Reg functions[] = {{"decode", jpegls_decode}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

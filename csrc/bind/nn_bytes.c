/* lamina.core.bytes: the two loops over bytes that a network's file needs. */
#include <string.h>

#include "bind/array.h"
#include "bind/options.h"

static int bytes_to_array(lua_State *L) {
  size_t length = 0;
  const char *bytes = luaL_checklstring(L, 1, &length);
  lam_dtype dtype = (lam_dtype)laml_find_name(L, "dtype", luaL_checkstring(L, 2), lam_dtype_names);
  size_t item_size = lam_dtype_size(dtype);
  luaL_argcheck(L, length % item_size == 0, 1, "not a whole number of items");
  memcpy(laml_new_array(L, dtype, 1, LAML_SHAPE((int64_t)(length / item_size)))->data, bytes,
         length);
  return 1;
}

/* 64-bit FNV-1a. */
static int bytes_checksum(lua_State *L) {
  size_t length = 0;
  const char *bytes = luaL_checklstring(L, 1, &length);
  uint64_t hash = (uint64_t)luaL_optinteger(L, 2, (lua_Integer)0xcbf29ce484222325U);
  for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
  lua_pushinteger(L, (lua_Integer)hash);
  return 1;
}

int luaopen_lamina_core_bytes(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"to_array", bytes_to_array}, {"checksum", bytes_checksum}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

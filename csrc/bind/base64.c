/* lamina.core.base64: bytes as text, for data URIs. */
#include "io/base64.h"
#include "bind/state.h"

static int base64_encode(lua_State *L) {
  size_t length = 0;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &length);
  luaL_Buffer text;
  lam_base64_encode(bytes, length, luaL_buffinitsize(L, &text, lam_base64_length(length)));
  luaL_pushresultsize(&text, lam_base64_length(length));
  return 1;
}

int luaopen_lamina_core_base64(lua_State *L) {
  static const luaL_Reg functions[] = {{"encode", base64_encode}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

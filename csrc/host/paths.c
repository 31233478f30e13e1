#include "host/paths.h"

#include <lauxlib.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

void laml_add_search_paths(lua_State *L, const char *file) {
  char resolved[PATH_MAX];
  if (!realpath(file, resolved)) luaL_error(L, "cannot locate '%s'", file);
  const char *prefix = dirname(dirname(resolved));
  if (lua_getglobal(L, "package") != LUA_TTABLE)
    luaL_error(L, "lamina needs Lua's standard libraries");
  lua_pushfstring(L, "%s/share/lua/5.4/?.lua;%s/share/lua/5.4/?/init.lua;", prefix, prefix);
  lua_getfield(L, -2, "path");
  lua_concat(L, 2);
  lua_setfield(L, -2, "path");
  lua_pushfstring(L, "%s/lib/lua/5.4/?.so;", prefix);
  lua_getfield(L, -2, "cpath");
  lua_concat(L, 2);
  lua_setfield(L, -2, "cpath");
  lua_pop(L, 1);
}

/* lamina.runtime: threads, instruction set, memory and clock of this Lua state. */
#include <unistd.h>

#include "bind/options.h"

static int runtime_threads(lua_State *L) {
  lam_context *ctx = laml_context(L);
  lua_Integer threads = luaL_optinteger(L, 1, ctx->threads);
  if (threads < 1 || threads > LAM_MAX_THREADS)
    laml_raise(L, "threads must be in 1..%d, got %lld", LAM_MAX_THREADS, threads);
  lua_pushinteger(L, ctx->threads);
  ctx->threads = (int)threads;
  return 1;
}

static int runtime_isa(lua_State *L) {
  static const char *const names[] = {"baseline", "avx2", "avx512", NULL};
  lam_context *ctx = laml_context(L);
  int isa = laml_find_name(L, "instruction set", luaL_optstring(L, 1, names[ctx->isa]), names);
  if (isa > (int)lam_best_isa()) laml_raise(L, "this processor has no %s", names[isa]);
  lua_pushstring(L, names[ctx->isa]);
  ctx->isa = (lam_isa)isa;
  return 1;
}

static int runtime_memory(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)laml_context(L)->memory_used);
  return 1;
}

static int runtime_memory_limit(lua_State *L) {
  lam_context *ctx = laml_context(L);
  lua_Integer limit = luaL_optinteger(L, 1, (lua_Integer)ctx->memory_limit);
  luaL_argcheck(L, limit >= 0, 1, "a limit cannot be negative");
  lua_pushinteger(L, (lua_Integer)ctx->memory_limit);
  ctx->memory_limit = (size_t)limit;
  return 1;
}

static int runtime_clock(lua_State *L) {
  lua_pushnumber(L, laml_clock());
  return 1;
}

static int runtime_is_terminal(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  lua_pushboolean(L, stream->closef && isatty(fileno(stream->f)));
  return 1;
}

/* Gives Lua modules the bindings' message for a misspelt name. */
static int runtime_check_name(lua_State *L) {
  const char *what = luaL_checkstring(L, 1);
  const char *name = luaL_checkstring(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  size_t count = lua_rawlen(L, 3);
  luaL_argcheck(L, count <= INT16_MAX, 3, "too many names");
  const char **known = lua_newuserdatauv(L, (count + 1) * sizeof *known, 0);
  for (size_t i = 0; i < count; i++) {
    luaL_argcheck(L, lua_rawgeti(L, 3, (lua_Integer)i + 1) == LUA_TSTRING, 3, "names expected");
    known[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  known[count] = NULL;
  lua_pushinteger(L, laml_find_name(L, what, name, known) + 1);
  return 1;
}

int luaopen_lamina_runtime(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"threads", runtime_threads},       {"isa", runtime_isa},
      {"memory", runtime_memory},         {"memory_limit", runtime_memory_limit},
      {"clock", runtime_clock},           {"is_terminal", runtime_is_terminal},
      {"check_name", runtime_check_name}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

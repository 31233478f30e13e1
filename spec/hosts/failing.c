/* `failing CODE` runs Lua code that can make one chosen allocation fail:
 *
 *   allocator.fail("native" or "lua", n)   the n-th allocation of that kind from now on fails
 *   allocator.disarm()                     no more does; returns whether it did
 */
#include <lamina.h>
#include <lauxlib.h>
#include <lualib.h>

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { NATIVE, LUA, NEITHER };

static _Atomic int armed = NEITHER;
static _Atomic lua_Integer countdown;

/* Lua collects its garbage after a failure and asks again, so that takes two refusals. */
static bool refuses(int kind) {
  if (armed != kind) return false;
  lua_Integer left = --countdown;
  return left == 0 || (kind == LUA && left == -1);
}

/* Takes the place of the C library's, from which lam_alloc gets its memory. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = refuses(NATIVE) ? NULL : memalign(alignment, size);
  return *block ? 0 : ENOMEM;
}

static void *allocate(void *unused, void *block, size_t old_size, size_t size) {
  (void)unused;
  if (size == 0) return free(block), NULL;
  return (!block || size > old_size) && refuses(LUA) ? NULL : realloc(block, size);
}

static int fail(lua_State *L) {
  countdown = luaL_checkinteger(L, 2);
  armed = luaL_checkoption(L, 1, NULL, (const char *const[]){"native", "lua", NULL});
  return 0;
}

static int disarm(lua_State *L) {
  armed = NEITHER;
  lua_pushboolean(L, countdown <= 0);
  return 1;
}

int main(int argc, char **argv) {
  static const luaL_Reg functions[] = {{"fail", fail}, {"disarm", disarm}, {NULL, NULL}};
  if (argc != 2) return EXIT_FAILURE;
  lua_State *L = lua_newstate(allocate, NULL);
  luaL_openlibs(L);
  luaL_newlib(L, functions);
  lua_setglobal(L, "allocator");
  lamina *engine = lamina_attach(L, &(lamina_options){.threads = 1});
  lamina_status status = lamina_run(engine, argv[1], NULL);
  if (status != LAMINA_OK) fprintf(stderr, "%s\n", lamina_error(engine));
  lamina_close(engine);
  lua_close(L);
  return status != LAMINA_OK;
}

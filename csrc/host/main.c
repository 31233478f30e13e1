/* The lamina executable: a Lua state that finds lamina beside itself and runs lamina.cli. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/heap.h"
#include "host/interrupt.h"
#include "host/paths.h"

/* Returns the exit status. */
static int run(lua_State *L) {
  char **argv = lua_touserdata(L, 1);
  luaL_openlibs(L);
  lua_gc(L, LUA_GCGEN, 0, 0); /* frees a temporary array without a walk over every object */
  laml_add_search_paths(L, "/proc/self/exe");
  laml_offer_interrupt(L);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "lamina.cli");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "main");
  lua_newtable(L);
  for (int i = 0; argv[i]; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

/* By default glibc hands a freed array back to the system, and the next temporary pays for its
 * pages again. Keep those for reuse; the largest blocks, and a heap's large surplus, still go. */
static void keep_freed_memory(void) {
#ifdef M_MMAP_THRESHOLD
  enum { MEGABYTE = 1 << 20 };
  mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE);
  mallopt(M_TRIM_THRESHOLD, 128 * MEGABYTE);
#endif
}

/* Outside the prompt SIGINT keeps its default action, so Ctrl-C ends even a long C call. */
int main(int argc, char **argv) {
  (void)argc;
  setenv("OPENBLAS_NUM_THREADS", "1", 1); /* or OpenBLAS starts spinning threads as it loads */
  signal(SIGXFSZ, SIG_IGN); /* so that a write past a size limit fails with its message */
  keep_freed_memory();
  lua_State *L = luaL_newstate();
  if (!L) {
    fputs("lamina: not enough memory\n", stderr);
    return EXIT_FAILURE;
  }
  laml_heap heap = {0};
  lua_setallocf(L, laml_heap_resize, &heap);
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, argv);
  int status = EXIT_FAILURE;
  if (lua_pcall(L, 1, 1, 0) == LUA_OK) status = (int)lua_tointeger(L, -1);
  else fprintf(stderr, "lamina: %s\n", lua_tostring(L, -1));
  lua_close(L);
  laml_heap_trim(&heap);
  return status;
}

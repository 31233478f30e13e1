/* libFuzzer's entry points. They hand each input to fuzz/harness.lua, and report the lines of Lua
 * that it reaches as coverage. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bind/state.h"
#include "host/paths.h"
#include "io/mat5_check.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { HARNESS = 1 }; /* its place on the stack */

static lua_State *state;
static uintptr_t last_line;
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t steps[1 << 14];

/* Counts steps from line to line, since a branch not taken has no line of its own. */
static void count_step(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "S", event);
  uintptr_t line = ((uintptr_t)event->source + (uintptr_t)event->currentline) * 2654435761U >> 12;
  steps[(line ^ last_line >> 1) % sizeof steps]++;
  last_line = line;
}

/* lamina runs this check in a child process, which would hide its coverage and its faults. */
static int check_mat(lua_State *L) {
  int64_t variables = 0;
  laml_check(L, lam_mat5_check(laml_context(L), laml_check_path(L, 1), &variables, NULL, 0));
  return 0;
}

static void call(int arguments, int results) {
  if (lua_pcall(state, arguments, results, 0) == LUA_OK) return;
  fprintf(stderr, "%s\n", lua_tostring(state, -1));
  abort();
}

int LLVMFuzzerInitialize(void) {
  state = luaL_newstate();
  luaL_openlibs(state);
  laml_add_search_paths(state, "/proc/self/exe");
  lua_register(state, "check_mat", check_mat);
  lua_getglobal(state, "require");
  lua_pushliteral(state, "fuzz.harness");
  call(1, 1);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lua_getfield(state, HARNESS, "try");
  lua_pushlstring(state, (const char *)data, size);
  last_line = 0;
  lua_sethook(state, count_step, LUA_MASKLINE, 0);
  call(1, 0);
  lua_sethook(state, NULL, 0, 0);
  return 0;
}

/* Half the changes are libFuzzer's own; the harness makes the others, and mends all. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  bool blind = seed % 2;
  if (blind) size = LLVMFuzzerMutate(data, size, room);
  lua_getfield(state, HARNESS, blind ? "mend" : "mutate");
  lua_pushlstring(state, (const char *)data, size);
  lua_pushinteger(state, seed);
  call(2, 1);
  const char *changed = lua_tolstring(state, -1, &size);
  if (size > room) size = room;
  memcpy(data, changed, size);
  lua_pop(state, 1);
  return size;
}

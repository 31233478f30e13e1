/* lamina.core.interrupt: turns SIGINT into a Lua error that only `call` stops. */
#include "host/interrupt.h"

#include <errno.h>
#include <lauxlib.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

static lua_State *volatile running;      /* the coroutine at work; NULL outside `call` */
static volatile sig_atomic_t requested;  /* this call must end */
static volatile sig_atomic_t unanswered; /* no Lua code has run since the signal */
static lua_CFunction catchers[2];        /* pcall and xpcall */
static const char running_key = 0;       /* anchors `running` in the registry */

static bool is_catcher(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "f", frame);
  lua_CFunction function = lua_tocfunction(L, -1);
  lua_pop(L, 1);
  return function && (function == catchers[0] || function == catchers[1]);
}

/* Raises once, and again whenever a pcall returns. In between, __close handlers run in peace. */
static void raise_interruption(lua_State *L, lua_Debug *frame) {
  if (!requested) {
    lua_sethook(L, NULL, 0, 0);
    return;
  }
  if (frame->event == LUA_HOOKRET && !is_catcher(L, frame)) return;
  unanswered = false;
  lua_sethook(L, raise_interruption, LUA_MASKRET, 0);
  lua_pushliteral(L, "interrupted");
  lua_error(L);
}

/* Lua allows lua_sethook in a signal handler. */
static void stop_soon(lua_State *L) {
  lua_sethook(L, raise_interruption, LUA_MASKCOUNT | LUA_MASKRET, 1); /* NOLINT */
}

static void on_signal(int number) {
  lua_State *L = running;
  if (!L) return;
  if (unanswered) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  static const char notice[] = " Stopping. Until that is done, another Ctrl-C ends lamina.\n";
  int saved = errno;
  if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0) errno = saved;
  requested = unanswered = true;
  stop_soon(L);
}

/* Without SA_RESTART, so that a read from the terminal gives up. */
static int interrupt_catch(lua_State *L) {
  lua_getglobal(L, "pcall");
  lua_getglobal(L, "xpcall");
  catchers[0] = lua_tocfunction(L, -2);
  catchers[1] = lua_tocfunction(L, -1);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal}, NULL);
  return 0;
}

static int interrupt_call(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_pushvalue(L, 1);
  running = L;
  int status = lua_pcall(L, 0, 0, 2);
  running = NULL;
  requested = unanswered = false;
  if (lua_gethook(L) == raise_interruption) lua_sethook(L, NULL, 0, 0);
  return status == LUA_OK ? 0 : 1;
}

static int interrupt_follow(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  lua_settop(L, 1);
  if (!running) return 0;
  lua_State *next = lua_tothread(L, 1);
  running = next;
  lua_rawsetp(L, LUA_REGISTRYINDEX, &running_key);
  if (requested) stop_soon(next);
  return 0;
}

static int open_interrupt(lua_State *L) {
  static const luaL_Reg functions[] = {{"catch", interrupt_catch},
                                       {"call", interrupt_call},
                                       {"follow", interrupt_follow},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

void laml_offer_interrupt(lua_State *L) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, open_interrupt);
  lua_setfield(L, -2, "lamina.core.interrupt");
  lua_pop(L, 1);
}

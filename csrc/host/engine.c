/* An engine's life, and its runs. */
#include "host/engine.h"

#include <dlfcn.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host/paths.h"

enum { WATCHED_INSTRUCTIONS = 1000 };

static const size_t RESTRICTED_MEMORY = (size_t)1 << 30;
static const double RESTRICTED_SECONDS = 60;

/* Their addresses name entries of the registry. */
static const char engine_key = 0, pins_key = 0;

/* NULL once the engine is closed, which an attached state outlives. */
static lamina *engine_of(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &engine_key);
  lamina *engine = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return engine;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Lua and the core draw on one allowance, so each one's limit is what the other leaves. */
static void *allocate(void *argument, void *block, size_t old_size, size_t size) {
  lamina *engine = argument;
  size_t limit = engine->options.memory_limit;
  size_t others = engine->lua_bytes - (block ? old_size : 0);
  size_t native = engine->ctx ? engine->ctx->memory_used : 0;
  bool grows = size > (block ? old_size : 0);
  if (limit && grows && (size > limit || others + native > limit - size)) return NULL;
  void *moved = laml_heap_resize(&engine->heap, block, old_size, size);
  if (limit) laml_heap_trim(&engine->heap); /* spares would go uncounted */
  if (size && !moved) return NULL;
  engine->lua_bytes = others + size;
  if (limit && engine->ctx) engine->ctx->memory_limit = limit - engine->lua_bytes;
  return moved;
}

/* It also runs at every call, since a few instructions may start long native work, and since a
 * script that catches the error must meet it again. */
static void watch(lua_State *L, lua_Debug *event) {
  (void)event;
  lamina *engine = engine_of(L);
  if (!engine || !engine->running) return;
  if (engine->cancelled) engine->stopped = LAMINA_CANCELLED;
  else if (engine->options.time_limit > 0 && now() > engine->deadline)
    engine->stopped = LAMINA_OUT_OF_TIME;
  if (engine->stopped != LAMINA_OK) luaL_error(L, "the run was stopped");
}

static int report_progress(lua_State *L) {
  const lamina *engine = engine_of(L);
  if (engine && engine->options.progress)
    engine->options.progress(engine->options.user, luaL_checkstring(L, 1), luaL_checknumber(L, 2),
                             luaL_checknumber(L, 3));
  return 0;
}

static int report_line(lua_State *L) {
  const lamina *engine = engine_of(L);
  if (engine && engine->options.log)
    engine->options.log(engine->options.user, luaL_checkstring(L, 1));
  return 0;
}

lamina_status laml_engine_call(lamina *engine, lua_CFunction function, void *argument) {
  if (!engine->ready) return LAMINA_ERROR;
  lua_State *L = engine->L;
  int status = LUA_ERRMEM;
  engine->message[0] = '\0';
  if (lua_checkstack(L, 2)) {
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, argument);
    status = lua_pcall(L, 1, 0, 0);
    if (status == LUA_OK) return LAMINA_OK;
    const char *text =
        lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "the error is not a text";
    snprintf(engine->message, sizeof engine->message, "%s", text);
    lua_pop(L, 1);
  }
  bool memory = status == LUA_ERRMEM || strstr(engine->message, "not enough memory");
  return memory ? LAMINA_OUT_OF_MEMORY : LAMINA_ERROR;
}

static void clear_pins(lua_State *L) {
  lua_newtable(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &pins_key);
}

void laml_engine_pin(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &pins_key);
  lua_insert(L, -2);
  lua_pushboolean(L, true);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

static int set_up(lua_State *L) {
  lamina *engine = lua_touserdata(L, 1);
  const lamina_options *o = &engine->options;
  if (engine_of(L)) return luaL_error(L, "this state has an engine already");
  if (!engine->owns_state && (o->restricted || o->memory_limit))
    return luaL_error(L, "only a state from lamina_new can be restricted, or limited in memory");
  if (o->threads < 0 || o->threads > LAM_MAX_THREADS)
    return luaL_error(L, "threads must be in 0..%d, got %d", LAM_MAX_THREADS, o->threads);
  if (engine->owns_state) {
    luaL_openlibs(L);
    lua_gc(L, LUA_GCGEN, 0, 0);
  }
  Dl_info library;
  dladdr(&engine_key, &library);
  laml_add_search_paths(L, library.dli_fname);
  engine->ctx = laml_context(L);
  engine->ctx->forbids_files = o->restricted;
  if (o->threads) engine->ctx->threads = o->threads;
  clear_pins(L);
  lua_pushlightuserdata(L, engine);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &engine_key);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "lamina.embedded");
  lua_call(L, 1, 1);
  lua_pushcfunction(L, report_progress);
  lua_pushcfunction(L, report_line);
  lua_pushstring(L, o->restricted ? "restricted" : engine->owns_state ? "own" : "attached");
  lua_call(L, 3, 0);
  return 0;
}

static lamina *start(lua_State *L, const lamina_options *options) {
  lamina *engine = calloc(1, sizeof *engine);
  if (!engine) return NULL;
  lamina_options *o = &engine->options;
  if (options) *o = *options;
  if (o->restricted && !o->memory_limit) o->memory_limit = RESTRICTED_MEMORY;
  if (o->restricted && !(o->time_limit > 0)) o->time_limit = RESTRICTED_SECONDS;
  engine->owns_state = !L;
  engine->L = L ? L : lua_newstate(allocate, engine);
  if (!engine->L) return free(engine), NULL;
  engine->ready = true;
  engine->ready = laml_engine_call(engine, set_up, engine) == LAMINA_OK;
  return engine;
}

lamina *lamina_new(const lamina_options *options) { return start(NULL, options); }

lamina *lamina_attach(lua_State *L, const lamina_options *options) { return start(L, options); }

void lamina_close(lamina *engine) {
  if (!engine) return;
  lua_State *L = engine->L;
  engine->ctx = NULL;
  if (engine->owns_state) lua_close(L);
  else if (lua_checkstack(L, 2) && engine_of(L) == engine) {
    lua_pushnil(L); /* clearing an entry allocates nothing */
    lua_rawsetp(L, LUA_REGISTRYINDEX, &engine_key);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &pins_key);
  }
  laml_heap_trim(&engine->heap);
  free(engine);
}

lua_State *lamina_state(lamina *engine) { return engine->L; }

void lamina_cancel(lamina *engine) { engine->cancelled = true; }

const char *lamina_error(const lamina *engine) { return engine->message; }

typedef struct {
  const char *code, *name;
} script;

static int run(lua_State *L) {
  const script *s = lua_touserdata(L, 1);
  clear_pins(L);
  const char *name = lua_pushfstring(L, "=%s", s->name ? s->name : "script");
  if (luaL_loadbufferx(L, s->code, strlen(s->code), name, "t") != LUA_OK) return lua_error(L);
  lua_call(L, 0, 0);
  return 0;
}

lamina_status lamina_run(lamina *engine, const char *code, const char *name) {
  if (!engine->ready) return LAMINA_ERROR;
  if (engine->running) {
    snprintf(engine->message, sizeof engine->message, "a callback cannot start another run");
    return LAMINA_ERROR;
  }
  lua_State *L = engine->L;
  lua_Hook hook = lua_gethook(L);
  int mask = lua_gethookmask(L);
  int count = lua_gethookcount(L);
  engine->cancelled = false;
  engine->stopped = LAMINA_OK;
  engine->deadline = now() + engine->options.time_limit;
  engine->running = true;
  lua_sethook(L, watch, LUA_MASKCALL | LUA_MASKCOUNT, WATCHED_INSTRUCTIONS);
  lamina_status status = laml_engine_call(engine, run, &(script){code, name});
  lua_sethook(L, hook, mask, count);
  engine->running = false;
  if (engine->stopped == LAMINA_OK) return status;
  snprintf(engine->message, sizeof engine->message, "the run %s",
           engine->stopped == LAMINA_CANCELLED ? "was cancelled" : "took longer than its limit");
  return engine->stopped;
}

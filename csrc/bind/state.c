#include "bind/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"

typedef struct {
  lam_context ctx;
  size_t reported;  /* native bytes that the collector has been told of */
  size_t fresh;     /* bytes of arrays and native memory since the collector's last step */
  size_t step_due;  /* how many of those pay for the next step */
  size_t settled;   /* the least that has been held since its last whole collection */
  int64_t steps;    /* since then */
  double whole_due; /* the time from which another costs next to nothing */
  int callbacks;    /* how many bindings are waiting for a Lua function */
} state;

/* An object's userdata. A closed one may still hold its object, for a binding that is using it. */
typedef struct {
  void *object;
  bool closed;
} box;

static const char state_key = 0; /* its address names the state in the registry */

static int state_close(lua_State *L) {
  lam_context_release(&((state *)lua_touserdata(L, 1))->ctx);
  return 0;
}

static state *find_state(lua_State *L) {
  luaL_checkstack(L, 3, NULL);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
  state *found = lua_touserdata(L, -1);
  lua_pop(L, 1);
  if (found) return found;
  state *made = lua_newuserdatauv(L, sizeof *made, 0);
  *made = (state){0};
  lam_context_init(&made->ctx);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, state_close);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
  return made;
}

lam_context *laml_context(lua_State *L) { return &find_state(L)->ctx; }

static size_t bytes_held(lua_State *L, const state *s) {
  return (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 + s->ctx.memory_used;
}

double laml_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Near the limit, garbage must not take the room that the next object needs. */
static bool has_outgrown(lua_State *L, state *s, size_t wanted) {
  enum { WORTH_A_COLLECTION = 32 << 20 };
  size_t held = bytes_held(L, s);
  if (held < s->settled) s->settled = held;
  size_t used = s->ctx.memory_used;
  size_t room = s->ctx.memory_limit > used ? s->ctx.memory_limit - used : 0;
  size_t slack = s->settled / 4 + WORTH_A_COLLECTION;
  return held + wanted > s->settled + (slack < room / 2 ? slack : room / 2);
}

static void collect_whole(lua_State *L, state *s) {
  lua_gc(L, LUA_GCCOLLECT);
  s->settled = bytes_held(L, s);
  s->steps = 0;
}

/* Steps make a forgotten file old, and it is too small to bring on a whole collection by its size.
 * Only the second collection is timed: the first takes the longer, the more such files it closes,
 * and a wait in proportion to that would let ever more of them gather. */
static void collect_when_overdue(lua_State *L, state *s, double now) {
  enum { ENOUGH_STEPS = 128, WAIT_PER_COLLECTION = 100 };
  if (++s->steps < ENOUGH_STEPS || now < s->whole_due) return;
  collect_whole(L, s);
  double start = laml_clock();
  collect_whole(L, s);
  s->whole_due = start + (laml_clock() - start) * WAIT_PER_COLLECTION;
}

/* Lua alone lets garbage grow as large as all that is alive. A generational step frees the latest
 * temporaries while they are still in the cache, and a whole collection bounds the older ones.
 * A step takes microseconds, but far longer in incremental mode or beside a large table that keeps
 * changing, so the next one waits in proportion. */
static void pace_collector(lua_State *L, state *s, size_t taken, size_t wanted) {
  enum { WORTH_A_STEP = 128 << 10 };
  const double bytes_per_second_of_step = 2e10;
  s->fresh += taken + wanted;
  if (s->fresh < WORTH_A_STEP || lua_gc(L, LUA_GCISRUNNING) != 1) return;
  if (s->fresh < s->step_due && !has_outgrown(L, s, wanted)) return;
  s->fresh = 0;
  double start = laml_clock();
  lua_gc(L, LUA_GCSTEP, 0);
  double end = laml_clock();
  s->step_due = (size_t)((end - start) * bytes_per_second_of_step);
  if (has_outgrown(L, s, wanted)) collect_whole(L, s);
  else collect_when_overdue(L, s, end);
}

void laml_make_room(lua_State *L, double bytes) {
  state *s = find_state(L);
  if (lam_memory_check(&s->ctx, bytes) != LAM_OK) laml_raise(L, "%s", s->ctx.message);
  pace_collector(L, s, 0, (size_t)bytes);
}

void laml_check(lua_State *L, lam_status status) {
  state *s = find_state(L);
  if (status != LAM_OK) laml_raise(L, "%s", s->ctx.message);
  size_t before = s->reported;
  s->reported = s->ctx.memory_used;
  if (s->reported > before) pace_collector(L, s, s->reported - before, 0);
}

static const char *push_formatted(lua_State *L, const char *format, va_list arguments) {
  char text[2048];
  vsnprintf(text, sizeof text, format, arguments);
  return lua_pushstring(L, text);
}

const char *laml_push_format(lua_State *L, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = push_formatted(L, format, arguments);
  va_end(arguments);
  return text;
}

void laml_raise(lua_State *L, const char *format, ...) {
  luaL_checkstack(L, 2, NULL);
  luaL_where(L, 1);
  va_list arguments;
  va_start(arguments, format);
  push_formatted(L, format, arguments);
  va_end(arguments);
  lua_concat(L, 2);
  lua_error(L);
  __builtin_unreachable();
}

const char *laml_check_path(lua_State *L, int arg) {
  if (laml_context(L)->forbids_files)
    laml_raise(L, "files are not available to a restricted script");
  size_t length = 0;
  const char *path = luaL_checklstring(L, arg, &length);
  luaL_argcheck(L, strlen(path) == length, arg, "a file name cannot hold a zero byte");
  return path;
}

void laml_call(lua_State *L, int arguments, int results) {
  state *s = find_state(L);
  s->callbacks++;
  int status = lua_pcall(L, arguments, results, 0);
  s->callbacks--;
  if (status != LUA_OK) lua_error(L);
}

/* Inside a finaliser, lua_gc refuses every request with -1. */
bool laml_is_interrupting(lua_State *L) {
  return find_state(L)->callbacks > 0 || lua_gc(L, LUA_GCISRUNNING) < 0;
}

static int object_release(lua_State *L) {
  const laml_type *type = lua_touserdata(L, lua_upvalueindex(1));
  box *held = luaL_checkudata(L, 1, type->name);
  if (held->object) type->release(held->object);
  *held = (box){.closed = true}; /* __gc still runs after __close */
  lua_pushnil(L);
  lua_setiuservalue(L, 1, 1);
  return 0;
}

static int object_close(lua_State *L) {
  if (!laml_is_interrupting(L)) return object_release(L);
  const laml_type *type = lua_touserdata(L, lua_upvalueindex(1));
  ((box *)luaL_checkudata(L, 1, type->name))->closed = true;
  return 0;
}

static bool is_open(const box *held) { return held->object && !held->closed; }

static int object_tostring(lua_State *L) {
  const laml_type *type = lua_touserdata(L, lua_upvalueindex(1));
  const box *held = luaL_checkudata(L, 1, type->name);
  if (is_open(held)) type->describe(L, held->object);
  else lua_pushliteral(L, "closed");
  lua_pushfstring(L, "%s (%s)", type->name, lua_tostring(L, -1));
  return 1;
}

/* The metatable enters the registry only when whole, so running out of memory leaves no stump. */
static void push_metatable(lua_State *L, const laml_type *type) {
  static const luaL_Reg meta[] = {{"__gc", object_release},
                                  {"__close", object_close},
                                  {"__tostring", object_tostring},
                                  {NULL, NULL}};
  if (luaL_getmetatable(L, type->name) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushlightuserdata(L, (void *)type);
  luaL_setfuncs(L, meta, 1);
  lua_pushstring(L, type->name);
  lua_setfield(L, -2, "__name");
  lua_newtable(L);
  luaL_setfuncs(L, type->methods, 0);
  lua_getfield(L, -2, "__close");
  lua_setfield(L, -2, "close");
  lua_setfield(L, -2, "__index");
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, type->name);
}

void *laml_new_object(lua_State *L, const laml_type *type) {
  find_state(L); /* finalisers run in reverse order, so the context must exist first */
  luaL_checkstack(L, 5, NULL);
  box *held = lua_newuserdatauv(L, sizeof *held, 1);
  *held = (box){0};
  push_metatable(L, type);
  lua_setmetatable(L, -2);
  return &held->object;
}

void *laml_test_object(lua_State *L, int arg, const laml_type *type) {
  const box *held = luaL_testudata(L, arg, type->name);
  if (held && !is_open(held)) laml_raise(L, "attempt to use a closed %s", type->name);
  return held ? held->object : NULL;
}

void *laml_check_object(lua_State *L, int arg, const laml_type *type) {
  void *object = laml_test_object(L, arg, type);
  if (!object) luaL_typeerror(L, arg, type->name);
  return object;
}

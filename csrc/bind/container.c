#include "bind/container.h"

#include <string.h>

#include "bind/options.h"
#include "io/isolate.h"

typedef struct {
  const lam_container_format *format;
  const char *path;
  lam_slab slab;
} request;

void laml_push_variable(lua_State *L, const lam_array *stored) {
  lua_newtable(L);
  lua_createtable(L, stored->rank, 0);
  for (int axis = 0; axis < stored->rank; axis++) {
    lua_pushinteger(L, stored->shape[axis]);
    lua_rawseti(L, -2, axis + 1);
  }
  lua_setfield(L, -2, "shape");
  lua_pushstring(L, lam_dtype_names[stored->dtype]);
  lua_setfield(L, -2, "dtype");
}

static lam_array check_variable(lua_State *L, int arg) {
  lam_array stored = {.dtype =
                          (lam_dtype)laml_opt_choice(L, arg, "dtype", LAM_F64, lam_dtype_names)};
  int shape = laml_push_required(L, arg, "shape");
  size_t rank = lua_istable(L, shape) ? lua_rawlen(L, shape) : 0;
  if (rank < 1 || rank > LAM_MAX_RANK) laml_bad_option(L, "shape", "a list of sizes");
  for (; stored.rank < (int)rank; stored.rank++, lua_pop(L, 1)) {
    lua_rawgeti(L, shape, stored.rank + 1);
    stored.shape[stored.rank] = lua_tointeger(L, -1);
    if (stored.shape[stored.rank] < 1) laml_bad_option(L, "shape", "a list of sizes");
  }
  lua_pop(L, 1);
  return stored;
}

lam_slab laml_push_slab(lua_State *L, int arg, lam_array stored) {
  lua_Integer axis = luaL_checkinteger(L, arg);
  lua_Integer first = luaL_checkinteger(L, arg + 1), last = luaL_checkinteger(L, arg + 2);
  luaL_argcheck(L, axis >= 1 && axis <= stored.rank, arg, "no such axis");
  luaL_argcheck(L, first >= 1 && first <= last && last <= stored.shape[axis - 1], arg + 1,
                "the range is outside the array");
  stored.shape[axis - 1] = last - first + 1;
  return (lam_slab){.axis = (int)axis - 1,
                    .first = first - 1,
                    .array = *laml_new_array(L, stored.dtype, stored.rank, stored.shape)};
}

static void outcome_release(void *outcome) { lam_outcome_free(outcome); }

static void outcome_describe(lua_State *L, const void *outcome) {
  lua_pushfstring(L, "%I bytes", (lua_Integer)((const lam_outcome *)outcome)->mapped);
}

static const laml_type outcome_type = {"lamina.outcome", outcome_release, outcome_describe,
                                       (const luaL_Reg[]){{NULL, NULL}}};

/* The result lasts until the calling binding returns. */
static const void *run(lua_State *L, lam_isolated_task *task, const request *job, size_t bytes) {
  lam_outcome **outcome = laml_new_object(L, &outcome_type);
  lua_toclose(L, -1);
  laml_check(L, lam_isolate(laml_context(L), job->path, task, job, bytes, outcome));
  return (*outcome)->result;
}

static lam_status list_task(lam_context *ctx, const void *job, void *result) {
  const request *r = job;
  return r->format->list(ctx, r->path, result);
}

static int container_list(lua_State *L) {
  request job = {.format = lua_touserdata(L, lua_upvalueindex(1)), .path = laml_check_path(L, 1)};
  const lam_catalogue *catalogue = run(L, list_task, &job, sizeof *catalogue);
  lua_newtable(L);
  for (int64_t i = 0; i < catalogue->count; i++) {
    const lam_variable *variable = &catalogue->variables[i];
    laml_push_variable(L, &variable->array);
    lua_pushstring(L, variable->name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, *variable->unit ? variable->unit : NULL);
    lua_setfield(L, -2, "unit");
    lua_pushboolean(L, variable->text);
    lua_setfield(L, -2, "text");
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static lam_status read_task(lam_context *ctx, const void *job, void *result) {
  request r = *(const request *)job;
  r.slab.array.data = result;
  return r.format->read(ctx, r.path, &r.slab);
}

static int container_read(lua_State *L) {
  request job = {.format = lua_touserdata(L, lua_upvalueindex(1)), .path = laml_check_path(L, 1)};
  luaL_checktype(L, 2, LUA_TTABLE);
  job.slab = laml_push_slab(L, 3, check_variable(L, 2));
  int part = lua_gettop(L);
  job.slab.name = laml_opt_string(L, 2, "name", "");
  size_t bytes = (size_t)lam_array_count(&job.slab.array) * lam_dtype_size(job.slab.array.dtype);
  memcpy(job.slab.array.data, run(L, read_task, &job, bytes), bytes);
  lua_pushvalue(L, part);
  return 1;
}

int laml_open_container(lua_State *L, const lam_container_format *format) {
  static const luaL_Reg functions[] = {
      {"list", container_list}, {"read", container_read}, {NULL, NULL}};
  luaL_newlibtable(L, functions);
  lua_pushlightuserdata(L, (void *)format);
  luaL_setfuncs(L, functions, 1);
  return 1;
}

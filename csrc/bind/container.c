#include "bind/container.h"

#include "base/memory.h"
#include "bind/options.h"
#include "io/isolate.h"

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

lam_array laml_check_variable(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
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
  stored.dtype =
      (lam_dtype)luaL_checkoption(L, arg + 3, lam_dtype_names[stored.dtype], lam_dtype_names);
  stored.shape[axis - 1] = last - first + 1;
  return (lam_slab){.axis = (int)axis - 1,
                    .first = first - 1,
                    .array = *laml_new_array(L, stored.dtype, stored.rank, stored.shape)};
}

static void catalogue_describe(lua_State *L, const void *catalogue) {
  (void)catalogue;
  lua_pushliteral(L, "of a container");
}

static const laml_type catalogue_type = {"lamina.catalogue", lam_free, catalogue_describe,
                                         (const luaL_Reg[]){{NULL, NULL}}};

static lam_isolator *isolator_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

static void set_integer(lua_State *L, const char *key, int64_t value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

static void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, *text ? text : NULL);
  lua_setfield(L, -2, key);
}

static int container_list(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_catalogue **slot = laml_new_object(L, &catalogue_type);
  lua_toclose(L, -1);
  laml_check(L, lam_isolate_list(laml_context(L), isolator_of(L), path, slot));
  const lam_catalogue *catalogue = *slot;
  lua_newtable(L);
  for (int64_t i = 0; i < catalogue->count; i++) {
    const lam_variable *variable = &catalogue->variables[i];
    laml_push_variable(L, &variable->array);
    set_text(L, "name", variable->name);
    set_text(L, "unit", variable->unit);
    lua_pushboolean(L, variable->text);
    lua_setfield(L, -2, "text");
    if (*variable->extent.type) {
      lua_newtable(L);
      set_text(L, "type", variable->extent.type);
      set_integer(L, "start", variable->extent.start);
      set_integer(L, "stop", variable->extent.end);
      set_integer(L, "packed", variable->extent.packed);
      lua_setfield(L, -2, "extent");
    }
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int container_read(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  lam_slab slab = laml_push_slab(L, 3, laml_check_variable(L, 2));
  int part = lua_gettop(L);
  snprintf(slab.name, sizeof slab.name, "%s", laml_opt_string(L, 2, "name", ""));
  laml_check(L, lam_isolate_read(laml_context(L), isolator_of(L), path, &slab));
  lua_pushvalue(L, part);
  return 1;
}

static int container_open(lua_State *L) {
  const char *path = laml_check_path(L, 1);
  const lam_container_format *format = isolator_of(L)->format;
  lam_array stored = laml_check_variable(L, 2);
  int extent = laml_push_required(L, 2, "extent");
  if (!lua_istable(L, extent)) laml_bad_option(L, "extent", "a table");
  const char *type = laml_opt_string(L, extent, "type", "");
  int64_t start = laml_check_integer(L, extent, "start"),
          stop = laml_check_integer(L, extent, "stop");
  int64_t packed = laml_check_integer(L, extent, "packed");
  lam_context *ctx = laml_context(L);
  lam_npy **out = laml_new_object(L, &laml_npy_type);
  lam_npy_source source;
  lam_status status = packed && format->unpack ? format->unpack(ctx, path, packed, stop, &source)
                                               : lam_npy_source_of(ctx, path, &source);
  if (status == LAM_OK) status = lam_npy_adopt_items(ctx, source, path, start, type, &stored, out);
  laml_check(L, status);
  return 1;
}

static int stop_isolator(lua_State *L) {
  lam_isolate_stop(lua_touserdata(L, 1));
  return 0;
}

int laml_open_container(lua_State *L, const lam_container_format *format) {
  static const luaL_Reg functions[] = {
      {"list", container_list}, {"read", container_read}, {"open", container_open}, {NULL, NULL}};
  luaL_newlibtable(L, functions);
  *(lam_isolator *)lua_newuserdatauv(L, sizeof(lam_isolator), 0) = (lam_isolator){.format = format};
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, stop_isolator);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  luaL_setfuncs(L, functions, 1);
  return 1;
}

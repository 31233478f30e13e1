/* lamina.array: the metatable, and the methods that describe, copy and fill an array. */
#include "base/array_view.h"
#include "bind/array_parts.h"
#include "bind/options.h"

void laml_push_item(lua_State *L, lam_dtype dtype, double value) {
  if (lam_dtype_is_float(dtype)) lua_pushnumber(L, value);
  else lua_pushinteger(L, (lua_Integer)value);
}

lam_array *laml_push_copy(lua_State *L, const lam_array *array, lam_dtype dtype) {
  lam_array *copy = laml_new_array(L, dtype, array->rank, array->shape);
  lam_array_copy(laml_context(L), array, copy);
  return copy;
}

void laml_assign(lua_State *L, const lam_array *target, int arg) {
  double number = 0;
  lam_array source = {.data = &number, .dtype = target->dtype};
  if (lua_type(L, arg) == LUA_TNUMBER)
    lam_item_store(&number, source.dtype, 0, lua_tonumber(L, arg));
  else source = *laml_to_array(L, arg);
  lam_array common = *target;
  if (!lam_array_widen(&common, &source) || !lam_array_same_shape(&common, target))
    laml_raise(L, "cannot assign shape %s to shape %s", lam_array_shape_text(&source).text,
               lam_array_shape_text(target).text);
  if (lam_array_overlaps(&source, target)) source = *laml_push_copy(L, &source, source.dtype);
  source = lam_array_broadcast(&source, target);
  lam_array_copy(laml_context(L), &source, target);
}

static int array_assign(lua_State *L) {
  laml_assign(L, laml_check_array(L, 1), 2);
  lua_settop(L, 1);
  return 1;
}

static int array_fill(lua_State *L) {
  luaL_checktype(L, 2, LUA_TNUMBER);
  return array_assign(L);
}

static int array_shape(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  lua_createtable(L, array->rank, 0);
  for (int axis = 0; axis < array->rank; axis++) {
    lua_pushinteger(L, array->shape[axis]);
    lua_rawseti(L, -2, axis + 1);
  }
  return 1;
}

static int array_size(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  if (lua_isnoneornil(L, 2)) lua_pushinteger(L, lam_array_count(array));
  else lua_pushinteger(L, array->shape[laml_check_axis(L, array, luaL_checkinteger(L, 2))]);
  return 1;
}

static int array_length(lua_State *L) {
  lua_pushinteger(L, laml_check_array(L, 1)->shape[0]);
  return 1;
}

static int array_rank(lua_State *L) {
  lua_pushinteger(L, laml_check_array(L, 1)->rank);
  return 1;
}

static int array_dtype(lua_State *L) {
  lua_pushstring(L, lam_dtype_names[laml_check_array(L, 1)->dtype]);
  return 1;
}

static int array_copy(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  laml_push_copy(L, array, array->dtype);
  return 1;
}

static int array_astype(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int dtype = laml_find_name(L, "dtype", luaL_checkstring(L, 2), lam_dtype_names);
  laml_push_copy(L, array, (lam_dtype)dtype);
  return 1;
}

static void push_table(lua_State *L, const lam_array *array, int axis, int64_t offset) {
  if (axis == array->rank) {
    laml_push_item(L, array->dtype, lam_item_load(array->data, array->dtype, offset));
    return;
  }
  lua_createtable(L, (int)lam_min(array->shape[axis], INT32_MAX), 0);
  for (int64_t i = 0; i < array->shape[axis]; i++) {
    push_table(L, array, axis + 1, offset + i * array->stride[axis]);
    lua_rawseti(L, -2, i + 1);
  }
}

static int array_totable(lua_State *L) {
  enum { ENTRY_BYTES = 16, TABLE_BYTES = 56 }; /* as Lua 5.4 lays them out */
  const lam_array *array = laml_check_array(L, 1);
  double tables = 1;
  double bytes = 0;
  for (int axis = 0; axis < array->rank; tables *= (double)array->shape[axis++])
    bytes += tables * (TABLE_BYTES + ENTRY_BYTES * (double)array->shape[axis]);
  laml_make_room(L, bytes);
  push_table(L, array, 0, 0);
  return 1;
}

static int array_bytes(lua_State *L) {
  const lam_array *array = laml_to_contiguous(L, 1, laml_check_array(L, 1)->dtype);
  lua_pushlstring(L, array->data, (size_t)lam_array_count(array) * lam_dtype_size(array->dtype));
  return 1;
}

/* The metatable enters the registry only when whole, so running out of memory leaves no stump. */
void laml_push_array_metatable(lua_State *L) {
  static const luaL_Reg meta[] = {{"__newindex", laml_array_newindex},
                                  {"__tostring", laml_array_tostring},
                                  {"__len", array_length},
                                  {"__close", laml_array_close},
                                  {NULL, NULL}};
  static const luaL_Reg methods[] = {{"shape", array_shape},
                                     {"size", array_size},
                                     {"rank", array_rank},
                                     {"dtype", array_dtype},
                                     {"copy", array_copy},
                                     {"astype", array_astype},
                                     {"assign", array_assign},
                                     {"fill", array_fill},
                                     {"totable", array_totable},
                                     {"save", laml_array_save},
                                     {"bytes", array_bytes},
                                     {"close", laml_array_close},
                                     {NULL, NULL}};
  if (luaL_getmetatable(L, LAML_ARRAY) != LUA_TNIL) return;
  lua_pop(L, 1);
  luaL_newlib(L, meta);
  lua_pushliteral(L, LAML_ARRAY);
  lua_setfield(L, -2, "__name");
  luaL_newlib(L, methods);
  luaL_setfuncs(L, laml_array_view_methods, 0);
  luaL_setfuncs(L, laml_array_take_methods, 0);
  laml_add_array_reductions(L);
  laml_add_array_math(L);
  lua_pushcclosure(L, laml_array_index, 1);
  lua_setfield(L, -2, "__index");
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, LAML_ARRAY);
}

int luaopen_lamina_array(lua_State *L) {
  lua_newtable(L);
  luaL_setfuncs(L, laml_array_constructors, 0);
  return 1;
}

/* How arrays live in Lua. An array is a small userdata whose user value is its storage; views share
 * that storage, and closing one of them leaves the others whole. A short array is its own storage.
 */
#include "base/memory.h"
#include "bind/array_parts.h"

typedef struct {
  lam_array array;
  bool closed;
} box;

enum { SHORT_BYTES = 1 << 14 };

/* Its address names the arrays' metatable in the registry, which is quicker than a string. */
static const char metatable_key = 0;

static void push_metatable(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key) != LUA_TNIL) return;
  lua_pop(L, 1);
  laml_push_array_metatable(L);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_key);
}

/* Pushes an array with `room` bytes after its box. */
static box *push_box(lua_State *L, const lam_array *view, size_t room) {
  box *held = lua_newuserdatauv(L, sizeof *held + room, room ? 0 : 1);
  held->array = *view;
  held->closed = false;
  push_metatable(L);
  lua_setmetatable(L, -2);
  return held;
}

/* Replaces the storage on top of the stack by an array over it. */
static lam_array *wrap_storage(lua_State *L, const lam_array *view) {
  box *held = push_box(L, view, 0);
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
  return &held->array;
}

static void *aligned(void *start) { return (char *)start + -(uintptr_t)start % LAM_ALIGNMENT; }

lam_array *laml_new_array(lua_State *L, lam_dtype dtype, int rank, const int64_t shape[]) {
  luaL_checkstack(L, 8, NULL);
  if (rank < 1 || rank > LAM_MAX_RANK)
    laml_raise(L, "an array has 1 to %d axes, got %d", LAM_MAX_RANK, rank);
  double span = (double)lam_dtype_size(dtype); /* an empty axis must not hide huge strides */
  for (int axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) laml_raise(L, "a size cannot be negative, got %" PRId64, shape[axis]);
    span *= (double)lam_max(shape[axis], 1);
  }
  laml_make_room(L, span);
  lam_array array = lam_array_over(NULL, dtype, rank, shape);
  size_t bytes = (size_t)lam_array_count(&array) * lam_dtype_size(dtype);
  if (bytes <= SHORT_BYTES) {
    box *held = push_box(L, &array, bytes + LAM_ALIGNMENT);
    held->array.data = aligned(held + 1);
    return &held->array;
  }
  void *storage = lua_newuserdatauv(L, bytes + LAM_ALIGNMENT, 0);
  lam_memory_advise(storage, bytes);
  array.data = aligned(storage);
  return wrap_storage(L, &array);
}

static int end_loan(lua_State *L) {
  const laml_loan *loan = lua_touserdata(L, 1);
  if (loan->release) loan->release(loan->data);
  return 0;
}

laml_loan *laml_push_borrowed(lua_State *L, lam_array view) {
  luaL_checkstack(L, 8, NULL);
  laml_loan *loan = lua_newuserdatauv(L, sizeof *loan, 0);
  *loan = (laml_loan){0};
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, end_loan);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  wrap_storage(L, &view);
  return loan;
}

void laml_push_storage(lua_State *L, int arg) {
  arg = lua_absindex(L, arg);
  if (lua_getiuservalue(L, arg, 1) == LUA_TNONE) lua_copy(L, arg, -1);
}

lam_array *laml_push_view(lua_State *L, int parent, lam_array view) {
  laml_push_storage(L, parent);
  return wrap_storage(L, &view);
}

int laml_array_close(lua_State *L) {
  ((box *)luaL_checkudata(L, 1, LAML_ARRAY))->closed = true;
  if (laml_is_interrupting(L)) return 0;
  lua_pushnil(L);
  lua_setiuservalue(L, 1, 1);
  return 0;
}

bool laml_array_is_closed(lua_State *L, int arg) {
  return ((const box *)luaL_checkudata(L, arg, LAML_ARRAY))->closed;
}

lam_array *laml_test_array(lua_State *L, int arg) {
  box *held = lua_touserdata(L, arg);
  if (!held || !lua_getmetatable(L, arg)) return NULL;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
  bool is_array = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  if (is_array && held->closed) laml_raise(L, "attempt to use a closed " LAML_ARRAY);
  return is_array ? &held->array : NULL;
}

lam_array *laml_check_array(lua_State *L, int arg) {
  lam_array *array = laml_test_array(L, arg);
  if (!array) luaL_typeerror(L, arg, LAML_ARRAY);
  return array;
}

/* Follows the first entries down. Returns the rank. */
static int table_shape(lua_State *L, int arg, int64_t shape[]) {
  int rank = 0;
  for (lua_pushvalue(L, arg); lua_istable(L, -1); lua_remove(L, -2)) {
    if (rank == LAM_MAX_RANK) laml_raise(L, "tables are nested deeper than %d", LAM_MAX_RANK);
    shape[rank++] = (int64_t)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, 1);
  }
  lua_pop(L, 1);
  return rank;
}

/* Pops the value on top of the stack into the part of `array` that starts at `out`. */
static void read_table(lua_State *L, const lam_array *array, int axis, double *out) {
  if (axis == array->rank) {
    if (lua_type(L, -1) != LUA_TNUMBER)
      laml_raise(L, "an array holds numbers, got a %s", luaL_typename(L, -1));
    *out = lua_tonumber(L, -1);
  } else {
    if (!lua_istable(L, -1) || (int64_t)lua_rawlen(L, -1) != array->shape[axis])
      laml_raise(L, "ragged table: every row at depth %d must have %" PRId64 " entries", axis + 1,
                 array->shape[axis]);
    for (int64_t i = 0; i < array->shape[axis]; i++) {
      lua_rawgeti(L, -1, i + 1);
      read_table(L, array, axis + 1, out + i * array->stride[axis]);
    }
  }
  lua_pop(L, 1);
}

const lam_array *laml_to_array(lua_State *L, int arg) {
  if (!lua_istable(L, arg)) return laml_check_array(L, arg);
  arg = lua_absindex(L, arg);
  luaL_checkstack(L, LAM_MAX_RANK + 4, NULL);
  int64_t shape[LAM_MAX_RANK] = {0};
  int rank = table_shape(L, arg, shape);
  const lam_array *array = laml_new_array(L, LAM_F64, rank, shape);
  lua_pushvalue(L, arg);
  read_table(L, array, 0, array->data);
  lua_replace(L, arg);
  return array;
}

const lam_array *laml_to_contiguous(lua_State *L, int arg, lam_dtype dtype) {
  arg = lua_absindex(L, arg);
  const lam_array *array = laml_to_array(L, arg);
  if (array->dtype == dtype && lam_array_is_contiguous(array)) return array;
  const lam_array *copy = laml_push_copy(L, array, dtype);
  lua_replace(L, arg);
  return copy;
}

const void *laml_check_items(lua_State *L, int arg, const char *name, lam_dtype dtype, int rank,
                             const int64_t shape[]) {
  if (!lua_istable(L, arg) && !laml_test_array(L, arg))
    laml_raise(L, "%s must be an array, got %s", name, luaL_typename(L, arg));
  const lam_array *given = laml_to_contiguous(L, arg, dtype);
  lam_array wanted = lam_array_over(NULL, dtype, rank, shape);
  if (!lam_array_same_shape(given, &wanted))
    laml_raise(L, "%s must have the shape %s, got %s", name, lam_array_shape_text(&wanted).text,
               lam_array_shape_text(given).text);
  return given->data;
}

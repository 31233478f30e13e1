/* Numbers, texts and arrays between a host and its scripts. Globals are read and written raw, so
 * that no script's code runs outside a run. */
#include <string.h>

#include "bind/array.h"
#include "host/engine.h"

_Static_assert((int)LAMINA_U8 == (int)LAM_U8 && sizeof(lamina_array) == sizeof(lam_array),
               "the public array mirrors the core's");

typedef struct {
  const char *name;
  double number;
  const char *text;
  lamina_array array;
  void (*release)(void *data);
} parcel;

/* Pops the value into the global. */
static int set_global(lua_State *L, const char *name) {
  lua_pushglobaltable(L);
  lua_pushstring(L, name);
  lua_rotate(L, -3, -1);
  lua_rawset(L, -3);
  return 0;
}

static void push_global(lua_State *L, const char *name, int type, const char *wanted) {
  lua_pushglobaltable(L);
  lua_pushstring(L, name);
  if (lua_rawget(L, -2) != type || (type == LUA_TUSERDATA && !laml_test_array(L, -1)))
    laml_raise(L, "the global '%s' must be %s, got %s", name, wanted, luaL_typename(L, -1));
}

static int set_value(lua_State *L) {
  const parcel *p = lua_touserdata(L, 1);
  lua_Integer whole = 0;
  if (p->text) lua_pushstring(L, p->text);
  else if (lua_numbertointeger(p->number, &whole) && (double)whole == p->number)
    lua_pushinteger(L, whole);
  else lua_pushnumber(L, p->number);
  return set_global(L, p->name);
}

lamina_status lamina_set_number(lamina *engine, const char *name, double value) {
  return laml_engine_call(engine, set_value, &(parcel){.name = name, .number = value});
}

lamina_status lamina_set_string(lamina *engine, const char *name, const char *value) {
  return laml_engine_call(engine, set_value, &(parcel){.name = name, .text = value ? value : ""});
}

static int get_number(lua_State *L) {
  parcel *p = lua_touserdata(L, 1);
  push_global(L, p->name, LUA_TNUMBER, "a number");
  p->number = lua_tonumber(L, -1);
  return 0;
}

lamina_status lamina_get_number(lamina *engine, const char *name, double *value) {
  parcel p = {.name = name};
  lamina_status status = laml_engine_call(engine, get_number, &p);
  *value = p.number;
  return status;
}

static int get_string(lua_State *L) {
  parcel *p = lua_touserdata(L, 1);
  push_global(L, p->name, LUA_TSTRING, "a string");
  const char *text = lua_tostring(L, -1);
  laml_engine_pin(L);
  p->text = text;
  return 0;
}

lamina_status lamina_get_string(lamina *engine, const char *name, const char **value) {
  parcel p = {.name = name, .text = ""};
  lamina_status status = laml_engine_call(engine, get_string, &p);
  *value = p.text;
  return status;
}

static lam_array checked(lua_State *L, const lamina_array *given) {
  if (given->rank < 1 || given->rank > LAM_MAX_RANK || (unsigned)given->type > LAMINA_U8)
    laml_raise(L, "an array needs a rank in 1..%d and a lamina_type", LAM_MAX_RANK);
  if (!given->data || (uintptr_t)given->data % lam_dtype_size((lam_dtype)given->type))
    laml_raise(L, "an array needs memory that is aligned for its type");
  bool strided = false;
  for (int axis = 0; axis < given->rank; axis++) {
    if (given->shape[axis] < 0) laml_raise(L, "a size cannot be negative");
    strided |= given->stride[axis] != 0;
  }
  lam_array array = lam_array_over(given->data, (lam_dtype)given->type, given->rank, given->shape);
  if (strided) memcpy(array.stride, given->stride, sizeof array.stride);
  return array;
}

static int lend(lua_State *L) {
  const parcel *p = lua_touserdata(L, 1);
  laml_loan *loan = laml_push_borrowed(L, checked(L, &p->array));
  set_global(L, p->name);
  *loan = (laml_loan){p->release, p->array.data}; /* only now that nothing can fail */
  return 0;
}

lamina_status lamina_lend(lamina *engine, const char *name, const lamina_array *array,
                          void (*release)(void *data)) {
  return laml_engine_call(engine, lend,
                          &(parcel){.name = name, .array = *array, .release = release});
}

static int borrow(lua_State *L) {
  parcel *p = lua_touserdata(L, 1);
  push_global(L, p->name, LUA_TUSERDATA, "an array");
  const lam_array *array = laml_check_array(L, -1);
  laml_push_storage(L, -1);
  laml_engine_pin(L);
  memcpy(&p->array, array, sizeof p->array);
  return 0;
}

lamina_status lamina_borrow(lamina *engine, const char *name, lamina_array *array) {
  parcel p = {.name = name};
  lamina_status status = laml_engine_call(engine, borrow, &p);
  *array = p.array;
  return status;
}

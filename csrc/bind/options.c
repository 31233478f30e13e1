#include "bind/options.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

/* Levenshtein's distance, blind to letter case. */
static int64_t edit_distance(const char *a, const char *b) {
  int64_t row[LONGEST_NAME + 1];
  int64_t length = (int64_t)strnlen(b, LONGEST_NAME);
  for (int64_t j = 0; j <= length; j++) row[j] = j;
  for (int64_t i = 0; a[i] && i < LONGEST_NAME; i++) {
    int64_t diagonal = row[0]++;
    for (int64_t j = 1; j <= length; j++) {
      bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
      int64_t best = lam_min(diagonal + differ, lam_min(row[j], row[j - 1]) + 1);
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[length];
}

int laml_find_name(lua_State *L, const char *what, const char *name, const char *const known[]) {
  for (int i = 0; known[i]; i++)
    if (strcmp(name, known[i]) == 0) return i;
  if (!known[0]) laml_raise(L, "unknown %s '%.100s'; there are none", what, name);
  const char *nearest = known[0];
  for (int i = 1; known[i]; i++)
    if (edit_distance(name, known[i]) < edit_distance(name, nearest)) nearest = known[i];
  luaL_Buffer all;
  luaL_buffinit(L, &all);
  for (int i = 0; known[i]; i++) {
    luaL_addstring(&all, i ? ", " : "");
    luaL_addstring(&all, known[i]);
  }
  luaL_pushresult(&all);
  laml_raise(L, "unknown %s '%.100s'; did you mean '%s'? (known: %s)", what, name, nearest,
             lua_tostring(L, -1));
}

void laml_check_keys(lua_State *L, int arg, const char *const known[]) {
  if (lua_isnoneornil(L, arg)) {
    if (lua_gettop(L) < arg) lua_settop(L, arg);
    lua_newtable(L);
    lua_replace(L, arg);
  }
  luaL_checktype(L, arg, LUA_TTABLE);
  for (lua_pushnil(L); lua_next(L, arg); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      laml_raise(L, "every option needs a name, as in { %s = ... }", known[0] ? known[0] : "name");
    laml_find_name(L, "option", lua_tostring(L, -2), known);
  }
}

int laml_push_option(lua_State *L, int arg, const char *key) {
  arg = lua_absindex(L, arg);
  lua_pushstring(L, key);
  return lua_rawget(L, arg);
}

int laml_push_required(lua_State *L, int arg, const char *key) {
  if (laml_push_option(L, arg, key) == LUA_TNIL) laml_raise(L, "option '%s' is required", key);
  return lua_gettop(L);
}

bool laml_has_option(lua_State *L, int arg, const char *key) {
  bool present = laml_push_option(L, arg, key) != LUA_TNIL;
  lua_pop(L, 1);
  return present;
}

void laml_bad_option(lua_State *L, const char *key, const char *expected) {
  const char *got = luaL_typename(L, -1);
  if (lua_type(L, -1) == LUA_TNUMBER)
    got = isnan(lua_tonumber(L, -1)) ? "NaN" : lua_tostring(L, -1);
  laml_raise(L, "option '%s' must be %s, got %s", key, expected, got);
}

static bool top_is_finite(lua_State *L) {
  return lua_type(L, -1) == LUA_TNUMBER && isfinite(lua_tonumber(L, -1));
}

double laml_check_number(lua_State *L, int arg, const char *key) {
  laml_push_required(L, arg, key);
  if (!top_is_finite(L)) laml_bad_option(L, key, "a finite number");
  double value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

double laml_opt_number(lua_State *L, int arg, const char *key, double fallback) {
  return laml_has_option(L, arg, key) ? laml_check_number(L, arg, key) : fallback;
}

int64_t laml_check_integer(lua_State *L, int arg, const char *key) {
  laml_push_required(L, arg, key);
  int whole = 0;
  int64_t value = lua_tointegerx(L, -1, &whole);
  if (!whole || lua_type(L, -1) != LUA_TNUMBER) laml_bad_option(L, key, "an integer");
  lua_pop(L, 1);
  return value;
}

int64_t laml_opt_integer(lua_State *L, int arg, const char *key, int64_t fallback) {
  return laml_has_option(L, arg, key) ? laml_check_integer(L, arg, key) : fallback;
}

bool laml_opt_boolean(lua_State *L, int arg, const char *key, bool fallback) {
  int type = laml_push_option(L, arg, key);
  if (type != LUA_TNIL && type != LUA_TBOOLEAN) laml_bad_option(L, key, "true or false");
  bool value = type == LUA_TNIL ? fallback : lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

const char *laml_opt_string(lua_State *L, int arg, const char *key, const char *fallback) {
  int type = laml_push_option(L, arg, key);
  if (type != LUA_TNIL && type != LUA_TSTRING) laml_bad_option(L, key, "a string");
  const char *value = type == LUA_TNIL ? fallback : lua_tostring(L, -1);
  lua_pop(L, 1);
  return value;
}

int laml_opt_choice(lua_State *L, int arg, const char *key, int fallback,
                    const char *const choices[]) {
  const char *name = laml_opt_string(L, arg, key, NULL);
  return name ? laml_find_name(L, key, name, choices) : fallback;
}

bool laml_opt_numbers(lua_State *L, int arg, const char *key, int count, double out[]) {
  int type = laml_push_option(L, arg, key);
  bool valid = type == LUA_TTABLE && lua_rawlen(L, -1) == (lua_Unsigned)count;
  for (int i = 0; valid && i < count; i++) {
    lua_rawgeti(L, -1, i + 1);
    valid = top_is_finite(L);
    out[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  if (!valid && type != LUA_TNIL)
    laml_raise(L, "option '%s' must be a list of %d finite numbers", key, count);
  lua_pop(L, 1);
  return valid;
}

uint32_t laml_check_sample(lua_State *L, int64_t sample) {
  if (sample < 1 || sample - 1 > UINT32_MAX)
    laml_raise(L, "option 'sample' must be in 1..2^32, got %" PRId64, sample);
  return (uint32_t)(sample - 1);
}

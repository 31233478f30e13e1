/* lamina.core.flir: the counts of a frame as temperatures. */
#include "io/flir.h"
#include "bind/array.h"
#include "bind/options.h"

static float *check_floats(lua_State *L, int arg, int64_t count) {
  const lam_array *array = laml_check_array(L, arg);
  if (array->dtype != LAM_F32 || !lam_array_is_contiguous(array) || lam_array_count(array) != count)
    luaL_argerror(L, arg, laml_push_format(L, "expected %" PRId64 " contiguous f32 items", count));
  return array->data;
}

/* A string, or { file =, at = } with a count for each item of the array at index 1. */
static lam_flir_counts check_counts(lua_State *L, int64_t *pixels) {
  lam_flir_counts counts = {.big_endian = lua_toboolean(L, 3)};
  if (!lua_istable(L, 2)) {
    counts.bytes = luaL_checkstring(L, 2);
    *pixels = (int64_t)(lua_rawlen(L, 2) / 2);
    return counts;
  }
  *pixels = lam_array_count(laml_check_array(L, 1));
  counts.offset = lam_min(laml_check_integer(L, 2, "at"), INT64_MAX / 2);
  const luaL_Stream *stream = luaL_testudata(L, laml_push_required(L, 2, "file"), LUA_FILEHANDLE);
  if (!stream || !stream->closef) laml_bad_option(L, "file", "an open file");
  counts.descriptor = fileno(stream->f);
  return counts;
}

static int flir_convert(lua_State *L) {
  lua_settop(L, 6);
  int64_t pixels = 0;
  lam_flir_counts counts = check_counts(L, &pixels);
  float *out = check_floats(L, 1, pixels);
  lam_flir_scale scale = {.kelvin = check_floats(L, 4, LAM_FLIR_COUNTS),
                          .low = (float)luaL_checknumber(L, 5),
                          .high = (float)luaL_checknumber(L, 6)};
  lam_flir_tally tally;
  laml_check(L, lam_flir_convert(laml_context(L), &scale, counts, pixels, out, &tally));
  lua_pushinteger(L, tally.undefined);
  lua_pushinteger(L, tally.outside);
  return 2;
}

int luaopen_lamina_core_flir(lua_State *L) {
  static const luaL_Reg functions[] = {{"convert", flir_convert}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

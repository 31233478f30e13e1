/* lamina.core.flir: the counts of a frame as temperatures. */
#include "io/flir.h"
#include "bind/array.h"

static float *check_floats(lua_State *L, int arg, int64_t count) {
  const lam_array *array = laml_check_array(L, arg);
  if (array->dtype != LAM_F32 || !lam_array_is_contiguous(array) || lam_array_count(array) != count)
    luaL_argerror(L, arg, laml_push_format(L, "expected %" PRId64 " contiguous f32 items", count));
  return array->data;
}

static int flir_convert(lua_State *L) {
  size_t length = 0;
  const char *counts = luaL_checklstring(L, 2, &length);
  int64_t pixels = (int64_t)(length / 2);
  float *out = check_floats(L, 1, pixels);
  lam_flir_scale scale = {.kelvin = check_floats(L, 4, LAM_FLIR_COUNTS),
                          .low = (float)luaL_checknumber(L, 5),
                          .high = (float)luaL_checknumber(L, 6)};
  lam_flir_tally tally =
      lam_flir_convert(laml_context(L), &scale, counts, lua_toboolean(L, 3), pixels, out);
  lua_pushinteger(L, tally.undefined);
  lua_pushinteger(L, tally.outside);
  return 2;
}

int luaopen_lamina_core_flir(lua_State *L) {
  static const luaL_Reg functions[] = {{"convert", flir_convert}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

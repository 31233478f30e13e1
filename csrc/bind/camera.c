/* lamina.core.camera: the loops behind the virtual camera and the advice on a speckle pattern. */
#include "base/array_view.h"
#include "bind/array.h"
#include "bind/options.h"
#include "dic/speckle.h"
#include "dic/texture.h"

static const lam_array *check_picture(lua_State *L, int arg) {
  const lam_array *picture = laml_to_array(L, arg);
  if (picture->rank != 2 || lam_array_count(picture) == 0)
    laml_raise(L, "expected a picture [row, col], got the shape %s",
               lam_array_shape_text(picture).text);
  return picture;
}

/* speckle(rows, columns, size, coverage, seed) */
static int camera_speckle(lua_State *L) {
  lam_speckle speckle = {luaL_checkinteger(L, 1), luaL_checkinteger(L, 2), luaL_checknumber(L, 3),
                         luaL_checknumber(L, 4), (uint64_t)luaL_checkinteger(L, 5)};
  float *out = laml_new_array(L, LAM_F32, 2, LAML_SHAPE(speckle.rows, speckle.columns))->data;
  laml_check(L, lam_speckle_paint(laml_context(L), &speckle, out));
  return 1;
}

/* texture(picture, mask or nil, spacing) */
static int camera_texture(lua_State *L) {
  lam_texture texture = {check_picture(L, 1), lua_isnoneornil(L, 2) ? NULL : check_picture(L, 2),
                         luaL_checkinteger(L, 3)};
  const int64_t *shape = texture.image->shape;
  luaL_argcheck(L, !texture.mask || lam_array_same_shape(texture.image, texture.mask), 2,
                "the mask must have the picture's shape");
  luaL_argcheck(L, texture.spacing >= 1 && texture.spacing <= lam_min(shape[0], shape[1]), 3,
                "the spacing must be from 1 to the shorter side");
  lam_array *measures =
      laml_new_array(L, LAM_F64, 2, LAML_SHAPE(LAM_TILE_MEASURES, lam_texture_tiles(&texture)));
  int parent = lua_gettop(L);
  lam_texture_measure(laml_context(L), &texture, measures->data);
  lua_createtable(L, 0, LAM_TILE_MEASURES);
  for (int i = 0; i < LAM_TILE_MEASURES; i++) {
    laml_push_view(L, parent, lam_array_pick(measures, 0, i));
    lua_setfield(L, -2, lam_tile_measure_names[i]);
  }
  return 1;
}

int luaopen_lamina_core_camera(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"speckle", camera_speckle}, {"texture", camera_texture}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

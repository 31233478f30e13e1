/* lamina.core.camera: the loops behind the virtual camera and the advice on a speckle pattern. */
#include "base/array_view.h"
#include "bind/array.h"
#include "bind/mesh.h"
#include "bind/options.h"
#include "dic/motion.h"
#include "dic/speckle.h"
#include "dic/texture.h"
#include "dic/warp.h"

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

/* A component of displacement, repeated to the picture's shape. */
static lam_array check_component(lua_State *L, int arg, lam_dtype dtype, const lam_array *picture,
                                 const char *name) {
  const lam_array *given = laml_to_contiguous(L, arg, dtype);
  lam_array common = *picture;
  if (!lam_array_widen(&common, given) || !lam_array_same_shape(&common, picture))
    laml_raise(L, "%s must broadcast to the picture's shape, %s, got %s", name,
               lam_array_shape_text(picture).text, lam_array_shape_text(given).text);
  return lam_array_broadcast(given, picture);
}

/* Pushes u and v. */
static lam_motion push_motion(lua_State *L, const int64_t shape[2]) {
  lam_motion motion = {.rows = shape[0], .columns = shape[1]};
  motion.u = laml_new_array(L, LAM_F32, 2, shape)->data;
  motion.v = laml_new_array(L, LAM_F32, 2, shape)->data;
  return motion;
}

/* invert(picture, u, v) */
static int camera_invert(lua_State *L) {
  const lam_array *picture = check_picture(L, 1);
  if (lam_min(picture->shape[0], picture->shape[1]) < 4)
    laml_raise(L, "the picture must be at least 4 x 4, got %s", lam_array_shape_text(picture).text);
  lam_array u = check_component(L, 2, LAM_F64, picture, "u");
  lam_array v = check_component(L, 3, LAM_F64, picture, "v");
  lam_motion motion = push_motion(L, picture->shape);
  lam_motion_invert(laml_context(L), &u, &v, &motion);
  return 2;
}

static const void *check_nodal(lua_State *L, const char *key, const lam_mesh *mesh) {
  const lam_array *values = laml_to_contiguous(L, laml_push_required(L, 1, key), LAM_F64);
  if (values->rank != 2 || values->shape[0] != mesh->nodes || values->shape[1] != 2)
    laml_raise(L, "%s must be %d x 2 like the mesh's nodes, got %s", key, mesh->nodes,
               lam_array_shape_text(values).text);
  return values->data;
}

static int camera_project(lua_State *L) {
  laml_check_keys(L, 1, LAML_NAMES("mesh", "position", "displacement", "reach", "width", "height"));
  lam_mesh_view view = {.mesh = laml_check_mesh_option(L, 1),
                        .reach = laml_check_number(L, 1, "reach")};
  if (view.mesh->most_nodes != 4 || view.mesh->start[view.mesh->elements] < 4 * view.mesh->elements)
    laml_raise(L, "the camera needs a mesh of four-node elements");
  view.position = check_nodal(L, "position", view.mesh);
  view.displacement = check_nodal(L, "displacement", view.mesh);
  lam_motion motion = push_motion(
      L, LAML_SHAPE(laml_check_integer(L, 1, "height"), laml_check_integer(L, 1, "width")));
  lam_motion_of_mesh(laml_context(L), &view, &motion);
  return 2;
}

/* warp(picture, u, v, background or nil) */
static int camera_warp(lua_State *L) {
  const lam_array *picture = check_picture(L, 1);
  lam_array u = check_component(L, 2, LAM_F32, picture, "u");
  lam_array v = check_component(L, 3, LAM_F32, picture, "v");
  lam_warping warp = {&u, &v, (float)luaL_optnumber(L, 4, 0), lua_isnoneornil(L, 4)};
  float *out = laml_new_array(L, LAM_F32, 2, picture->shape)->data;
  laml_check(L, lam_warp_picture(laml_context(L), picture, &warp, out));
  return 1;
}

int luaopen_lamina_core_camera(lua_State *L) {
  static const luaL_Reg functions[] = {{"speckle", camera_speckle}, {"texture", camera_texture},
                                       {"invert", camera_invert},   {"project", camera_project},
                                       {"warp", camera_warp},       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

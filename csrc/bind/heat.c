/* lamina.core.heat: the solver under lamina.heat, which checks and completes the user's options. */
#include <stdio.h>

#include "bind/array.h"
#include "bind/options.h"
#include "heat/observe.h"

static const laml_type heat_type;
static const char *const FACES[] = {"front", "rear", NULL};

/* Stack slots while a plate is read. Arrays that it borrows are kept alive in a table. */
enum { OPTIONS = 1, BORROWED = 2 };

static lam_heat *check_heat(lua_State *L) { return laml_check_object(L, 1, &heat_type); }

/* The option as *count rows of `width` numbers, or NULL if it is absent. */
static const void *borrow_rows(lua_State *L, int table, const char *key, int64_t width,
                               int32_t *count) {
  const void *data = NULL;
  *count = 0;
  if (laml_push_option(L, table, key) != LUA_TNIL) {
    const lam_array *rows = laml_to_contiguous(L, -1, LAM_F64);
    if (lam_array_count(rows) != rows->shape[0] * width || rows->shape[0] > INT32_MAX)
      laml_raise(L, "option '%s' needs rows of %" PRId64 " numbers, got the shape %s", key, width,
                 lam_array_shape_text(rows).text);
    *count = (int32_t)rows->shape[0];
    data = rows->data;
  }
  lua_rawseti(L, BORROWED, (lua_Integer)lua_rawlen(L, BORROWED) + 1);
  return data;
}

static lam_material read_material(lua_State *L, int table) {
  lam_material material = {.capacity = laml_opt_number(L, table, "capacity", 0)};
  laml_opt_numbers(L, table, "conductivity", 3, material.conductivity);
  return material;
}

static lam_outline read_outline(lua_State *L, int table) {
  lam_outline outline = {
      .centre = {laml_opt_number(L, table, "x", 0), laml_opt_number(L, table, "y", 0)},
      .radius = laml_opt_number(L, table, "diameter", 0) / 2};
  outline.corner = borrow_rows(L, table, "outline", 2, &outline.corners);
  return outline;
}

static void read_defects(lua_State *L, lam_plate *plate) {
  int list = laml_push_required(L, OPTIONS, "defects");
  luaL_checktype(L, list, LUA_TTABLE);
  if (lua_rawlen(L, list) > LAM_MAX_DEFECTS)
    laml_raise(L, "a plate has at most %d defects", LAM_MAX_DEFECTS);
  plate->defect_count = (int32_t)lua_rawlen(L, list);
  lam_defect *defects = lua_newuserdatauv(L, (size_t)plate->defect_count * sizeof *defects, 0);
  plate->defects = defects;
  for (int32_t i = 0; i < plate->defect_count; i++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, list, i + 1) != LUA_TTABLE)
      laml_bad_option(L, "defects", "a list of tables");
    int table = lua_gettop(L);
    defects[i] = (lam_defect){.outline = read_outline(L, table),
                              .near = laml_check_number(L, table, "near"),
                              .far = laml_check_number(L, table, "far"),
                              .is_hole = !laml_has_option(L, table, "capacity"),
                              .fill = read_material(L, table)};
    snprintf(defects[i].label, sizeof defects[i].label, "%s",
             laml_opt_string(L, table, "label", "a defect"));
  }
}

static int32_t read_pixels(lua_State *L, const char *key) {
  return (int32_t)lam_max(lam_min(laml_check_integer(L, OPTIONS, key), INT32_MAX), 0);
}

static lam_plate read_plate(lua_State *L) {
  luaL_checktype(L, OPTIONS, LUA_TTABLE);
  lua_settop(L, OPTIONS);
  lua_newtable(L);
  lam_plate plate = {
      .width = laml_check_number(L, OPTIONS, "width"),
      .height = laml_check_number(L, OPTIONS, "height"),
      .rows = read_pixels(L, "rows"),
      .columns = read_pixels(L, "columns"),
      .material = read_material(L, OPTIONS),
      .emissivity = laml_check_number(L, OPTIONS, "emissivity"),
      .lit = laml_opt_choice(L, OPTIONS, "lit", LAM_REAR, FACES),
      .ambient = laml_check_number(L, OPTIONS, "ambient"),
      .convection = laml_check_number(L, OPTIONS, "convection"),
      .radiation = laml_opt_boolean(L, OPTIONS, "radiation", true),
      .radiosity = laml_opt_boolean(L, OPTIONS, "radiosity", false),
      .insulated_edges = laml_opt_boolean(L, OPTIONS, "insulated_edges", false),
  };
  plate.z = borrow_rows(L, OPTIONS, "z", 1, &plate.layers);
  plate.layers--;
  plate.points = borrow_rows(L, OPTIONS, "points", 4, &plate.point_count);
  int32_t flux_rows = 0;
  plate.flux = borrow_rows(L, OPTIONS, "flux", plate.columns, &flux_rows);
  if (plate.flux && flux_rows != plate.rows) laml_raise(L, "the flux needs %d rows", plate.rows);
  read_defects(L, &plate);
  return plate;
}

static int heat_new(lua_State *L) {
  lam_plate plate = read_plate(L);
  laml_check(L, lam_heat_create(laml_context(L), &plate, laml_new_object(L, &heat_type)));
  return 1;
}

static int heat_step(lua_State *L) {
  lam_heat *heat = check_heat(L);
  lam_face filmed = lua_isnoneornil(L, 4) ? LAM_NO_FACE : luaL_checkoption(L, 4, NULL, FACES);
  laml_check(L, lam_heat_step(laml_context(L), heat, luaL_checknumber(L, 2), luaL_checknumber(L, 3),
                              filmed));
  lua_pushnumber(L, heat->time);
  return 1;
}

static int heat_time(lua_State *L) {
  lua_pushnumber(L, check_heat(L)->time);
  return 1;
}

/* Frames that `film` is about to fill need no clearing. */
static int heat_blank(lua_State *L) {
  const lam_plate *plate = &check_heat(L)->plate;
  laml_new_array(L, LAM_F32, 3, LAML_SHAPE(luaL_checkinteger(L, 2), plate->rows, plate->columns));
  return 1;
}

static int heat_film(lua_State *L) {
  const lam_heat *heat = check_heat(L);
  const lam_array *out = laml_check_array(L, 2);
  const lam_array *times = laml_to_contiguous(L, 3, LAM_F64);
  laml_check_keys(L, 4, LAML_NAMES("noise", "seed", "first"));
  lam_exposure exposure = {.noise = laml_opt_number(L, 4, "noise", 0),
                           .stream = {(uint64_t)laml_opt_integer(L, 4, "seed", 1),
                                      (uint32_t)laml_opt_integer(L, 4, "first", 1), 0},
                           .count = lam_array_count(times),
                           .times = times->data};
  exposure.stream.purpose = lam_random_purpose(FACES[heat->filmed == LAM_REAR]);
  bool fits = out->dtype == LAM_F32 && lam_array_is_contiguous(out) &&
              lam_array_count(out) == exposure.count * heat->plate.rows * heat->plate.columns;
  luaL_argcheck(L, fits, 2, "a contiguous f32 frame for each time expected");
  laml_check(L, lam_heat_frames(laml_context(L), heat, &exposure, out->data));
  return 0;
}

static int heat_face(lua_State *L) {
  const lam_heat *heat = check_heat(L);
  lam_face face = luaL_checkoption(L, 2, NULL, FACES);
  const int64_t shape[] = {heat->plate.rows, heat->plate.columns};
  lam_heat_face(heat, face, laml_new_array(L, LAM_F32, 2, shape)->data);
  return 1;
}

static int heat_volume(lua_State *L) {
  const lam_heat *heat = check_heat(L);
  const int64_t shape[] = {heat->body.nodes, heat->plate.rows, heat->plate.columns};
  lam_heat_volume(heat, laml_new_array(L, LAM_F32, 3, shape)->data);
  return 1;
}

static int heat_energy(lua_State *L) {
  lua_pushnumber(L, lam_heat_energy(check_heat(L)));
  return 1;
}

static void heat_describe(lua_State *L, const void *object) {
  const lam_heat *heat = object;
  laml_push_format(L, "%g x %g mm, %d x %d pixels, %d layers, %d defects; at %g s",
                   heat->plate.width, heat->plate.height, heat->plate.columns, heat->plate.rows,
                   heat->plate.layers, heat->plate.defect_count, heat->time);
}

static void heat_release(void *heat) { lam_heat_free(heat); }

static const luaL_Reg heat_methods[] = {
    {"step", heat_step}, {"time", heat_time},     {"blank", heat_blank},   {"film", heat_film},
    {"face", heat_face}, {"volume", heat_volume}, {"energy", heat_energy}, {NULL, NULL}};

static const laml_type heat_type = {"lamina.heat", heat_release, heat_describe, heat_methods};

static int heat_defect_map(lua_State *L) {
  lam_plate plate = read_plate(L);
  laml_check(L, lam_plate_check(laml_context(L), &plate));
  int32_t *map = laml_new_array(L, LAM_I32, 2, LAML_SHAPE(plate.rows, plate.columns))->data;
  lam_body_map_defects(&plate, map);
  return 1;
}

int luaopen_lamina_core_heat(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"new", heat_new}, {"defect_map", heat_defect_map}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

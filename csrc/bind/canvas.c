/* lamina.core.canvas: the drawing that lamina.plot lays out. */
#include "bind/array.h"
#include "bind/options.h"
#include "draw/cells.h"
#include "draw/series.h"

static const char *const formats[] = {"png", "svg", "pdf", NULL};

static const laml_type canvas_type;

static lam_canvas *check_canvas(lua_State *L) {
  lam_canvas *canvas = laml_check_object(L, 1, &canvas_type);
  if (canvas->finished) laml_raise(L, "attempt to use a finished %s", canvas_type.name);
  return canvas;
}

static double bounded_option(lua_State *L, int arg, const char *key, double fallback, double most) {
  double value = laml_opt_number(L, arg, key, fallback);
  if (value < 0 || value > most)
    laml_raise(L, "option '%s' must be from 0 to %g, got %g", key, most, value);
  return value;
}

static lam_pen check_pen(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  return (lam_pen){.colour = (uint32_t)laml_check_integer(L, arg, "colour"),
                   .opacity = bounded_option(L, arg, "opacity", 1, 1),
                   .width = bounded_option(L, arg, "width", 1, 50),
                   .dashed = laml_opt_boolean(L, arg, "dash", false)};
}

static lam_font check_font(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  return (lam_font){.size = bounded_option(L, arg, "size", 10, 200),
                    .bold = laml_opt_boolean(L, arg, "bold", false)};
}

static lam_box check_box(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  return (lam_box){laml_check_number(L, arg, "left"), laml_check_number(L, arg, "top"),
                   laml_check_number(L, arg, "right"), laml_check_number(L, arg, "bottom")};
}

static lam_scale check_scale(lua_State *L, int view, const char *key) {
  int arg = laml_push_required(L, view, key);
  if (!lua_istable(L, arg)) laml_bad_option(L, key, "a table");
  lam_scale scale = {laml_check_number(L, arg, "low"), laml_check_number(L, arg, "high"),
                     laml_check_number(L, arg, "from"), laml_check_number(L, arg, "to"),
                     laml_opt_boolean(L, arg, "log", false)};
  lua_pop(L, 1);
  if (scale.log) {
    scale.low = log10(scale.low);
    scale.high = log10(scale.high);
  }
  return scale;
}

static lam_view check_view(lua_State *L, int arg) {
  luaL_checktype(L, arg, LUA_TTABLE);
  return (lam_view){check_scale(L, arg, "x"), check_scale(L, arg, "y")};
}

static const double *check_numbers(lua_State *L, int arg, int64_t count) {
  const lam_array *array = laml_to_contiguous(L, arg, LAM_F64);
  if (lam_array_count(array) != count)
    laml_raise(L, "expected %" PRId64 " numbers, got %" PRId64, count, lam_array_count(array));
  return array->data;
}

static lam_series check_series(lua_State *L, int x_arg, int y_arg) {
  const lam_array *x = laml_to_contiguous(L, x_arg, LAM_F64);
  int64_t count = lam_array_count(x);
  return (lam_series){x->data, check_numbers(L, y_arg, count), count};
}

static int canvas_clip(lua_State *L) {
  lam_canvas *canvas = check_canvas(L);
  lam_box box = lua_isnoneornil(L, 2) ? canvas->page : check_box(L, 2);
  lam_canvas_clip(canvas, &box);
  return 0;
}

static int draw_path(lua_State *L, bool filled) {
  lam_pen pen = check_pen(L, 2);
  const lam_array *points = laml_to_contiguous(L, 3, LAM_F64);
  lam_canvas_path(check_canvas(L), &pen, points->data, lam_array_count(points) / 2, filled);
  return 0;
}

static int canvas_stroke(lua_State *L) { return draw_path(L, false); }
static int canvas_fill(lua_State *L) { return draw_path(L, true); }

static int canvas_text(lua_State *L) {
  lam_pen pen = check_pen(L, 2);
  lam_font font = check_font(L, 2);
  const char *text = luaL_checkstring(L, 3);
  lam_xy start = {luaL_checknumber(L, 4), luaL_checknumber(L, 5)};
  lam_canvas_text(check_canvas(L), &pen, &font, start, lua_toboolean(L, 6), text);
  return 0;
}

static int draw_series(lua_State *L, typeof(lam_draw_line) *draw) {
  lam_pen pen = check_pen(L, 2);
  lam_view view = check_view(L, 3);
  lam_series series = check_series(L, 4, 5);
  laml_check(L, draw(check_canvas(L), &pen, &view, &series));
  return 0;
}

static int canvas_line(lua_State *L) { return draw_series(L, lam_draw_line); }
static int canvas_dots(lua_State *L) { return draw_series(L, lam_draw_dots); }

static int canvas_band(lua_State *L) {
  lam_pen pen = check_pen(L, 2);
  lam_view view = check_view(L, 3);
  lam_series low = check_series(L, 4, 5);
  lam_series high = check_series(L, 4, 6);
  lam_draw_band(check_canvas(L), &pen, &view, &low, &high);
  return 0;
}

static int canvas_cells(lua_State *L) {
  lam_view view = check_view(L, 2);
  const lam_array *values = laml_to_contiguous(L, 3, LAM_F64);
  luaL_argcheck(L, values->rank == 2, 3, "values must have two axes");
  const lam_array *colours = laml_to_contiguous(L, 6, LAM_I32);
  luaL_argcheck(L, lam_array_count(colours) > 0, 6, "there must be a colour");
  lam_cells cells = {.values = values->data,
                     .rows = values->shape[0],
                     .columns = values->shape[1],
                     .x_edges = check_numbers(L, 4, values->shape[1] + 1),
                     .y_edges = check_numbers(L, 5, values->shape[0] + 1),
                     .colours = colours->data,
                     .colour_count = lam_array_count(colours),
                     .low = luaL_checknumber(L, 7),
                     .high = luaL_checknumber(L, 8),
                     .opacity = fmin(fmax(luaL_optnumber(L, 9, 1), 0), 1)};
  laml_check(L, lam_draw_cells(check_canvas(L), &view, &cells));
  return 0;
}

static int canvas_finish(lua_State *L) {
  lam_canvas *canvas = check_canvas(L);
  laml_check(L, lam_canvas_finish(canvas));
  lua_pushlstring(L, canvas->bytes, (size_t)canvas->length);
  return 1;
}

static int canvas_pixels(lua_State *L) {
  const lam_canvas *canvas = check_canvas(L);
  if (canvas->format != LAM_PNG || canvas->bytes) laml_raise(L, "only an open PNG has pixels");
  cairo_surface_t *image = cairo_get_target(canvas->cairo);
  int64_t rows = cairo_image_surface_get_height(image);
  int64_t columns = cairo_image_surface_get_width(image);
  lam_array *pixels = laml_new_array(L, LAM_I32, 2, LAML_SHAPE(rows, columns));
  lam_canvas_read(check_canvas(L), pixels->data);
  return 1;
}

static void release(void *canvas) { lam_canvas_free(canvas); }

static void describe(lua_State *L, const void *object) {
  const lam_canvas *canvas = object;
  laml_push_format(L, "%s, %.0f x %.0f", formats[canvas->format], canvas->page.right,
                   canvas->page.bottom);
}

static const luaL_Reg methods[] = {{"clip", canvas_clip},
                                   {"stroke", canvas_stroke},
                                   {"fill", canvas_fill},
                                   {"text", canvas_text},
                                   {"line", canvas_line},
                                   {"dots", canvas_dots},
                                   {"band", canvas_band},
                                   {"cells", canvas_cells},
                                   {"finish", canvas_finish},
                                   {"pixels", canvas_pixels},
                                   {NULL, NULL}};

static const laml_type canvas_type = {"lamina.canvas", release, describe, methods};

static int canvas_new(lua_State *L) {
  int format = laml_find_name(L, "format", luaL_checkstring(L, 1), formats);
  double width = luaL_checknumber(L, 2);
  double height = luaL_checknumber(L, 3);
  lam_canvas **slot = laml_new_object(L, &canvas_type);
  laml_check(L, lam_canvas_new(laml_context(L), (lam_canvas_format)format, width, height, slot));
  return 1;
}

static int canvas_measure(lua_State *L) {
  lam_font font = check_font(L, 1);
  lua_pushnumber(L, lam_text_width(&font, luaL_checkstring(L, 2)));
  return 1;
}

static int canvas_extent(lua_State *L) {
  const lam_array *values = laml_to_contiguous(L, 1, LAM_F64);
  lam_extent extent = lam_extent_of(values->data, lam_array_count(values));
  lua_pushnumber(L, extent.low);
  lua_pushnumber(L, extent.high);
  lua_pushnumber(L, extent.least_positive);
  return 3;
}

static int canvas_touches(lua_State *L) {
  lam_box box = check_box(L, 1);
  lam_view view = check_view(L, 2);
  lam_series series = check_series(L, 3, 4);
  lua_pushboolean(L, lam_series_touches(&series, &view, &box, lua_toboolean(L, 5)));
  return 1;
}

int luaopen_lamina_core_canvas(lua_State *L) {
  static const luaL_Reg functions[] = {{"new", canvas_new},
                                       {"measure", canvas_measure},
                                       {"extent", canvas_extent},
                                       {"touches", canvas_touches},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

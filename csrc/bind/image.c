/* lamina.core.image: the loops behind lamina.image, which reads the options. */
#include "base/memory.h"
#include "bind/array.h"
#include "bind/options.h"
#include "image/contours.h"
#include "image/curves.h"
#include "image/gaussian.h"
#include "image/median.h"
#include "image/normalise.h"
#include "image/regions.h"
#include "image/stripes.h"
#include "image/trend.h"

typedef enum { IMAGE_OR_SEQUENCE = 2, SEQUENCE = 3 } least_rank;

/* Leaves the argument as a contiguous f32 array. */
static lam_frames check_frames(lua_State *L, int arg, least_rank least) {
  const lam_array *array = laml_to_array(L, arg);
  if (array->rank < (int)least || array->rank > 3 || lam_array_count(array) == 0)
    laml_raise(L, "expected %sa sequence [frame, row, col], got the shape %s",
               least == SEQUENCE ? "" : "an image [row, col] or ",
               lam_array_shape_text(array).text);
  array = laml_to_contiguous(L, arg, LAM_F32);
  const int64_t *shape = array->shape + array->rank - 2;
  return (lam_frames){array->data, array->rank == 3 ? array->shape[0] : 1, shape[0], shape[1]};
}

/* Pushes an f32 array with the shape of the first argument. */
static float *push_result(lua_State *L) {
  const lam_array *like = laml_check_array(L, 1);
  return laml_new_array(L, LAM_F32, like->rank, like->shape)->data;
}

static const uint8_t *check_mask(lua_State *L, int arg, const lam_frames *frames) {
  const lam_array *mask = laml_to_contiguous(L, arg, LAM_U8);
  if (mask->rank != 2 || mask->shape[0] != frames->rows || mask->shape[1] != frames->columns)
    laml_raise(L, "the mask must be %" PRId64 " x %" PRId64 " like the image, got %s", frames->rows,
               frames->columns, lam_array_shape_text(mask).text);
  return mask->data;
}

static int image_trend(lua_State *L) {
  lam_frames frames = check_frames(L, 1, IMAGE_OR_SEQUENCE);
  lam_trend trend = {.degree = luaL_checkinteger(L, 2),
                     .mask = lua_isnoneornil(L, 3) ? NULL : check_mask(L, 3, &frames),
                     .residual = lua_toboolean(L, 4)};
  laml_check(L, lam_image_trend(laml_context(L), &frames, trend, push_result(L)));
  return 1;
}

static int image_normalise(lua_State *L) {
  lam_normalisation how = {luaL_checkoption(L, 2, NULL, LAML_NAMES("frame", "pixel", "all")),
                           luaL_checkoption(L, 3, NULL, LAML_NAMES("std", "standard", "range")),
                           luaL_checknumber(L, 4)};
  lam_frames frames = check_frames(L, 1, how.by == LAM_BY_PIXEL ? SEQUENCE : IMAGE_OR_SEQUENCE);
  laml_check(L, lam_image_normalise(laml_context(L), &frames, how, push_result(L)));
  return 1;
}

static int image_gaussian(lua_State *L) {
  lam_frames frames = check_frames(L, 1, IMAGE_OR_SEQUENCE);
  double sigma = luaL_checknumber(L, 2);
  laml_check(L, lam_image_gaussian(laml_context(L), &frames, sigma, push_result(L)));
  return 1;
}

static int image_median(lua_State *L) {
  lam_frames frames = check_frames(L, 1, IMAGE_OR_SEQUENCE);
  int64_t radius = luaL_checkinteger(L, 2);
  laml_check(L, lam_image_median(laml_context(L), &frames, radius, push_result(L)));
  return 1;
}

static int image_area_curve(lua_State *L) {
  lam_frames frames = check_frames(L, 1, SEQUENCE);
  const uint8_t *mask = check_mask(L, 2, &frames);
  float *out = laml_new_array(L, LAM_F32, 1, &frames.count)->data;
  laml_check(L, lam_image_area_curve(laml_context(L), &frames, mask, out));
  return 1;
}

static int image_correlation(lua_State *L) {
  lam_frames a = check_frames(L, 1, SEQUENCE);
  lam_frames b = check_frames(L, 2, SEQUENCE);
  const lam_array *first = laml_check_array(L, 1);
  const lam_array *second = laml_check_array(L, 2);
  if (!lam_array_same_shape(first, second))
    laml_raise(L, "the sequences must have one size, got %s and %s",
               lam_array_shape_text(first).text, lam_array_shape_text(second).text);
  float *out = laml_new_array(L, LAM_F32, 2, LAML_SHAPE(a.rows, a.columns))->data;
  lam_image_correlation(laml_context(L), &a, &b, out);
  return 1;
}

static const double *check_list(lua_State *L, int arg, int64_t count, const char *what) {
  const lam_array *list = laml_to_contiguous(L, arg, LAM_F64);
  if (list->rank != 1 || list->shape[0] != count)
    laml_raise(L, "expected %" PRId64 " %s, got the shape %s", count, what,
               lam_array_shape_text(list).text);
  return list->data;
}

static lam_stripes check_stripes(lua_State *L) {
  lam_stripes stripes = {.maps = check_frames(L, 1, SEQUENCE)};
  stripes.position = check_list(L, 2, stripes.maps.rows, "positions");
  stripes.start = check_list(L, 3, stripes.maps.count, "starts");
  stripes.share = luaL_checknumber(L, 4);
  stripes.pairs = luaL_checkinteger(L, 5);
  luaL_argcheck(L, stripes.share > 0 && stripes.share < 1, 4, "a share between 0 and 1 expected");
  luaL_argcheck(L, stripes.pairs >= 1 && stripes.pairs <= 1 << 16, 5, "1 to 65536 pairs expected");
  return stripes;
}

static int image_fold_stripes(lua_State *L) {
  lam_stripes s = check_stripes(L);
  const int64_t shape[] = {s.maps.count, LAM_STRIPE_SLOTS, s.pairs, s.maps.columns};
  lam_stripes_fold(laml_context(L), &s, laml_new_array(L, LAM_F32, 4, shape)->data);
  return 1;
}

static int image_stripe_steps(lua_State *L) {
  lam_stripes s = check_stripes(L);
  lua_Integer phases = luaL_checkinteger(L, 6);
  luaL_argcheck(L, phases >= 1 && phases <= 1024, 6, "1 to 1024 phases expected");
  void *out = laml_new_array(L, LAM_F64, 3, LAML_SHAPE(s.maps.count, phases, 3))->data;
  laml_check(L, lam_stripes_steps(laml_context(L), &s, phases, out));
  return 1;
}

static void set_span(lua_State *L, const char *key, int32_t first, int32_t last) {
  lua_createtable(L, 2, 0);
  lua_pushinteger(L, first + 1);
  lua_rawseti(L, -2, 1);
  lua_pushinteger(L, last + 1);
  lua_rawseti(L, -2, 2);
  lua_setfield(L, -2, key);
}

static void push_region(lua_State *L, const lam_region *region) {
  lua_createtable(L, 0, 5);
  lua_pushinteger(L, region->area);
  lua_setfield(L, -2, "area");
  lua_pushnumber(L, region->row + 1);
  lua_setfield(L, -2, "row");
  lua_pushnumber(L, region->column + 1);
  lua_setfield(L, -2, "col");
  set_span(L, "rows", region->top, region->bottom);
  set_span(L, "columns", region->left, region->right);
}

static void regions_describe(lua_State *L, const void *object) {
  lua_pushfstring(L, "%d regions", ((const lam_regions *)object)->count);
}

/* Owns the core's list while it is turned into tables. */
static const luaL_Reg no_methods[] = {{NULL, NULL}};
static const laml_type regions_type = {"lamina.regions", lam_free, regions_describe, no_methods};

/* Pushes the owner of the regions, then the labels. */
static const lam_regions *push_labels(lua_State *L) {
  lam_labelling input = {.corners = lua_toboolean(L, 2), .least = luaL_checkinteger(L, 3)};
  const lam_array *mask = laml_to_contiguous(L, 1, LAM_U8);
  int64_t size = lam_array_count(mask);
  if (mask->rank != 2 || size == 0 || size > INT32_MAX)
    laml_raise(L, "expected a mask [row, col] of 1 to 2^31 - 1 pixels, got the shape %s",
               lam_array_shape_text(mask).text);
  input.mask = mask->data;
  input.rows = mask->shape[0];
  input.columns = mask->shape[1];
  lam_regions **regions = laml_new_object(L, &regions_type);
  lua_toclose(L, -1);
  int32_t *labels = laml_new_array(L, LAM_I32, 2, mask->shape)->data;
  laml_check(L, lam_image_regions(laml_context(L), &input, labels, regions));
  return *regions;
}

static int image_label(lua_State *L) {
  lua_pushinteger(L, push_labels(L)->count);
  return 2;
}

static int image_regions(lua_State *L) {
  const lam_regions *regions = push_labels(L);
  lua_createtable(L, regions->count, 0);
  for (int32_t i = 0; i < regions->count; i++) {
    push_region(L, &regions->items[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 2;
}

static void contours_describe(lua_State *L, const void *object) {
  lua_pushfstring(L, "%I corners", (lua_Integer)((const lam_contours *)object)->count);
}

static const laml_type contours_type = {"lamina.contours", lam_free, contours_describe, no_methods};

/* Pushes the contour that begins at `corners`, and returns how many it has. */
static int64_t push_contour(lua_State *L, const lam_corner *corners) {
  int64_t count = 1;
  while (!corners[count - 1].last) count++;
  lua_createtable(L, 0, 2);
  lua_pushnumber(L, lam_polygon_area(corners));
  lua_setfield(L, -2, "area");
  double(*points)[2] = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(count, 2))->data;
  for (int64_t i = 0; i < count; i++) {
    points[i][0] = corners[i].column + 1;
    points[i][1] = corners[i].row + 1;
  }
  lua_setfield(L, -2, "points");
  return count;
}

static int image_contours(lua_State *L) {
  lam_frames image = check_frames(L, 1, IMAGE_OR_SEQUENCE);
  float level = (float)luaL_checknumber(L, 2);
  lam_contours **contours = laml_new_object(L, &contours_type);
  lua_toclose(L, -1);
  laml_check(L, lam_image_contours(laml_context(L), &image, level, contours));
  lua_newtable(L);
  for (int64_t corner = 0, polygon = 1; corner < (*contours)->count; polygon++) {
    corner += push_contour(L, (*contours)->corners + corner);
    lua_rawseti(L, -2, polygon);
  }
  return 1;
}

int luaopen_lamina_core_image(lua_State *L) {
  static const luaL_Reg functions[] = {{"trend", image_trend},
                                       {"normalise", image_normalise},
                                       {"gaussian", image_gaussian},
                                       {"median", image_median},
                                       {"area_curve", image_area_curve},
                                       {"label", image_label},
                                       {"regions", image_regions},
                                       {"contours", image_contours},
                                       {"correlation", image_correlation},
                                       {"fold_stripes", image_fold_stripes},
                                       {"stripe_steps", image_stripe_steps},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

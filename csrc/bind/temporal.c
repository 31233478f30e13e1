/* lamina.core.temporal: the passes over a sequence behind the classic thermographic images. */
#include "image/temporal.h"

#include <string.h>

#include "bind/array.h"
#include "linalg/blas.h"

/* Reads a sequence and its weights. The baseline is the first frame. */
static lam_temporal check_map(lua_State *L, lam_curve_form form) {
  const lam_array *frames = laml_to_contiguous(L, 1, LAM_F32);
  const lam_array *weights = laml_to_contiguous(L, 2, LAM_F32);
  luaL_argcheck(L, frames->rank == 3 && lam_array_count(frames) > 0, 1, "a sequence expected");
  luaL_argcheck(
      L, weights->rank == 2 && weights->shape[0] > 0 && weights->shape[1] == frames->shape[0], 2,
      "rows of one weight for each frame expected");
  return (lam_temporal){
      .frames = {frames->data, frames->shape[0], frames->shape[1], frames->shape[2]},
      .form = form,
      .baseline = frames->data,
      .weights = weights->data,
      .outputs = weights->shape[0]};
}

static int temporal_project(lua_State *L) {
  static const char *const forms[] = {"rise", "logarithm", "standard", NULL};
  lam_temporal map = check_map(L, luaL_checkoption(L, 3, NULL, forms));
  const int64_t shape[] = {map.outputs, map.frames.rows, map.frames.columns};
  if (!lua_isnoneornil(L, 4)) {
    const lam_array *baseline = laml_to_contiguous(L, 4, LAM_F32);
    luaL_argcheck(L, lam_array_count(baseline) == shape[1] * shape[2], 4, "a frame expected");
    map.baseline = baseline->data;
  }
  map.floor = fmaxf((float)luaL_optnumber(L, 5, 0), FLT_MIN);
  float *out = laml_new_array(L, LAM_F32, 3, shape)->data;
  laml_check(L, lam_temporal_project(laml_context(L), &map, out));
  return 1;
}

static int temporal_scatter(lua_State *L) {
  lam_temporal map = check_map(L, LAM_CURVE_STANDARD);
  double *out = laml_new_array(L, LAM_F64, 2, LAML_SHAPE(map.frames.count, map.outputs))->data;
  laml_check(L, lam_temporal_scatter(laml_context(L), &map, out));
  return 1;
}

static int temporal_to_polar(lua_State *L) {
  const lam_array *parts = laml_to_contiguous(L, 1, LAM_F32);
  luaL_argcheck(L, parts->shape[0] == 2, 1, "real and imaginary parts expected");
  int64_t count = lam_array_count(parts) / 2;
  LAM_DISPATCH(laml_context(L), lam_polar)(parts->data, (float *)parts->data + count, count);
  lua_settop(L, 1);
  return 1;
}

static int temporal_eigen(lua_State *L) {
  const lam_array *matrix = laml_to_contiguous(L, 1, LAM_F64);
  int64_t size = matrix->shape[0];
  luaL_argcheck(L, matrix->rank == 2 && size > 0 && matrix->shape[1] == size, 1,
                "a square matrix expected");
  double *values = laml_new_array(L, LAM_F64, 1, &size)->data;
  double *vectors = laml_new_array(L, LAM_F64, 2, matrix->shape)->data;
  memcpy(vectors, matrix->data, (size_t)(size * size) * sizeof *vectors);
  laml_check(L, lam_symmetric_eigen(laml_context(L), (int)size, vectors, values));
  return 2;
}

int luaopen_lamina_core_temporal(lua_State *L) {
  static const luaL_Reg functions[] = {{"project", temporal_project},
                                       {"scatter", temporal_scatter},
                                       {"to_polar", temporal_to_polar},
                                       {"eigen", temporal_eigen},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

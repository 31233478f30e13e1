/* The methods that pick items by position or by mask. */
#include "base/array_take.h"

#include <math.h>

#include "base/array_math.h"
#include "bind/array_parts.h"

/* Without an early exit, this vectorises. */
static bool all_within(const int32_t positions[], int64_t count, int32_t last) {
  int outside = 0;
  for (int64_t i = 0; i < count; i++) outside |= (positions[i] < 1) | (positions[i] > last);
  return !outside;
}

/* The vector at `arg` as contiguous i32, checked to hold whole numbers in 1..size. */
static const lam_array *check_positions(lua_State *L, int arg, int64_t size, int axis) {
  const lam_array *given = laml_to_array(L, arg);
  if (given->rank != 1)
    laml_raise(L, "indices must be a vector, got shape %s", lam_array_shape_text(given).text);
  int32_t last = (int32_t)lam_min(size, INT32_MAX);
  if (given->dtype == LAM_I32 && given->stride[0] == 1 &&
      all_within(given->data, given->shape[0], last))
    return given;
  for (int64_t i = 0; i < given->shape[0]; i++) {
    double index = lam_item_load(given->data, given->dtype, i * given->stride[0]);
    if (index != floor(index))
      laml_raise(L, "take takes integers, got %s", lua_pushfstring(L, "%f", index));
    if (index < 1 || index > last)
      laml_raise(L, "index %.0f is outside 1..%d on axis %d", index, last, axis + 1);
  }
  return laml_to_contiguous(L, arg, LAM_I32);
}

static int push_taken(lua_State *L, const lam_array *array, int axis, const lam_array *positions) {
  lam_array out = *array;
  out.shape[axis] = positions->shape[0];
  out = *laml_new_array(L, out.dtype, out.rank, out.shape);
  lam_array_take(laml_context(L), array, axis, positions->data, &out);
  return 1;
}

static int array_take(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  int axis = laml_check_axis(L, array, luaL_optinteger(L, 3, 1));
  return push_taken(L, array, axis, check_positions(L, 2, array->shape[axis], axis));
}

static const lam_array *push_found(lua_State *L, int arg) {
  lam_context *ctx = laml_context(L);
  const lam_array *mask = laml_check_array(L, arg);
  int64_t size = lam_array_count(mask);
  if (size > INT32_MAX) laml_raise(L, "a mask has at most %d items", INT32_MAX);
  if (mask->dtype != LAM_U8 || !lam_array_is_contiguous(mask)) {
    lam_array pair[] = {*mask, {.data = &(uint8_t){0}, .dtype = LAM_U8}};
    mask = laml_new_array(L, LAM_U8, mask->rank, mask->shape);
    lam_array_map(ctx, LAM_OP_NOT_EQUAL, 2, pair, mask);
  }
  int64_t count = laml_count_nonzero(L, mask);
  const lam_array *positions = laml_new_array(L, LAM_I32, 1, &count);
  LAM_DISPATCH(ctx, lam_mask_find)(mask->data, size, count, positions->data);
  return positions;
}

static int array_find(lua_State *L) {
  push_found(L, 1);
  return 1;
}

static int array_select(lua_State *L) {
  const lam_array *array = laml_check_array(L, 1);
  const lam_array *mask = laml_to_array(L, 2);
  if (!lam_array_same_shape(array, mask))
    laml_raise(L, "a mask of shape %s cannot select from shape %s", lam_array_shape_text(mask).text,
               lam_array_shape_text(array).text);
  lam_array items = laml_to_vector(L, 1);
  return push_taken(L, &items, 0, push_found(L, 2));
}

const luaL_Reg laml_array_take_methods[] = {
    {"take", array_take}, {"find", array_find}, {"select", array_select}, {NULL, NULL}};

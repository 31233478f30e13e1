#include "base/array.h"

#include <math.h>
#include <stdio.h>

const char *const lam_dtype_names[] = {"f32", "f64", "i32", "u16", "u8", NULL};

size_t lam_dtype_size(lam_dtype dtype) {
  static const size_t sizes[] = {4, 8, 4, 2, 1};
  return sizes[dtype];
}

lam_array lam_array_over(void *data, lam_dtype dtype, int rank, const int64_t shape[]) {
  lam_array array = {.data = data, .dtype = dtype, .rank = rank};
  int64_t stride = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    array.shape[axis] = shape[axis];
    array.stride[axis] = stride;
    stride *= shape[axis];
  }
  return array;
}

int64_t lam_array_count(const lam_array *array) {
  int64_t count = 1;
  for (int axis = 0; axis < array->rank; axis++) count *= array->shape[axis];
  return count;
}

bool lam_array_is_contiguous(const lam_array *array) {
  int64_t stride = 1;
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    if (array->shape[axis] > 1 && array->stride[axis] != stride) return false;
    stride *= array->shape[axis];
  }
  return true;
}

lam_shape_text lam_array_shape_text(const lam_array *array) {
  lam_shape_text shape = {""};
  size_t length = 0;
  for (int axis = 0; axis < array->rank; axis++)
    length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                               axis ? " x " : "", array->shape[axis]);
  return shape;
}

double lam_item_load(const void *data, lam_dtype dtype, int64_t offset) {
  switch (dtype) {
  case LAM_F32: return ((const float *)data)[offset];
  case LAM_F64: return ((const double *)data)[offset];
  case LAM_I32: return ((const int32_t *)data)[offset];
  case LAM_U16: return ((const uint16_t *)data)[offset];
  default: return ((const uint8_t *)data)[offset];
  }
}

static double saturate(double value, double low, double high) {
  return isnan(value) ? 0 : rint(fmin(fmax(value, low), high));
}

void lam_item_store(void *data, lam_dtype dtype, int64_t offset, double value) {
  switch (dtype) {
  case LAM_F32: ((float *)data)[offset] = (float)value; break;
  case LAM_F64: ((double *)data)[offset] = value; break;
  case LAM_I32: ((int32_t *)data)[offset] = (int32_t)saturate(value, INT32_MIN, INT32_MAX); break;
  case LAM_U16: ((uint16_t *)data)[offset] = (uint16_t)saturate(value, 0, UINT16_MAX); break;
  default: ((uint8_t *)data)[offset] = (uint8_t)saturate(value, 0, UINT8_MAX);
  }
}

static void copy_axis(const lam_array *from, const lam_array *to, int axis, int64_t source,
                      int64_t target) {
  if (axis == from->rank) {
    lam_item_store(to->data, to->dtype, target, lam_item_load(from->data, from->dtype, source));
    return;
  }
  for (int64_t i = 0; i < from->shape[axis]; i++)
    copy_axis(from, to, axis + 1, source + i * from->stride[axis], target + i * to->stride[axis]);
}

void lam_array_copy(lam_context *ctx, const lam_array *from, const lam_array *to) {
  (void)ctx;
  copy_axis(from, to, 0, 0, 0);
}

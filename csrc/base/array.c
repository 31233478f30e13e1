#include "base/array.h"

#include <stdio.h>

const char *const lam_dtype_names[] = {"f32", "f64", "i32", "u16", "u8", NULL};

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

void *lam_array_at(const lam_array *array, int64_t offset) {
  return (char *)array->data + offset * (int64_t)lam_dtype_size(array->dtype);
}

bool lam_array_same_shape(const lam_array *a, const lam_array *b) {
  if (a->rank != b->rank) return false;
  for (int axis = 0; axis < a->rank; axis++)
    if (a->shape[axis] != b->shape[axis]) return false;
  return true;
}

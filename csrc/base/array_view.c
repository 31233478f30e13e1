#include "base/array_view.h"

lam_array lam_array_narrow(const lam_array *array, int axis, int64_t first, int64_t count,
                           int64_t step) {
  lam_array view = *array;
  view.shape[axis] = count;
  if (count > 1) view.stride[axis] *= step;
  if (lam_array_count(&view) > 0) view.data = lam_array_at(array, first * array->stride[axis]);
  return view;
}

lam_array lam_array_pick(const lam_array *array, int axis, int64_t index) {
  lam_array view = lam_array_narrow(array, axis, index, 1, 1);
  for (view.rank--; axis < view.rank; axis++) {
    view.shape[axis] = view.shape[axis + 1];
    view.stride[axis] = view.stride[axis + 1];
  }
  return view;
}

/* From the last axis on, each new axis is cut from a stretch of evenly spaced items. A stretch
 * takes in the next old axis when it runs short, which works only if that axis continues it. */
bool lam_array_reshape(const lam_array *array, lam_array *view) {
  *view = lam_array_over(array->data, array->dtype, view->rank, view->shape);
  if (lam_array_count(array) == 0) return true;
  int64_t left = 1;
  int64_t stride = 1;
  int old = array->rank;
  for (int axis = view->rank - 1; axis >= 0; axis--) {
    while (left % view->shape[axis] != 0) {
      if (array->shape[--old] == 1) continue;
      if (left == 1) stride = array->stride[old];
      if (array->stride[old] != stride * left) return false;
      left *= array->shape[old];
    }
    view->stride[axis] = stride;
    stride *= view->shape[axis];
    left /= view->shape[axis];
  }
  return true;
}

static int64_t size_from_end(const lam_array *array, int place) {
  return place <= array->rank ? array->shape[array->rank - place] : 1;
}

bool lam_array_widen(lam_array *common, const lam_array *array) {
  int rank = (int)lam_max(common->rank, array->rank);
  for (int place = 1; place <= rank; place++) {
    int64_t have = size_from_end(common, place);
    int64_t want = size_from_end(array, place);
    if (have != want && have != 1 && want != 1) return false;
    common->shape[rank - place] = have == 1 ? want : have;
  }
  common->rank = rank;
  return true;
}

lam_array lam_array_broadcast(const lam_array *array, const lam_array *like) {
  lam_array view = *like;
  view.data = array->data;
  view.dtype = array->dtype;
  for (int place = 1; place <= view.rank; place++)
    view.stride[view.rank - place] =
        size_from_end(array, place) == 1 ? 0 : array->stride[array->rank - place];
  return view;
}

typedef struct {
  uintptr_t begin, end;
} span;

static span span_of(const lam_array *array) {
  int64_t low = 0;
  int64_t high = 1;
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t reach = (array->shape[axis] - 1) * array->stride[axis];
    low += lam_min(reach, 0);
    high += lam_max(reach, 0);
  }
  return (span){(uintptr_t)lam_array_at(array, low), (uintptr_t)lam_array_at(array, high)};
}

bool lam_array_overlaps(const lam_array *a, const lam_array *b) {
  if (lam_array_count(a) == 0 || lam_array_count(b) == 0) return false;
  span first = span_of(a);
  span second = span_of(b);
  return first.begin < second.end && second.begin < first.end;
}

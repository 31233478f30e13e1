#include "base/array_take.h"

#include <string.h>

#include "base/array_view.h"
#include "base/array_walk.h"
#include "base/parallel.h"

/* The source seen as [outer, position, piece], each piece contiguous. Distances are in bytes. */
typedef struct {
  const char *from;
  char *to;
  const int32_t *positions;
  int64_t count, piece, outer_step, step;
} gather;

static inline void gather_pieces(const gather *g, int64_t begin, int64_t end, int64_t piece) {
  const int32_t *positions = g->positions;
  int64_t step = g->step;
  char *to = g->to + begin * piece;
  for (int64_t outer = begin / g->count; outer * g->count < end; outer++) {
    const char *from = g->from + outer * g->outer_step;
    int64_t stop = lam_min(g->count, end - outer * g->count);
    for (int64_t i = lam_max(0, begin - outer * g->count); i < stop; i++, to += piece)
      memcpy(to, from + (positions[i] - 1) * step, (size_t)piece);
  }
}

/* A constant size turns memcpy into one move. */
static void gather_range(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const gather *g = job;
  switch (g->piece) {
  case 1: gather_pieces(g, begin, end, 1); break;
  case 2: gather_pieces(g, begin, end, 2); break;
  case 4: gather_pieces(g, begin, end, 4); break;
  case 8: gather_pieces(g, begin, end, 8); break;
  default: gather_pieces(g, begin, end, g->piece);
  }
}

void lam_array_take(lam_context *ctx, const lam_array *array, int axis, const int32_t positions[],
                    const lam_array *out) {
  if (lam_array_count(out) == 0) return;
  int64_t count = out->shape[axis];
  int64_t piece = out->stride[axis];
  int64_t outer = lam_array_count(out) / (count * piece);
  lam_array flat = {.rank = 3, .shape = {outer, array->shape[axis], piece}};
  if (lam_array_reshape(array, &flat) && (piece == 1 || flat.stride[2] == 1)) {
    int64_t size = (int64_t)lam_dtype_size(array->dtype);
    gather job = {
        array->data,          out->data, positions, count, piece * size, flat.stride[0] * size,
        flat.stride[1] * size};
    lam_parallel_for(ctx, outer * count, lam_ceil_div(LAM_WALK_GRAIN, piece), gather_range, &job);
    return;
  }
  for (int64_t i = 0; i < count; i++) {
    lam_array from = lam_array_pick(array, axis, positions[i] - 1);
    lam_array to = lam_array_pick(out, axis, i);
    lam_array_copy(ctx, &from, &to);
  }
}

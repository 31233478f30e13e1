#include "base/array_walk.h"

#include <stdlib.h>

#include "base/parallel.h"

enum {
  SHORT_RUN = 12,      /* below this, a visit costs more than strided access does */
  CROSSED_WIDTH = 256, /* cache lines that a tile may keep open in a transposed array */
};

typedef struct {
  int64_t size;
  int64_t stride[LAM_WALK_ARRAYS];
} dimension;

/* Runs lie along axes[0]. Tiles cut up axes[0] and axes[1], and are the units of work. */
typedef struct {
  int count, rank;
  const lam_array *arrays;
  dimension axes[LAM_MAX_RANK];
  int64_t width, height; /* of a tile */
  int64_t across, down;  /* tiles along the two axes */
  int64_t tiles, tiles_per_part;
  int64_t workers, rounds; /* their product covers the parts */
  const lam_context *ctx;
  lam_visitor *visit;
  void *job;
} walk;

static void swap_axes(walk *w, int a, int b) {
  dimension kept = w->axes[a];
  w->axes[a] = w->axes[b];
  w->axes[b] = kept;
}

/* Leaves out axes of size 1, and sorts the others by the first array's stride. */
static void gather_axes(walk *w) {
  for (int axis = w->arrays->rank - 1; axis >= 0; axis--) {
    if (w->arrays->shape[axis] == 1) continue;
    int at = w->rank++;
    w->axes[at].size = w->arrays->shape[axis];
    for (int i = 0; i < w->count; i++) w->axes[at].stride[i] = w->arrays[i].stride[axis];
    for (; at > 0 && llabs(w->axes[at].stride[0]) < llabs(w->axes[at - 1].stride[0]); at--)
      swap_axes(w, at, at - 1);
  }
}

static bool continues(const walk *w, const dimension *inner, const dimension *outer) {
  for (int i = 0; i < w->count; i++)
    if (outer->stride[i] != inner->stride[i] * inner->size) return false;
  return true;
}

/* Joins axes that read as one in every array, and pads the rank to 2. */
static void merge_axes(walk *w) {
  int kept = 0;
  for (int axis = 0; axis < w->rank; axis++) {
    if (kept && continues(w, &w->axes[kept - 1], &w->axes[axis]))
      w->axes[kept - 1].size *= w->axes[axis].size;
    else w->axes[kept++] = w->axes[axis];
  }
  for (w->rank = kept; w->rank < 2; w->rank++) w->axes[w->rank] = (dimension){.size = 1};
}

/* An axis along which some array is denser than along the runs, or 0. */
static int crossing_axis(const walk *w) {
  for (int i = 0; i < w->count; i++) {
    int densest = 0;
    for (int axis = 1; axis < w->rank; axis++) {
      int64_t stride = llabs(w->axes[axis].stride[i]);
      if (stride && stride < llabs(w->axes[densest].stride[i])) densest = axis;
    }
    if (densest) return densest;
  }
  return 0;
}

static void plan_tiles(walk *w, int64_t grain) {
  if (w->axes[0].size < SHORT_RUN && w->axes[1].size > w->axes[0].size) swap_axes(w, 0, 1);
  int crossing = crossing_axis(w);
  if (crossing) swap_axes(w, 1, crossing);
  w->width = lam_min(w->axes[0].size, crossing ? lam_min(grain, CROSSED_WIDTH) : grain);
  w->height = lam_min(w->axes[1].size, grain / w->width);
  w->across = lam_ceil_div(w->axes[0].size, w->width);
  w->down = lam_ceil_div(w->axes[1].size, w->height);
  w->tiles = w->across * w->down;
  for (int axis = 2; axis < w->rank; axis++) w->tiles *= w->axes[axis].size;
  w->tiles_per_part =
      lam_max(grain / (w->width * w->height), lam_ceil_div(w->tiles, LAM_WALK_PARTS));
}

static void copy_run(void *job, const lam_run runs[], int64_t count, int part) {
  (void)part;
  const lam_context *ctx = job;
  LAM_DISPATCH(ctx, lam_run_copy)(&runs[1], &runs[0], count);
}

/* Whether a tile is a copy whose rows are dense in the target, and its columns in the source. */
static bool is_transposition(const walk *w) {
  return w->visit == copy_run && w->arrays[0].dtype == w->arrays[1].dtype &&
         w->axes[0].stride[0] == 1 && w->axes[1].stride[1] == 1;
}

static void visit_rows(const walk *w, const int64_t index[], int64_t width, int64_t height,
                       int part) {
  lam_run runs[LAM_WALK_ARRAYS];
  for (int i = 0; i < w->count; i++) {
    int64_t offset = 0;
    for (int axis = 0; axis < w->rank; axis++) offset += index[axis] * w->axes[axis].stride[i];
    runs[i] = lam_run_shift((lam_run){w->arrays[i].data, w->axes[0].stride[i], w->arrays[i].dtype},
                            offset);
  }
  if (is_transposition(w) && LAM_DISPATCH(w->ctx, lam_run_transpose)(
                                 &runs[1], runs[0].data, w->axes[1].stride[0], width, height))
    return;
  for (;;) {
    w->visit(w->job, runs, width, part);
    if (--height == 0) return;
    for (int i = 0; i < w->count; i++) runs[i] = lam_run_shift(runs[i], w->axes[1].stride[i]);
  }
}

static void visit_tile(const walk *w, int64_t tile, int part) {
  int64_t index[LAM_MAX_RANK] = {tile % w->across * w->width,
                                 tile / w->across % w->down * w->height};
  tile /= w->across * w->down;
  for (int axis = 2; axis < w->rank; tile /= w->axes[axis++].size)
    index[axis] = tile % w->axes[axis].size;
  visit_rows(w, index, lam_min(w->width, w->axes[0].size - index[0]),
             lam_min(w->height, w->axes[1].size - index[1]), part);
}

/* Parts that run at the same time lie far apart. Neighbours would fault on the same huge page of a
 * new array, and each would clear it. */
static void visit_part(void *job, int64_t turn, int64_t end, int worker) {
  (void)end;
  (void)worker;
  const walk *w = job;
  int64_t part = turn % w->workers * w->rounds + turn / w->workers;
  int64_t stop = lam_min((part + 1) * w->tiles_per_part, w->tiles);
  for (int64_t tile = part * w->tiles_per_part; tile < stop; tile++) visit_tile(w, tile, (int)part);
}

void lam_array_walk(lam_context *ctx, int count, const lam_array arrays[], int64_t grain,
                    lam_visitor *visit, void *job) {
  if (lam_array_count(arrays) == 0) return;
  walk w = {.count = count, .arrays = arrays, .ctx = ctx, .visit = visit, .job = job};
  gather_axes(&w);
  merge_axes(&w);
  if (w.axes[1].size == 1 && w.axes[0].size <= grain) /* planning would outlast a short run */
    return visit_rows(&w, (const int64_t[]){0, 0}, w.axes[0].size, 1, 0);
  plan_tiles(&w, grain);
  w.workers = lam_parallel_workers(ctx, w.tiles, w.tiles_per_part);
  w.rounds = lam_ceil_div(w.tiles, w.tiles_per_part * w.workers);
  lam_parallel_for(ctx, w.workers * w.rounds, 1, visit_part, &w);
}

void lam_array_copy(lam_context *ctx, const lam_array *from, const lam_array *to) {
  lam_array_walk(ctx, 2, (lam_array[]){*to, *from}, LAM_WALK_GRAIN, copy_run, ctx);
}

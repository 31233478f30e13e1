#include "dic/region.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dic/cut.h"

/* A point is blank if its texture is below this share of what the best tenth of the points have.
 * That is a seventh of their contrast, so it leaves room for uneven light. */
static const double LEAST_TEXTURE = 0.02;

/* A mask that allows everything. */
static lam_status open_mask(lam_context *ctx, lam_tracker *tracker) {
  if (tracker->mask) return LAM_OK;
  int64_t rows = tracker->reference.rows;
  int64_t columns = tracker->reference.columns;
  int64_t blocks = lam_ceil_div(rows, LAM_MASK_BLOCK) * lam_ceil_div(columns, LAM_MASK_BLOCK);
  tracker->mask = lam_alloc(ctx, rows, (size_t)columns);
  tracker->block_inside = lam_alloc(ctx, blocks, sizeof(bool));
  if (!tracker->mask || !tracker->block_inside) return LAM_ENOMEM;
  memset(tracker->mask, 1, (size_t)(rows * columns));
  memset(tracker->block_inside, true, (size_t)blocks);
  return LAM_OK;
}

static void close_blocks(const lam_tracker *tracker) {
  int64_t columns = tracker->reference.columns;
  int64_t across = lam_ceil_div(columns, LAM_MASK_BLOCK);
  for (int64_t y = 0; y < tracker->reference.rows; y++)
    for (int64_t x = 0; x < columns; x++)
      if (!tracker->mask[y * columns + x])
        tracker->block_inside[y / LAM_MASK_BLOCK * across + x / LAM_MASK_BLOCK] = false;
}

lam_status lam_region_mask(lam_context *ctx, lam_tracker *tracker, const lam_array *mask) {
  LAM_TRY(lam_tracker_check_size(ctx, tracker, "the mask", mask));
  LAM_TRY(open_mask(ctx, tracker));
  memcpy(tracker->mask, mask->data, (size_t)lam_array_count(mask));
  close_blocks(tracker);
  return LAM_OK;
}

typedef struct {
  const lam_context *ctx;
  lam_tracker *tracker;
  float *texture; /* [node] */
} survey;

/* The mean squared gradient, in its weakest direction, over the inner half of the subset. A subset
 * that only reaches speckle with its rim, or that shows one straight edge, has little. Along
 * stripes there is only noise, which counts as none. */
static void measure_texture(void *job, int64_t begin, int64_t end, int worker) {
  const survey *s = job;
  lam_workbench *bench = &s->tracker->workbenches[worker];
  for (int32_t node = (int32_t)begin; node < end; node++) {
    s->texture[node] = 0;
    if (s->tracker->sites[node].reason != LAM_MATCHED) continue;
    lam_cutting how = {.shape = &s->tracker->core, .terms = LAM_AFFINE};
    if (!lam_cut_subset(s->ctx, s->tracker, node, how, bench)) {
      s->tracker->sites[node].reason = LAM_TOO_SMALL;
      continue;
    }
    double(*jj)[LAM_MAX_UNKNOWNS] = bench->subset.sum_jj;
    double xx = jj[0][0];
    double yy = jj[LAM_AFFINE][LAM_AFFINE];
    double weakest = (xx + yy) / 2 - sqrt(pow((xx - yy) / 2, 2) + pow(jj[LAM_AFFINE][0], 2));
    if (weakest > LEAST_TEXTURE * (xx + yy))
      s->texture[node] = (float)(weakest / bench->subset.pixels);
  }
}

static int rising(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* From an even sample of the nodes that have any. */
static double good_texture(const float *texture, int32_t nodes) {
  enum { SAMPLE = 1024 };
  int64_t textured = 0;
  for (int32_t node = 0; node < nodes; node++) textured += texture[node] > 0;
  float sample[SAMPLE];
  int64_t count = 0;
  for (int64_t node = 0, seen = 0, every = lam_ceil_div(textured, SAMPLE); node < nodes; node++)
    if (texture[node] > 0 && seen++ % every == 0) sample[count++] = texture[node];
  qsort(sample, (size_t)count, sizeof *sample, rising);
  return count ? sample[count * 9 / 10] : 0;
}

static lam_status mark_blanks(lam_context *ctx, lam_tracker *tracker) {
  int32_t nodes = lam_tracker_nodes(tracker);
  survey job = {ctx, tracker, lam_alloc(ctx, nodes, sizeof(float))};
  if (!job.texture) return LAM_ENOMEM;
  lam_parallel_for(ctx, nodes, 64, measure_texture, &job);
  double least = LEAST_TEXTURE * good_texture(job.texture, nodes);
  int32_t inside = 0;
  for (int32_t node = 0; node < nodes; node++) {
    lam_site *site = &tracker->sites[node];
    inside += site->reason == LAM_MATCHED;
    if (site->reason == LAM_MATCHED && job.texture[node] <= least) site->reason = LAM_BLANK;
  }
  lam_free(job.texture);
  if (inside == 0)
    return lam_fail(ctx, LAM_EINVAL,
                    "the region is empty: no point of the grid has a subset in it");
  if (least > 0) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the reference picture is blank or saturated in the region: it has no speckle, "
                  "or only stripes");
}

/* Whether blank points go on for a subset's radius in some direction, or to the end of the grid.
 * Less than that is only a gap between speckles. */
static bool is_in_blank_area(const lam_tracker *tracker, int32_t node) {
  int64_t needed = lam_ceil_div(lam_max(tracker->options.radius, 16), tracker->options.step);
  for (int side = 0; side < 4; side++) {
    int64_t row = node / tracker->columns;
    int64_t column = node % tracker->columns;
    const int *step = LAM_SIDE_DIRECTION[side];
    int64_t run = 0;
    for (; run <= needed; run++, column += step[0], row += step[1]) {
      if (lam_min(row, column) < 0 || row >= tracker->rows || column >= tracker->columns) {
        if (run > 1) return true;
        break;
      }
      if (tracker->sites[row * tracker->columns + column].reason != LAM_BLANK) break;
    }
    if (run > needed) return true;
  }
  return false;
}

/* A little more than the core, for the blurred edge of what is blank. */
static void mask_core(const lam_tracker *tracker, int32_t node) {
  enum { BLUR = 2 };
  const lam_footprint *core = &tracker->core;
  int32_t columns = tracker->reference.columns;
  for (int32_t dy = -core->radius - BLUR; dy <= core->radius + BLUR; dy++) {
    int64_t y = lam_first_y(tracker, node) + dy;
    if (y < 0 || y >= tracker->reference.rows) continue;
    int32_t reach = core->reach[core->radius + lam_max(abs(dy) - BLUR, 0)] + BLUR;
    int64_t left = lam_max(lam_first_x(tracker, node) - reach, 0);
    int64_t right = lam_min(lam_first_x(tracker, node) + reach, columns - 1);
    memset(tracker->mask + y * columns + left, 0, (size_t)(right - left + 1));
  }
}

lam_status lam_region_drop_blanks(lam_context *ctx, lam_tracker *tracker) {
  LAM_TRY(mark_blanks(ctx, tracker));
  for (int32_t node = 0; node < lam_tracker_nodes(tracker); node++) {
    if (tracker->sites[node].reason != LAM_BLANK || !is_in_blank_area(tracker, node)) continue;
    LAM_TRY(open_mask(ctx, tracker));
    mask_core(tracker, node);
  }
  if (!tracker->mask) return LAM_OK;
  close_blocks(tracker);
  for (int32_t node = 0; node < lam_tracker_nodes(tracker); node++) {
    int64_t pixel = (int64_t)lam_first_y(tracker, node) * tracker->reference.columns +
                    lam_first_x(tracker, node);
    if (tracker->sites[node].reason == LAM_MATCHED && !tracker->mask[pixel])
      tracker->sites[node].reason = LAM_BLANK;
  }
  return LAM_OK;
}

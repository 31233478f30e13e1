#include "dic/tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "dic/cut.h"

/* A point is blank if its texture is below this share of what the best tenth of the points have.
 * That is a seventh of their contrast, so it leaves room for uneven light. */
static const double LEAST_TEXTURE = 0.02;

static void release_footprint(lam_footprint *shape) {
  lam_free(shape->reach);
  lam_free(shape->weight);
}

static lam_status draw_footprint(lam_context *ctx, int32_t radius, bool square,
                                 lam_footprint *shape) {
  int32_t side = 2 * radius + 1;
  *shape = (lam_footprint){.radius = radius, .pitch = side + LAM_WIDEST_CHUNK};
  shape->reach = lam_calloc(ctx, side, sizeof *shape->reach);
  shape->weight = lam_calloc(ctx, side * shape->pitch, sizeof *shape->weight);
  if (!shape->reach || !shape->weight) return LAM_ENOMEM;
  for (int32_t dy = -radius; dy <= radius; dy++) {
    int32_t reach = square ? radius : (int32_t)sqrt(radius * radius - dy * dy);
    shape->reach[dy + radius] = reach;
    for (int32_t dx = -reach; dx <= reach; dx++)
      shape->weight[(dy + radius) * shape->pitch + dx + radius] = 1;
  }
  return LAM_OK;
}

static void release_workbench(lam_workbench *bench) {
  lam_free(bench->subset.offset);
  lam_free(bench->subset.vectors);
  lam_free(bench->queue);
  lam_free(bench->cut);
  *bench = (lam_workbench){0};
}

lam_status lam_tracker_equip(lam_context *ctx, lam_tracker *tracker) {
  int64_t room = (2 * tracker->options.radius + 1) * tracker->whole.pitch;
  for (; tracker->workbench_count < ctx->threads; tracker->workbench_count++) {
    lam_workbench *bench = &tracker->workbenches[tracker->workbench_count];
    bench->subset.offset = lam_alloc(ctx, room / 4, sizeof *bench->subset.offset);
    bench->subset.vectors = lam_alloc(ctx, LAM_CHUNK_VECTORS * room, sizeof(float));
    bench->queue = lam_alloc(ctx, room, sizeof *bench->queue);
    bench->cut = lam_alloc(ctx, room, sizeof *bench->cut);
    if (bench->cut && bench->queue && bench->subset.offset && bench->subset.vectors) continue;
    release_workbench(bench);
    return LAM_ENOMEM;
  }
  return LAM_OK;
}

lam_status lam_tracker_check_size(lam_context *ctx, const lam_tracker *tracker, const char *what,
                                  const lam_array *image) {
  const lam_picture *first = &tracker->reference;
  if (image->rank == 2 && image->shape[0] == first->rows && image->shape[1] == first->columns)
    return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the pictures differ in size: the reference has %d x %d pixels (rows x columns), "
                  "and %s has %s",
                  first->rows, first->columns, what, lam_array_shape_text(image).text);
}

static lam_status copy_mask(lam_context *ctx, lam_tracker *tracker, const lam_array *mask) {
  LAM_TRY(lam_tracker_check_size(ctx, tracker, "the mask", mask));
  int64_t rows = mask->shape[0];
  int64_t columns = mask->shape[1];
  int64_t across = lam_ceil_div(columns, LAM_MASK_BLOCK);
  int64_t blocks = lam_ceil_div(rows, LAM_MASK_BLOCK) * across;
  tracker->mask = lam_alloc(ctx, rows, (size_t)columns);
  tracker->block_inside = lam_alloc(ctx, blocks, sizeof(bool));
  if (!tracker->mask || !tracker->block_inside) return LAM_ENOMEM;
  memcpy(tracker->mask, mask->data, (size_t)(rows * columns));
  memset(tracker->block_inside, true, (size_t)blocks);
  for (int64_t y = 0; y < rows; y++)
    for (int64_t x = 0; x < columns; x++)
      if (!tracker->mask[y * columns + x])
        tracker->block_inside[y / LAM_MASK_BLOCK * across + x / LAM_MASK_BLOCK] = false;
  return LAM_OK;
}

/* Nodes start at a rectangle's corner, and otherwise lie on multiples of the step. With no region
 * at all they keep clear of the picture's edge, so that every subset is whole. */
static lam_status lay_grid(lam_context *ctx, lam_tracker *tracker, const lam_tracker_options *o) {
  int32_t width = tracker->reference.columns;
  int32_t height = tracker->reference.rows;
  lam_rectangle r = tracker->rectangle =
      o->rectangle ? *o->rectangle : (lam_rectangle){0, 0, width, height};
  if (r.width < 1 || r.height < 1)
    return lam_fail(ctx, LAM_EINVAL, "the region is empty: it has no width or no height");
  if (r.x < 0 || r.y < 0 || r.width > width - r.x || r.height > height - r.y)
    return lam_fail(ctx, LAM_EINVAL,
                    "the region reaches outside the picture, which is %d pixels wide and %d high",
                    width, height);
  int64_t inset = o->rectangle || o->mask ? 0 : o->radius + LAM_PICTURE_EDGE;
  int64_t skipped = lam_round_up(inset, o->step);
  if (lam_min(r.width, r.height) <= inset + skipped)
    return lam_fail(ctx, LAM_EINVAL,
                    "the region is empty: no subset of radius %" PRId64 " at a step of %" PRId64
                    " fits a picture of %d x %d pixels",
                    o->radius, o->step, width, height);
  tracker->first_x = (int32_t)(r.x + skipped);
  tracker->first_y = (int32_t)(r.y + skipped);
  tracker->columns = (int32_t)lam_ceil_div(r.width - inset - skipped, o->step);
  tracker->rows = (int32_t)lam_ceil_div(r.height - inset - skipped, o->step);
  tracker->sites = lam_alloc(ctx, lam_tracker_nodes(tracker), sizeof *tracker->sites);
  if (!tracker->sites) return LAM_ENOMEM;
  for (int32_t node = 0; node < lam_tracker_nodes(tracker); node++) {
    int32_t x = lam_first_x(tracker, node);
    int32_t y = lam_first_y(tracker, node);
    bool inside = !tracker->mask || tracker->mask[(int64_t)y * width + x];
    tracker->sites[node] = (lam_site){x, y, {{1, 0}, {0, 1}}, inside ? LAM_MATCHED : LAM_OUTSIDE};
  }
  return LAM_OK;
}

typedef struct {
  const lam_context *ctx;
  lam_tracker *tracker;
  float *texture; /* [node] */
} survey;

/* The mean squared gradient, in its weakest direction, over the inner half of the subset. A subset
 * that only reaches speckle with its rim, or that shows one straight edge, has little. */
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
                  "the reference picture is blank or saturated in the region: it has no speckle");
}

static lam_status check_options(lam_context *ctx, const lam_tracker_options *o) {
  if (o->radius < LAM_LEAST_RADIUS || o->radius > LAM_MAX_RADIUS)
    return lam_fail(ctx, LAM_EINVAL, "radius must be %d to %d pixels, got %" PRId64,
                    LAM_LEAST_RADIUS, LAM_MAX_RADIUS, o->radius);
  if (o->step < 1 || o->step > LAM_MAX_PICTURE_SIDE || o->search < 0 ||
      o->search > LAM_MAX_PICTURE_SIDE)
    return lam_fail(ctx, LAM_EINVAL, "step and search must be positive, and at most %d pixels",
                    LAM_MAX_PICTURE_SIDE);
  return LAM_OK;
}

lam_status lam_tracker_create(lam_context *ctx, const lam_array *reference,
                              const lam_tracker_options *options, lam_tracker **out) {
  *out = NULL;
  LAM_TRY(check_options(ctx, options));
  lam_tracker *tracker = *out = lam_calloc(ctx, 1, sizeof *tracker);
  if (!tracker) return LAM_ENOMEM;
  tracker->options = *options;
  tracker->options.rectangle = NULL;
  tracker->options.mask = NULL;
  LAM_TRY(lam_picture_init(ctx, reference, &tracker->reference));
  if (options->mask) LAM_TRY(copy_mask(ctx, tracker, options->mask));
  LAM_TRY(lay_grid(ctx, tracker, options));
  int32_t radius = (int32_t)options->radius;
  LAM_TRY(draw_footprint(ctx, radius, options->square, &tracker->whole));
  LAM_TRY(draw_footprint(ctx, (int32_t)lam_max(radius / 2, lam_min(radius, 6)), options->square,
                         &tracker->core));
  LAM_TRY(lam_tracker_equip(ctx, tracker));
  return mark_blanks(ctx, tracker);
}

void lam_tracker_free(lam_tracker *tracker) {
  if (!tracker) return;
  for (int i = 0; i < tracker->workbench_count; i++) release_workbench(&tracker->workbenches[i]);
  release_footprint(&tracker->whole);
  release_footprint(&tracker->core);
  lam_picture_release(&tracker->reference);
  lam_free(tracker->mask);
  lam_free(tracker->block_inside);
  lam_free(tracker->sites);
  lam_free(tracker);
}

lam_warp lam_site_warp(const lam_site *site, const lam_fit *fit) {
  return lam_warp_recentred(&fit->warp, site->x - lam_nearest_pixel(site->x),
                            site->y - lam_nearest_pixel(site->y));
}

/* back becomes back (I + grad u)^-1. */
static void move_site(const lam_picture *picture, const lam_fit *fit, lam_site *site) {
  lam_warp warp = lam_site_warp(site, fit);
  const float *u = warp.term[0];
  const float *v = warp.term[1];
  double x = site->x + u[0];
  double y = site->y + v[0];
  float determinant = (1 + u[1]) * (1 + v[2]) - u[2] * v[1];
  if (!(determinant > 0.1 && x >= 0 && x <= picture->columns - 1 && y >= 0 &&
        y <= picture->rows - 1)) {
    site->reason = LAM_LOST;
    return;
  }
  site->x = x;
  site->y = y;
  for (int i = 0; i < 2; i++) {
    float *row = site->back[i];
    float first = (row[0] * (1 + v[2]) - row[1] * v[1]) / determinant;
    row[1] = (row[1] * (1 + u[1]) - row[0] * u[2]) / determinant;
    row[0] = first;
  }
}

lam_status lam_tracker_update(lam_context *ctx, lam_tracker *tracker, const lam_fit *fits,
                              const lam_array *image) {
  LAM_TRY(lam_tracker_check_size(ctx, tracker, "the new one", image));
  lam_picture next;
  lam_status status = lam_picture_init(ctx, image, &next);
  lam_picture_release(status == LAM_OK ? &tracker->reference : &next);
  LAM_TRY(status);
  tracker->reference = next;
  tracker->updates++;
  for (int32_t node = 0; node < lam_tracker_nodes(tracker); node++)
    if (fits[node].reason == LAM_MATCHED) move_site(&next, &fits[node], &tracker->sites[node]);
    else if (tracker->sites[node].reason == LAM_MATCHED) tracker->sites[node].reason = LAM_LOST;
  return LAM_OK;
}

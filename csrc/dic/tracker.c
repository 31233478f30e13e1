#include "dic/tracker.h"

#include <math.h>

#include "base/memory.h"
#include "dic/cut.h"
#include "dic/region.h"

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

/* It keeps a rim round the centre, so that a point on a crack matches on neither side. */
static lam_status draw_side(lam_context *ctx, int32_t radius, bool square, int side,
                            lam_footprint *shape) {
  LAM_TRY(draw_footprint(ctx, radius, square, shape));
  const int *towards = LAM_SIDE_DIRECTION[side];
  double rim = (double)lam_max(2, radius / 5) * hypot(towards[0], towards[1]);
  for (int32_t dy = -radius; dy <= radius; dy++)
    for (int32_t dx = -radius; dx <= radius; dx++)
      if (dx * towards[0] + dy * towards[1] < -rim)
        shape->weight[(dy + radius) * shape->pitch + dx + radius] = 0;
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
  const lam_photo *first = &tracker->reference;
  if (image->rank == 2 && image->shape[0] == first->rows && image->shape[1] == first->columns)
    return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "the pictures differ in size: the reference has %d x %d pixels (rows x columns), "
                  "and %s has %s",
                  first->rows, first->columns, what, lam_array_shape_text(image).text);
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
  LAM_TRY(lam_photo_init(ctx, reference, &tracker->reference));
  if (options->mask) LAM_TRY(lam_region_mask(ctx, tracker, options->mask));
  LAM_TRY(lay_grid(ctx, tracker, options));
  int32_t radius = (int32_t)options->radius;
  LAM_TRY(draw_footprint(ctx, radius, options->square, &tracker->whole));
  LAM_TRY(draw_footprint(ctx, (int32_t)lam_max(radius / 2, lam_min(radius, 6)), options->square,
                         &tracker->core));
  for (int side = 0; side < LAM_SIDES; side++)
    LAM_TRY(draw_side(ctx, radius, options->square, side, &tracker->sides[side]));
  LAM_TRY(lam_tracker_equip(ctx, tracker));
  return lam_region_drop_blanks(ctx, tracker);
}

static void forget_former(lam_tracker *tracker) {
  lam_photo_release(&tracker->former_reference);
  lam_free(tracker->former_sites);
  tracker->former_sites = NULL;
}

void lam_tracker_free(lam_tracker *tracker) {
  if (!tracker) return;
  for (int i = 0; i < tracker->workbench_count; i++) release_workbench(&tracker->workbenches[i]);
  release_footprint(&tracker->whole);
  release_footprint(&tracker->core);
  for (int side = 0; side < LAM_SIDES; side++) release_footprint(&tracker->sides[side]);
  forget_former(tracker);
  lam_photo_release(&tracker->reference);
  lam_free(tracker->mask);
  lam_free(tracker->block_inside);
  lam_free(tracker->sites);
  lam_free(tracker);
}

lam_warp lam_site_warp(const lam_site *site, const lam_fit *fit) {
  return lam_warp_recentred(&fit->warp, site->x - lam_nearest_pixel(site->x),
                            site->y - lam_nearest_pixel(site->y));
}

lam_warp lam_warp_carried(const lam_tracker *tracker, const lam_fit *fits, int32_t from,
                          int32_t to) {
  const lam_site *sites = tracker->sites;
  return lam_warp_recentred(&fits[from].warp,
                            lam_nearest_pixel(sites[to].x) - lam_nearest_pixel(sites[from].x),
                            lam_nearest_pixel(sites[to].y) - lam_nearest_pixel(sites[from].y));
}

/* back becomes back (I + grad u)^-1. */
static void move_site(const lam_photo *picture, const lam_fit *fit, lam_site *site) {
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

static void swap_with_former(lam_tracker *tracker) {
  lam_photo reference = tracker->reference;
  lam_site *sites = tracker->sites;
  tracker->reference = tracker->former_reference;
  tracker->sites = tracker->former_sites;
  tracker->former_reference = reference;
  tracker->former_sites = sites;
}

lam_status lam_tracker_update(lam_context *ctx, lam_tracker *tracker, const lam_fit *fits,
                              const lam_array *image) {
  LAM_TRY(lam_tracker_check_size(ctx, tracker, "the new one", image));
  forget_former(tracker);
  LAM_TRY(lam_photo_init(ctx, image, &tracker->former_reference));
  lam_site *sites = tracker->former_sites =
      lam_alloc(ctx, lam_tracker_nodes(tracker), sizeof *sites);
  if (!sites) return LAM_ENOMEM;
  for (int32_t node = 0; node < lam_tracker_nodes(tracker); node++) {
    sites[node] = tracker->sites[node];
    if (fits[node].reason == LAM_MATCHED) move_site(&tracker->reference, &fits[node], &sites[node]);
    else if (sites[node].reason == LAM_MATCHED) sites[node].reason = LAM_LOST;
  }
  swap_with_former(tracker);
  tracker->updates++;
  return LAM_OK;
}

bool lam_tracker_revert(lam_tracker *tracker) {
  if (!tracker->former_sites) return false;
  swap_with_former(tracker);
  forget_former(tracker);
  tracker->updates--;
  return true;
}

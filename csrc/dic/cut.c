#include "dic/cut.h"

#include <math.h>
#include <string.h>

/* Of a whole subset. A right-angled corner keeps a little more. */
static const double LEAST_SHARE = 0.22;

/* Closed ranges of x and y. */
typedef struct {
  double low[2], high[2];
} box;

static box box_round(double x, double y, double x_reach, double y_reach) {
  return (box){{x - x_reach, y - y_reach}, {x + x_reach, y + y_reach}};
}

static bool holds(box outer, box inner) {
  return inner.low[0] >= outer.low[0] && inner.low[1] >= outer.low[1] &&
         inner.high[0] <= outer.high[0] && inner.high[1] <= outer.high[1];
}

static box picture_box(const lam_photo *picture, int edge) {
  return (box){{edge, edge}, {picture->columns - 1 - edge, picture->rows - 1 - edge}};
}

static box rectangle_box(lam_rectangle r) {
  return (box){{(double)r.x - 0.5, (double)r.y - 0.5},
               {(double)(r.x + r.width) - 0.5, (double)(r.y + r.height) - 0.5}};
}

typedef struct {
  const lam_tracker *tracker;
  const lam_site *site;
  lam_cutting how;
  int32_t x, y;            /* the subset's centre */
  double first_x, first_y; /* where the point was in the first reference */
} cutter;

static cutter cutter_for(const lam_tracker *tracker, int32_t node, lam_cutting how) {
  const lam_site *site = &tracker->sites[node];
  return (cutter){tracker,
                  site,
                  how,
                  lam_nearest_pixel(site->x),
                  lam_nearest_pixel(site->y),
                  lam_first_x(tracker, node),
                  lam_first_y(tracker, node)};
}

/* Each of these three bounds where the pixels within `reach` of offset (dx, dy) are. */

static box in_reference(const cutter *c, int32_t dx, int32_t dy, double reach) {
  return box_round(c->x + dx, c->y + dy, reach, reach);
}

static box in_first_reference(const cutter *c, int32_t dx, int32_t dy, double reach) {
  const float(*back)[2] = c->site->back;
  double x = c->x + dx - c->site->x;
  double y = c->y + dy - c->site->y;
  return box_round(c->first_x + back[0][0] * x + back[0][1] * y,
                   c->first_y + back[1][0] * x + back[1][1] * y,
                   reach * (fabsf(back[0][0]) + fabsf(back[0][1])),
                   reach * (fabsf(back[1][0]) + fabsf(back[1][1])));
}

static box in_deformed(const cutter *c, int32_t dx, int32_t dy, double reach) {
  const float *u = c->how.guess->term[0];
  const float *v = c->how.guess->term[1];
  return box_round(c->x + dx + (double)u[0] + (double)u[1] * dx + (double)u[2] * dy,
                   c->y + dy + (double)v[0] + (double)v[1] * dx + (double)v[2] * dy,
                   reach * (fabsf(1 + u[1]) + fabsf(u[2])),
                   reach * (fabsf(v[1]) + fabsf(1 + v[2])));
}

/* Exact for one pixel. For more it goes by whole blocks, and may say no where it could say yes. */
static bool in_mask(const lam_tracker *tracker, box first) {
  const lam_photo *picture = &tracker->reference;
  if (!holds(rectangle_box((lam_rectangle){0, 0, picture->columns, picture->rows}), first))
    return false;
  int64_t left = lam_nearest_pixel(first.low[0]);
  int64_t top = lam_nearest_pixel(first.low[1]);
  int64_t right = lam_min(lam_nearest_pixel(first.high[0]), picture->columns - 1);
  int64_t bottom = lam_min(lam_nearest_pixel(first.high[1]), picture->rows - 1);
  if (left >= right && top >= bottom) return tracker->mask[bottom * picture->columns + right];
  int64_t across = lam_ceil_div(picture->columns, LAM_MASK_BLOCK);
  for (int64_t row = top / LAM_MASK_BLOCK; row <= bottom / LAM_MASK_BLOCK; row++)
    for (int64_t column = left / LAM_MASK_BLOCK; column <= right / LAM_MASK_BLOCK; column++)
      if (!tracker->block_inside[row * across + column]) return false;
  return true;
}

static inline bool is_uncut(const cutter *c, int32_t dx, int32_t dy, double reach) {
  const lam_tracker *tracker = c->tracker;
  box usable = picture_box(&tracker->reference, LAM_PICTURE_EDGE);
  if (!holds(usable, in_reference(c, dx, dy, reach))) return false;
  if (c->how.guess && !holds(usable, in_deformed(c, dx, dy, reach))) return false;
  if (!tracker->mask && !c->how.at_rectangle) return true;
  box first = in_first_reference(c, dx, dy, reach);
  if (c->how.at_rectangle && !holds(rectangle_box(tracker->rectangle), first)) return false;
  return !tracker->mask || in_mask(tracker, first);
}

/* Floods from the centre, so that nothing beyond a slit in the mask is kept. Returns the share. */
static double flood(const cutter *c, lam_workbench *bench) {
  const lam_footprint *shape = c->how.shape;
  int32_t radius = shape->radius;
  int32_t size = (2 * radius + 1) * shape->pitch;
  float *weight = bench->cut;
  memset(weight, 0, (size_t)size * sizeof *weight);
  int32_t *queue = bench->queue;
  int32_t count = 0;
  int32_t centre = radius * shape->pitch + radius;
  if (is_uncut(c, 0, 0, 0)) weight[queue[count++] = centre] = 1;
  for (int32_t done = 0; done < count; done++) {
    int32_t dx = queue[done] % shape->pitch - radius;
    int32_t dy = queue[done] / shape->pitch - radius;
    for (int side = 0; side < 4; side++) {
      const int *step = LAM_SIDE_DIRECTION[side];
      int32_t at = queue[done] + step[0] + step[1] * shape->pitch;
      if (at < 0 || at >= size || weight[at] != 0 || shape->weight[at] == 0) continue;
      if (is_uncut(c, dx + step[0], dy + step[1], 0)) weight[queue[count++] = at] = 1;
    }
  }
  int32_t whole = 0;
  for (int32_t row = 0; row <= 2 * radius; row++) whole += 2 * shape->reach[row] + 1;
  return (double)count / whole;
}

bool lam_cut_subset(const lam_context *ctx, const lam_tracker *tracker, int32_t node,
                    lam_cutting how, lam_workbench *bench) {
  cutter c = cutter_for(tracker, node, how);
  bench->shape = *how.shape;
  if (!is_uncut(&c, 0, 0, how.shape->radius)) {
    if (flood(&c, bench) < LEAST_SHARE) return false;
    bench->shape.weight = bench->cut;
  }
  bench->subset.x = c.x;
  bench->subset.y = c.y;
  bench->subset.terms = how.terms;
  LAM_DISPATCH(ctx, lam_subset_gather)(&bench->subset, &tracker->reference, &bench->shape);
  return true;
}

lam_fit lam_cut_and_fit(const lam_context *ctx, lam_tracker *tracker, const lam_spline *deformed,
                        int32_t node, lam_cutting how, int patience, int worker) {
  lam_workbench *bench = &tracker->workbenches[worker];
  if (lam_cut_subset(ctx, tracker, node, how, bench)) {
    lam_fit_limits limits = {tracker->options.least_correlation, patience};
    return lam_fit_subset(ctx, &bench->subset, deformed, *how.guess, limits);
  }
  how.guess = NULL;
  bool was_in_view = lam_cut_subset(ctx, tracker, node, how, bench);
  return (lam_fit){.correlation = NAN,
                   .uncertainty = NAN,
                   .reason = was_in_view ? LAM_OUT_OF_VIEW : LAM_TOO_SMALL};
}

bool lam_cut_by_rectangle(const lam_tracker *tracker, int32_t node) {
  lam_rectangle r = tracker->rectangle;
  if (r.width == tracker->reference.columns && r.height == tracker->reference.rows) return false;
  cutter c = cutter_for(tracker, node, (lam_cutting){0});
  return !holds(rectangle_box(r), in_first_reference(&c, 0, 0, tracker->whole.radius));
}

#include "heat/outline.h"

#include <math.h>

static lam_point minus(lam_point a, lam_point b) { return (lam_point){a.x - b.x, a.y - b.y}; }
static double dot(lam_point a, lam_point b) { return a.x * b.x + a.y * b.y; }
static double cross(lam_point a, lam_point b) { return a.x * b.y - a.y * b.x; }
static double norm(lam_point a) { return sqrt(dot(a, a)); }

/* Side i runs from corner i to the next. */
static lam_point side_end(const lam_outline *outline, int32_t i) {
  return outline->corner[i + 1 < outline->corners ? i + 1 : 0];
}

static lam_point side(const lam_outline *outline, int32_t i) {
  return minus(side_end(outline, i), outline->corner[i]);
}

static double signed_area(const lam_outline *outline) {
  double twice = 0;
  for (int32_t i = 0; i < outline->corners; i++)
    twice += cross(minus(outline->corner[i], outline->corner[0]), side(outline, i));
  return twice / 2;
}

static lam_point side_normal(const lam_outline *outline, int32_t i) {
  lam_point along = side(outline, i);
  double scale = copysign(1 / norm(along), signed_area(outline));
  return (lam_point){along.y * scale, -along.x * scale};
}

lam_box lam_outline_box(const lam_outline *outline) {
  lam_point diagonal = {1, 1};
  if (!outline->corners)
    return (lam_box){lam_point_along(outline->centre, diagonal, -outline->radius),
                     lam_point_along(outline->centre, diagonal, outline->radius)};
  lam_box box = {outline->corner[0], outline->corner[0]};
  for (const lam_point *p = outline->corner; p < outline->corner + outline->corners; p++)
    box = (lam_box){{fmin(box.low.x, p->x), fmin(box.low.y, p->y)},
                    {fmax(box.high.x, p->x), fmax(box.high.y, p->y)}};
  return box;
}

double lam_outline_area(const lam_outline *outline) {
  return outline->corners ? fabs(signed_area(outline)) : M_PI * outline->radius * outline->radius;
}

double lam_outline_length(const lam_outline *outline) {
  double length = outline->corners ? 0 : 2 * M_PI * outline->radius;
  for (int32_t i = 0; i < outline->corners; i++) length += norm(side(outline, i));
  return length;
}

/* Whether side j reaches the line of side i. */
static bool straddles(const lam_outline *outline, int32_t i, int32_t j) {
  lam_point start = minus(outline->corner[j], outline->corner[i]);
  lam_point end = minus(side_end(outline, j), outline->corner[i]);
  return cross(side(outline, i), start) * cross(side(outline, i), end) <= 0;
}

/* Sides on one line straddle each other, or seem to by rounding, even when they are far apart. */
static bool sides_meet(const lam_outline *outline, int32_t i, int32_t j) {
  lam_point along = side(outline, i);
  double start = dot(minus(outline->corner[j], outline->corner[i]), along);
  double end = dot(minus(side_end(outline, j), outline->corner[i]), along);
  if ((start < 0 && end < 0) || (start > dot(along, along) && end > dot(along, along)))
    return false;
  return straddles(outline, i, j) && straddles(outline, j, i);
}

bool lam_outline_meets_itself(const lam_outline *outline) {
  for (int32_t i = 0; i < outline->corners; i++)
    for (int32_t j = i + 2; j < outline->corners - (i == 0); j++)
      if (sides_meet(outline, i, j)) return true;
  return false;
}

static lam_rim circle_rim(const lam_outline *outline, lam_point normal) {
  return (lam_rim){lam_point_along(outline->centre, normal, outline->radius), normal};
}

double lam_outline_depth(const lam_outline *outline, lam_point p, lam_rim *nearest) {
  if (!outline->corners) {
    lam_point out = minus(p, outline->centre);
    double r = norm(out);
    *nearest = circle_rim(outline, r > 0 ? (lam_point){out.x / r, out.y / r} : (lam_point){1, 0});
    return outline->radius - r;
  }
  double least = INFINITY;
  int32_t nearest_side = 0;
  bool inside = false;
  for (int32_t i = 0; i < outline->corners; i++) {
    lam_point along = side(outline, i);
    lam_point offset = minus(p, outline->corner[i]);
    double end_y = side_end(outline, i).y;
    if ((offset.y < 0) != (p.y < end_y) && (cross(along, offset) > 0) == (along.y > 0))
      inside = !inside;
    double share = dot(offset, along) / dot(along, along);
    lam_point gap = lam_point_along(offset, along, share < 0 ? 0 : share > 1 ? -1 : -share);
    if (!(dot(gap, gap) < least)) continue;
    least = dot(gap, gap);
    nearest_side = i;
    nearest->at = minus(p, gap);
  }
  nearest->normal = side_normal(outline, nearest_side);
  return inside ? sqrt(least) : -sqrt(least);
}

lam_rim lam_outline_rim(const lam_outline *outline, double share) {
  if (!outline->corners)
    return circle_rim(outline, (lam_point){cos(2 * M_PI * share), sin(2 * M_PI * share)});
  double left = share * lam_outline_length(outline);
  int32_t i = 0;
  while (i + 1 < outline->corners && left > norm(side(outline, i)))
    left -= norm(side(outline, i++));
  lam_point along = side(outline, i);
  return (lam_rim){lam_point_along(outline->corner[i], along, left / norm(along)),
                   side_normal(outline, i)};
}

double lam_outline_exit(const lam_outline *outline, lam_point from, lam_point direction,
                        double farthest, lam_point *normal) {
  double squared = dot(direction, direction);
  if (squared == 0) return INFINITY;
  if (!outline->corners) {
    lam_point out = minus(from, outline->centre);
    lam_point end = lam_point_along(out, direction, farthest);
    if (dot(end, end) < outline->radius * outline->radius) return INFINITY;
    double half = dot(out, direction);
    double inside = outline->radius * outline->radius - dot(out, out);
    double reach = (sqrt(half * half + squared * (inside > 0 ? inside : 0)) - half) / squared;
    out = lam_point_along(out, direction, reach);
    *normal = lam_point_along((lam_point){0, 0}, out, 1 / outline->radius);
    return reach;
  }
  double least = INFINITY;
  int32_t struck = 0;
  for (int32_t i = 0; i < outline->corners; i++) {
    lam_point along = side(outline, i);
    lam_point offset = minus(outline->corner[i], from);
    double turn = cross(direction, along);
    double place = cross(offset, direction) * turn; /* along the side, times turn^2 */
    if (turn == 0 || place < 0 || place > turn * turn) continue;
    double reach = cross(offset, along) / turn;
    if (reach >= 0 && reach < least) least = reach, struck = i;
  }
  *normal = side_normal(outline, struck);
  return least < INFINITY ? least : 0; /* it began a rounding error outside */
}

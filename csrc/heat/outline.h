/* The outline of a defect, seen through the plate: a circle or a polygon. Lengths are in mm. */
#ifndef LAM_OUTLINE_H
#define LAM_OUTLINE_H

#include "base/context.h"

typedef struct {
  double x, y;
} lam_point;

typedef struct {
  int32_t corners;         /* 0 for a circle */
  const lam_point *corner; /* borrowed; in either sense */
  lam_point centre;        /* of a circle */
  double radius;
} lam_outline;

typedef struct {
  lam_point low, high;
} lam_box;

/* A point of the outline, and the unit normal there that points out of the shape. */
typedef struct {
  lam_point at, normal;
} lam_rim;

static inline lam_point lam_point_along(lam_point from, lam_point direction, double distance) {
  return (lam_point){from.x + distance * direction.x, from.y + distance * direction.y};
}

lam_box lam_outline_box(const lam_outline *outline);
double lam_outline_area(const lam_outline *outline);
double lam_outline_length(const lam_outline *outline);
bool lam_outline_meets_itself(const lam_outline *outline);

/* How far inside `p` is; negative outside. Also gives the nearest point of the outline. */
double lam_outline_depth(const lam_outline *outline, lam_point p, lam_rim *nearest);

/* The point at `share` of the way round. */
lam_rim lam_outline_rim(const lam_outline *outline, double share);

/* The multiple of `direction` at which a ray from inside leaves; the normal there is written too.
 * Any value past `farthest` may come back as INFINITY. */
double lam_outline_exit(const lam_outline *outline, lam_point from, lam_point direction,
                        double farthest, lam_point *normal);

#endif

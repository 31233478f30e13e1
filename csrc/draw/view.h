/* How data maps to the page, whose unit is the point and whose y runs down. */
#ifndef LAM_VIEW_H
#define LAM_VIEW_H

#include <math.h>

#include "base/context.h"

typedef struct {
  double x, y;
} lam_xy;

typedef struct {
  double left, top, right, bottom;
} lam_box;

/* Puts `low` at `from` and `high` at `to`. On a logarithmic scale both are logarithms already. */
typedef struct {
  double low, high, from, to;
  bool log;
} lam_scale;

typedef struct {
  lam_scale x, y;
} lam_view;

typedef struct {
  const double *x, *y;
  int64_t count;
} lam_series;

/* Not finite for a value that the scale cannot show. */
static inline double lam_scale_place(const lam_scale *scale, double value) {
  double fraction = ((scale->log ? log10(value) : value) - scale->low) / (scale->high - scale->low);
  return scale->from + fraction * (scale->to - scale->from);
}

static inline lam_xy lam_view_place(const lam_view *view, const lam_series *series, int64_t i) {
  return (lam_xy){lam_scale_place(&view->x, series->x[i]), lam_scale_place(&view->y, series->y[i])};
}

static inline bool lam_point_is_finite(lam_xy p) { return isfinite(p.x) && isfinite(p.y); }

static inline bool lam_box_holds(const lam_box *box, lam_xy p) {
  return p.x >= box->left && p.x <= box->right && p.y >= box->top && p.y <= box->bottom;
}

/* The rectangle that the view fills, grown by `margin` on every side. */
lam_box lam_view_box(const lam_view *view, double margin);

/* Shortens the segment to its part inside the box. Returns false if there is none. */
bool lam_box_clip(const lam_box *box, lam_xy *start, lam_xy *end);

/* Whether any point, or with `joined` any segment between neighbours, falls in the box. */
bool lam_series_touches(const lam_series *series, const lam_view *view, const lam_box *box,
                        bool joined);

/* Of the finite values. Without any, low is infinity and high is minus infinity. */
typedef struct {
  double low, high, least_positive;
} lam_extent;
lam_extent lam_extent_of(const double values[], int64_t count);

#endif

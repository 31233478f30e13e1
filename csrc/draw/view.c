#include "draw/view.h"

lam_box lam_view_box(const lam_view *view, double margin) {
  const lam_scale *x = &view->x;
  const lam_scale *y = &view->y;
  return (lam_box){fmin(x->from, x->to) - margin, fmin(y->from, y->to) - margin,
                   fmax(x->from, x->to) + margin, fmax(y->from, y->to) + margin};
}

/* Slides `p` towards `other` until it lies between low and high in x; false if it never does. */
static bool slide(lam_xy *p, lam_xy other, double low, double high) {
  if (p->x >= low && p->x <= high) return true;
  double edge = p->x < low ? low : high;
  if (p->x < low ? other.x < low : other.x > high) return false;
  /* Measured from the nearer end, since the farther one may be too far off to keep any digits. */
  lam_xy base = fabs(p->x - edge) < fabs(other.x - edge) ? *p : other;
  *p = (lam_xy){edge, base.y + (edge - base.x) * ((other.y - p->y) / (other.x - p->x))};
  return isfinite(p->y);
}

static bool clip_and_transpose(lam_xy *start, lam_xy *end, double low, double high) {
  if (!slide(start, *end, low, high) || !slide(end, *start, low, high)) return false;
  *start = (lam_xy){start->y, start->x};
  *end = (lam_xy){end->y, end->x};
  return true;
}

bool lam_box_clip(const lam_box *box, lam_xy *start, lam_xy *end) {
  return lam_point_is_finite(*start) && lam_point_is_finite(*end) &&
         clip_and_transpose(start, end, box->left, box->right) &&
         clip_and_transpose(start, end, box->top, box->bottom);
}

bool lam_series_touches(const lam_series *series, const lam_view *view, const lam_box *box,
                        bool joined) {
  lam_xy previous = {NAN, NAN};
  for (int64_t i = 0; i < series->count; i++) {
    lam_xy start = previous;
    lam_xy end = previous = lam_view_place(view, series, i);
    if (lam_box_holds(box, end) || (joined && lam_box_clip(box, &start, &end))) return true;
  }
  return false;
}

lam_extent lam_extent_of(const double values[], int64_t count) {
  lam_extent extent = {INFINITY, -INFINITY, INFINITY};
  for (int64_t i = 0; i < count; i++) {
    double value = values[i];
    if (!isfinite(value)) continue;
    double positive = value > 0 ? value : INFINITY;
    extent.low = value < extent.low ? value : extent.low;
    extent.high = value > extent.high ? value : extent.high;
    extent.least_positive = positive < extent.least_positive ? positive : extent.least_positive;
  }
  return extent;
}

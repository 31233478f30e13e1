#include "draw/series.h"

#include "draw/stipple.h"

/* Past these, a series becomes a picture. */
enum { MAX_VECTOR_DOTS = 2000, MAX_VECTOR_CORNERS = 12000 };

/* Of consecutive points in one pixel column only the first, the two extremes and the last change
 * what is seen, so only they reach the path. */
typedef struct {
  cairo_t *cairo; /* NULL to count corners without drawing */
  double resolution;
  int64_t corners;
  int64_t column, held;
  lam_xy top, bottom, last, written;
  bool top_is_later;
} thinner;

static bool same_point(lam_xy a, lam_xy b) { return a.x == b.x && a.y == b.y; }

static void write_corner(thinner *path, lam_xy p) {
  if (path->cairo) cairo_line_to(path->cairo, p.x, p.y);
  path->written = p;
  path->corners++;
}

static void flush_column(thinner *path) {
  const lam_xy corners[] = {path->top_is_later ? path->bottom : path->top,
                            path->top_is_later ? path->top : path->bottom, path->last};
  for (int i = 0; i < 3 && path->held > 1; i++)
    if (!same_point(corners[i], path->written)) write_corner(path, corners[i]);
  path->held = 0;
}

static void extend(thinner *path, lam_xy p) {
  int64_t column = (int64_t)(p.x * path->resolution);
  if (path->held == 0 || column != path->column) {
    flush_column(path);
    write_corner(path, p);
    path->column = column;
    path->top = path->bottom = p;
  } else if (p.y < path->top.y) {
    path->top = p;
    path->top_is_later = true;
  } else if (p.y > path->bottom.y) {
    path->bottom = p;
    path->top_is_later = false;
  }
  path->last = p;
  path->held++;
}

static void lift(thinner *path) {
  flush_column(path);
  if (path->cairo) cairo_new_sub_path(path->cairo);
}

/* The part of the view that is on the page, with room for the pen. */
static lam_box visible_box(const lam_canvas *canvas, const lam_pen *pen, const lam_view *view) {
  lam_box box = lam_view_box(view, pen->width);
  return (lam_box){fmax(box.left, 0), fmax(box.top, 0), fmin(box.right, canvas->page.right),
                   fmin(box.bottom, canvas->page.bottom)};
}

/* Stops early once the path has too many corners. */
static void trace(thinner *path, const lam_box *box, const lam_view *view,
                  const lam_series *series) {
  lam_xy previous = {NAN, NAN};
  for (int64_t i = 0; i < series->count && path->corners <= MAX_VECTOR_CORNERS; i++) {
    lam_xy start = previous;
    lam_xy end = previous = lam_view_place(view, series, i);
    if (!lam_point_is_finite(start)) start = end; /* a lone point shows as the pen's round cap */
    bool continues = path->held > 0 && same_point(start, path->last);
    if (!lam_box_clip(box, &start, &end)) continue;
    if (!continues) {
      lift(path);
      write_corner(path, (lam_xy){start.x - 0.01, start.y}); /* dashes skip what has no length */
    }
    extend(path, end);
  }
  lift(path);
}

static lam_status stipple_line(lam_canvas *canvas, const lam_pen *pen, const lam_box *box,
                               const lam_view *view, const lam_series *series) {
  lam_stipple stipple;
  LAM_TRY(lam_stipple_start(canvas, box, &stipple));
  lam_xy previous = {NAN, NAN};
  for (int64_t i = 0; i < series->count; i++) {
    lam_xy start = previous;
    lam_xy end = previous = lam_view_place(view, series, i);
    lam_stipple_add(&stipple, end);
    if (!lam_box_clip(box, &start, &end)) continue;
    lam_xy span = {end.x - start.x, end.y - start.y};
    int steps = 1 + (int)(fmax(fabs(span.x), fabs(span.y)) * canvas->resolution);
    lam_xy step = {span.x / steps, span.y / steps};
    for (int k = 1; k < steps; k++)
      lam_stipple_add(&stipple, (lam_xy){start.x + k * step.x, start.y + k * step.y});
  }
  return lam_stipple_finish(&stipple, pen);
}

lam_status lam_draw_line(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                         const lam_series *series) {
  lam_box box = visible_box(canvas, pen, view);
  thinner trial = {.resolution = canvas->resolution};
  trace(&trial, &box, view, series);
  if (trial.corners > MAX_VECTOR_CORNERS) return stipple_line(canvas, pen, &box, view, series);
  lam_canvas_use_pen(canvas, pen);
  trace(&(thinner){.cairo = canvas->cairo, .resolution = canvas->resolution}, &box, view, series);
  cairo_stroke(canvas->cairo);
  return LAM_OK;
}

lam_status lam_draw_dots(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                         const lam_series *series) {
  lam_box box = visible_box(canvas, pen, view);
  if (series->count > MAX_VECTOR_DOTS) {
    lam_stipple stipple;
    LAM_TRY(lam_stipple_start(canvas, &box, &stipple));
    for (int64_t i = 0; i < series->count; i++)
      lam_stipple_add(&stipple, lam_view_place(view, series, i));
    return lam_stipple_finish(&stipple, pen);
  }
  lam_canvas_use_pen(canvas, pen);
  for (int64_t i = 0; i < series->count; i++) {
    lam_xy p = lam_view_place(view, series, i);
    if (!lam_box_holds(&box, p)) continue;
    cairo_arc(canvas->cairo, p.x, p.y, pen->width / 2, 0, 2 * M_PI);
    cairo_fill(canvas->cairo);
  }
  return LAM_OK;
}

/* A lower edge that a logarithmic scale cannot show runs off the view instead of leaving a gap. */
static bool is_banded(const lam_view *view, const lam_series *low, const lam_series *high,
                      int64_t i) {
  return isfinite(low->y[i]) && lam_point_is_finite(lam_view_place(view, high, i));
}

static lam_xy band_edge(const lam_view *view, const lam_series *series, int64_t i) {
  lam_xy p = lam_view_place(view, series, i);
  if (isnan(p.y)) p.y = lam_scale_place(&view->y, 0);
  return lam_canvas_confine(p);
}

void lam_draw_band(lam_canvas *canvas, const lam_pen *pen, const lam_view *view,
                   const lam_series *low, const lam_series *high) {
  thinner path = {.cairo = canvas->cairo, .resolution = canvas->resolution};
  lam_canvas_use_pen(canvas, pen);
  for (int64_t first = 0, end = 0; first < high->count; first = ++end) {
    for (; end < high->count && is_banded(view, low, high, end); end++)
      extend(&path, band_edge(view, high, end));
    flush_column(&path);
    for (int64_t i = end - 1; i >= first; i--) extend(&path, band_edge(view, low, i));
    lift(&path);
  }
  cairo_fill(canvas->cairo);
}

/* Draws each element on the pixels that it covers, by inverting its bilinear map. */
#include <math.h>

#include "base/parallel.h"
#include "dic/motion.h"

enum { BAND_ROWS = 128, MOST_STEPS = 12 };

/* In the element's own coordinates. The overlap closes the seams that rounding would leave. */
static const double LAST_STEP = 1e-6, OVERLAP = 1e-9;

typedef struct {
  const lam_mesh_view *view;
  const lam_motion *out;
} mesh_job;

/* f(s, t) = origin + s along + t up + s t twist, with s and t from 0 to 1 in the element. */
typedef struct {
  double origin, along, up, twist;
} bilinear;

typedef struct {
  double low, high;
} interval;

typedef struct {
  bilinear x, y, u, v;
  interval s, t; /* the part that is drawn */
} patch;

static bilinear through(const double (*values)[2], const int32_t corner[4], int axis) {
  double a = values[corner[0]][axis], b = values[corner[1]][axis];
  double c = values[corner[2]][axis], d = values[corner[3]][axis];
  return (bilinear){a, b - a, d - a, a - b + c - d};
}

static inline double value_at(const bilinear *f, double s, double t) {
  return f->origin + s * f->along + t * (f->up + s * f->twist);
}

/* An element goes on by `beyond` past those of two opposite sides that lie on the boundary. */
static interval drawn_part(int exposed, int low_side, int high_side, double beyond) {
  return (interval){-OVERLAP - (exposed >> low_side & 1 ? beyond : 0),
                    1 + OVERLAP + (exposed >> high_side & 1 ? beyond : 0)};
}

static patch patch_of(const lam_mesh_view *view, int32_t element) {
  const lam_mesh *mesh = view->mesh;
  const int32_t *corner = lam_mesh_nodes_of(mesh, element);
  patch p = {.x = through(view->position, corner, 0),
             .y = through(view->position, corner, 1),
             .u = through(view->displacement, corner, 0),
             .v = through(view->displacement, corner, 1)};
  double width = sqrt(p.x.along * p.x.along + p.y.along * p.y.along);
  double height = sqrt(p.x.up * p.x.up + p.y.up * p.y.up);
  p.s = drawn_part(mesh->exposed[element], 3, 1, view->reach / width);
  p.t = drawn_part(mesh->exposed[element], 0, 2, view->reach / height);
  return p;
}

/* The pixels from `begin` to before `end` that lie between the patch's corners along one axis. */
static void covered(const patch *p, const bilinear *axis, int64_t *begin, int64_t *end) {
  double low = (double)*end, high = (double)*begin - 1;
  for (int i = 0; i < 4; i++) {
    double at = value_at(axis, i & 1 ? p->s.high : p->s.low, i & 2 ? p->t.high : p->t.low);
    low = at < low ? at : low;
    high = at > high ? at : high;
  }
  if (low > (double)*begin) *begin = (int64_t)ceil(low);
  if (high < (double)(*end - 1)) *end = (int64_t)floor(high) + 1;
}

/* Newton's method, from the element's centre. False if the point is not in the patch. */
static bool locate(const patch *p, double x, double y, double *s, double *t) {
  *s = *t = 0.5;
  for (int step = 0; step < MOST_STEPS; step++) {
    double xs = p->x.along + *t * p->x.twist, xt = p->x.up + *s * p->x.twist;
    double ys = p->y.along + *t * p->y.twist, yt = p->y.up + *s * p->y.twist;
    double dx = x - value_at(&p->x, *s, *t), dy = y - value_at(&p->y, *s, *t);
    double scale = 1 / (xs * yt - xt * ys);
    double ds = scale * (yt * dx - xt * dy), dt = scale * (xs * dy - ys * dx);
    *s += ds, *t += dt;
    if (fabs(ds) + fabs(dt) < LAST_STEP)
      return *s >= p->s.low && *s <= p->s.high && *t >= p->t.low && *t <= p->t.high;
  }
  return false;
}

static void draw_patch(const patch *p, int64_t top, int64_t bottom, const lam_motion *out) {
  int64_t left = 0, right = out->columns;
  covered(p, &p->y, &top, &bottom);
  if (top >= bottom) return;
  covered(p, &p->x, &left, &right);
  for (int64_t row = top; row < bottom; row++)
    for (int64_t column = left; column < right; column++) {
      double s, t;
      if (!locate(p, (double)column, (double)row, &s, &t)) continue;
      out->u[row * out->columns + column] = (float)value_at(&p->u, s, t);
      out->v[row * out->columns + column] = (float)value_at(&p->v, s, t);
    }
}

static void draw_band(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const mesh_job *job = data;
  const lam_motion *out = job->out;
  for (int64_t i = begin * out->columns; i < end * out->columns; i++) out->u[i] = out->v[i] = NAN;
  for (int32_t element = 0; element < job->view->mesh->elements; element++) {
    patch p = patch_of(job->view, element);
    draw_patch(&p, begin, end, out);
  }
}

void lam_motion_of_mesh(lam_context *ctx, const lam_mesh_view *view, const lam_motion *out) {
  mesh_job job = {view, out};
  lam_parallel_for(ctx, out->rows, BAND_ROWS, draw_band, &job);
}

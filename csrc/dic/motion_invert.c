/* Finds the point p that lands on each pixel x, from p + u(p) = x, by Newton's method. */
#include <math.h>

#include "base/parallel.h"
#include "dic/motion.h"

enum { TAPS = 4, MOST_STEPS = 24, ROW_GRAIN = 8 };

/* The error after a step is of the order of its square. */
static const double LAST_STEP = 1e-3;

typedef struct {
  const lam_array *field[2];
  const lam_motion *out;
} invert_job;

typedef struct {
  double x, y;
} point;

/* The cubic through four pixels, which move inwards at the picture's edge. */
typedef struct {
  int64_t first;
  double value[TAPS], slope[TAPS];
} stencil;

static inline stencil stencil_at(double position, int64_t length) {
  double last = (double)(length - 1);
  double inside = position > 0 ? (position < last ? position : last) : 0;
  int64_t first = lam_min(lam_max((int64_t)inside - 1, 0), length - TAPS);
  double a = inside - (double)first, b = a - 1, c = a - 2, d = a - 3;
  double half = inside == position ? 0.5 : 0, sixth = 1.0 / 6, third = half * (1.0 / 3);
  return (stencil){first,
                   {-sixth * b * c * d, 0.5 * a * c * d, -0.5 * a * b * d, sixth * a * b * c},
                   {-third * (b * c + (b + c) * d), half * (a * c + (a + c) * d),
                    -half * (a * b + (a + b) * d), third * (a * b + (a + b) * c)}};
}

typedef struct {
  double value, by_x, by_y;
} reading;

static inline reading read_field(const lam_array *field, const stencil *down,
                                 const stencil *across) {
  const double *corner = (const double *)field->data + down->first * field->stride[0] +
                         across->first * field->stride[1];
  reading result = {0};
  for (int i = 0; i < TAPS; i++) {
    double value = 0, slope = 0;
    for (int j = 0; j < TAPS; j++) {
      double item = corner[i * field->stride[0] + j * field->stride[1]];
      value += across->value[j] * item;
      slope += across->slope[j] * item;
    }
    result.value += down->value[i] * value;
    result.by_x += down->value[i] * slope;
    result.by_y += down->slope[i] * value;
  }
  return result;
}

/* NaN if the steps do not settle, as in the gap of a crack. */
static point find_source(const invert_job *job, point pixel, point p) {
  for (int step = 0; step < MOST_STEPS && !isnan(p.x + p.y); step++) {
    stencil down = stencil_at(p.y, job->out->rows), across = stencil_at(p.x, job->out->columns);
    reading u = read_field(job->field[0], &down, &across);
    reading v = read_field(job->field[1], &down, &across);
    point miss = {pixel.x - p.x - u.value, pixel.y - p.y - v.value};
    double scale = 1 / ((1 + u.by_x) * (1 + v.by_y) - u.by_y * v.by_x);
    point move = {scale * ((1 + v.by_y) * miss.x - u.by_y * miss.y),
                  scale * ((1 + u.by_x) * miss.y - v.by_x * miss.x)};
    p = (point){p.x + move.x, p.y + move.y};
    if (fabs(move.x) + fabs(move.y) < LAST_STEP) return p;
  }
  return (point){NAN, NAN};
}

static bool is_inside(const lam_motion *picture, point p) {
  return p.x >= 0 && p.y >= 0 && p.x <= (double)(picture->columns - 1) &&
         p.y <= (double)(picture->rows - 1);
}

/* A guess from the two pixels before usually needs one step. Beyond the picture the field tells
 * nothing of the way back, so there the search starts afresh, from the pixel itself. */
static void invert_rows(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const invert_job *job = data;
  const lam_motion *out = job->out;
  for (int64_t row = begin; row < end; row++) {
    point last = {NAN, NAN}, guess = last;
    for (int64_t column = 0; column < out->columns; column++) {
      point pixel = {(double)column, (double)row}, source = {NAN, NAN};
      if (is_inside(out, guess)) source = find_source(job, pixel, guess);
      if (isnan(source.x)) source = find_source(job, pixel, pixel);
      out->u[row * out->columns + column] = (float)(pixel.x - source.x);
      out->v[row * out->columns + column] = (float)(pixel.y - source.y);
      guess = (point){2 * source.x - last.x, 2 * source.y - last.y};
      last = source;
    }
  }
}

void lam_motion_invert(lam_context *ctx, const lam_array *u, const lam_array *v,
                       const lam_motion *out) {
  invert_job job = {{u, v}, out};
  lam_parallel_for(ctx, out->rows, ROW_GRAIN, invert_rows, &job);
}

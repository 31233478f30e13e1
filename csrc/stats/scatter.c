#include "stats/scatter.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "stats/order.h"

enum {
  RING = 6,      /* the neighbours that a node of a mesh has */
  SAMPLES = 511, /* points that tell the typical spacing */
  FARTHEST = 16  /* spacings; it bounds the search from the middle of a large hole */
};

/* The squared radius of the ring of neighbours round one of the points. */
static double ring_square(const lam_scatter *scatter, const lam_datum *point) {
  lam_neighbours ring =
      lam_neighbours_find(scatter->tree, scatter->count, point->at, RING + 1, INFINITY);
  return ring.squares[ring.count - 1];
}

static lam_status find_spacing(lam_context *ctx, lam_scatter *scatter) {
  double squares[SAMPLES];
  for (int64_t i = 0; i < SAMPLES; i++)
    squares[i] = ring_square(scatter, &scatter->tree[i * scatter->count / SAMPLES]);
  LAM_TRY(lam_order_sort_f64(ctx, squares, SAMPLES));
  scatter->spacing = sqrt(M_PI * squares[SAMPLES / 2] / RING);
  return LAM_OK;
}

lam_status lam_scatter_new(lam_context *ctx, const double *x, const double *y, const double *values,
                           int64_t count, lam_scatter **out) {
  lam_scatter *scatter = *out =
      lam_alloc(ctx, 1, sizeof *scatter + (size_t)count * sizeof(lam_datum));
  if (!scatter) return LAM_ENOMEM;
  *scatter = (lam_scatter){0};
  for (int64_t i = 0; i < count; i++)
    if (isfinite(x[i]) && isfinite(y[i]) && isfinite(values[i]))
      scatter->tree[scatter->count++] = (lam_datum){{x[i], y[i]}, values[i]};
  lam_neighbours_arrange(scatter->tree, scatter->count);
  return scatter->count > 0 ? find_spacing(ctx, scatter) : LAM_OK;
}

/* Whether `at` is in the convex hull: no neighbour has all the others on its left. */
static bool surround(const lam_neighbours *near, const double at[2]) {
  for (int i = 0; i < near->count; i++) {
    const double *a = near->points[i]->at;
    bool outermost = true;
    for (int j = 0; j < near->count && outermost; j++) {
      const double *b = near->points[j]->at;
      double cross = (a[0] - at[0]) * (b[1] - at[1]) - (a[1] - at[1]) * (b[0] - at[0]);
      double dot = (a[0] - at[0]) * (b[0] - at[0]) + (a[1] - at[1]) * (b[1] - at[1]);
      outermost = cross > -1e-9 * dot;
    }
    if (outermost) return false;
  }
  return true;
}

/* In a hole, the nearest point is farther away than that point's own neighbours are. */
static bool is_covered(const lam_scatter *scatter, const lam_neighbours *near, const double at[2]) {
  if (near->count == 0) return false;
  if (near->squares[0] == 0) return true;
  return surround(near, at) && near->squares[0] < ring_square(scatter, near->points[0]);
}

/* Least squares with weights that fall steeply with distance, so that the points keep their own
 * values nearly unsmoothed. Points in a line give a value but no slopes. */
static void fit_plane(const lam_neighbours *near, const double at[2], double plane[3]) {
  double weights[LAM_MAX_NEIGHBOURS];
  double total = 0;
  double mean[3] = {0, 0, 0};
  double low = INFINITY;
  double high = -INFINITY;
  double farthest = near->squares[near->count - 1];
  for (int i = 0; i < near->count; i++) {
    const lam_datum *point = near->points[i];
    double distance = 0.01 + (farthest > 0 ? near->squares[i] / farthest : 0);
    total += weights[i] = 1 / (distance * distance);
    for (int k = 0; k < 2; k++) mean[k] += weights[i] * (point->at[k] - at[k]);
    mean[2] += weights[i] * point->value;
    low = fmin(low, point->value);
    high = fmax(high, point->value);
  }
  for (int k = 0; k < 3; k++) mean[k] /= total;
  double sums[2][3] = {{0}};
  for (int i = 0; i < near->count; i++) {
    const lam_datum *point = near->points[i];
    const double offset[] = {point->at[0] - at[0] - mean[0], point->at[1] - at[1] - mean[1],
                             point->value - mean[2]};
    for (int k = 0; k < 6; k++) sums[k / 3][k % 3] += weights[i] * offset[k / 3] * offset[k % 3];
  }
  double determinant = sums[0][0] * sums[1][1] - sums[0][1] * sums[0][1];
  plane[0] = mean[2];
  if (!(determinant > 1e-6 * pow(sums[0][0] + sums[1][1], 2))) return;
  plane[1] = (sums[1][1] * sums[0][2] - sums[0][1] * sums[1][2]) / determinant;
  plane[2] = (sums[0][0] * sums[1][2] - sums[0][1] * sums[0][2]) / determinant;
  plane[0] = fmin(fmax(mean[2] - plane[1] * mean[0] - plane[2] * mean[1], low), high);
}

typedef struct {
  const lam_scatter *scatter;
  const double *x, *y;
  int64_t count;
  double *out;
} sampling;

static void sample_places(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const sampling *job = argument;
  const lam_scatter *scatter = job->scatter;
  for (int64_t i = begin; i < end; i++) {
    const double at[] = {job->x[i], job->y[i]};
    lam_neighbours near = lam_neighbours_find(scatter->tree, scatter->count, at, LAM_MAX_NEIGHBOURS,
                                              FARTHEST * scatter->spacing);
    double plane[] = {NAN, NAN, NAN};
    if (is_covered(scatter, &near, at)) fit_plane(&near, at, plane);
    for (int k = 0; k < 3; k++) job->out[k * job->count + i] = plane[k];
  }
}

void lam_scatter_sample(lam_context *ctx, const lam_scatter *scatter, const double *x,
                        const double *y, int64_t count, double *out) {
  sampling job = {scatter, x, y, count, NULL};
  job.out = out;
  lam_parallel_for(ctx, count, 1024, sample_places, &job);
}

#include "mesh/locate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { MOST_STEPS = 20 };

/* As shares of an element's size. */
static const double FARTHEST_OUT = 0.05, ROUNDING = 1e-7;

typedef struct {
  double at[2];
  int64_t place;
  int32_t distance;        /* from its nearest elements, in whole ROUNDINGs */
  int32_t elements, first; /* how many are that near, and the first of them */
} target;

/* The targets lie in upright strips of equal count, each sorted by y. So however they cluster, an
 * element finds its own by bisection. */
typedef struct {
  target *targets;
  int64_t count, in_strip, strips;
  double (*reach)[2]; /* [strip]: its least and its greatest x */
  lam_visitor *visit;
  void *job;
} search;

/* Newton's method from the centre. Returns how far outside the element the point lies. */
static double invert(const lam_element *element, const double at[2], double local[2]) {
  memcpy(local, lam_local_centre(element->nodes), 2 * sizeof *local);
  for (int step = 0; step < MOST_STEPS; step++) {
    lam_shape shape = lam_element_shape(element, local);
    double moved = 0;
    for (int own = 0; own < 2; own++) {
      double change = shape.inverse[own][0] * (at[0] - shape.at[0]) +
                      shape.inverse[own][1] * (at[1] - shape.at[1]);
      local[own] += change;
      moved += fabs(change);
    }
    if (!(moved < ROUNDING)) continue;
    if (lam_corners(element->nodes) == 4)
      return fmax(0, fmax(fabs(local[0]), fabs(local[1])) - 1) / 2;
    return fmax(fmax(0, local[0] + local[1] - 1), -fmin(local[0], local[1]));
  }
  return INFINITY;
}

/* With room for points just outside, and more for curved sides. */
static void bound(const lam_element *element, double low[2], double high[2]) {
  for (int axis = 0; axis < 2; axis++) {
    double least = 0, most = 0;
    for (int n = 1; n < element->nodes; n++) {
      double x = element->node[n][axis];
      least = x < least ? x : least;
      most = x > most ? x : most;
    }
    double room = (most - least) * (element->nodes > 4 ? 0.25 : 0.125);
    low[axis] = element->origin[axis] + least - room;
    high[axis] = element->origin[axis] + most + room;
  }
}

/* The first of `count` rising numbers, `size` bytes apart, that is not below `bound`. */
static int64_t first_from(const double *numbers, size_t size, int64_t count, double bound) {
  int64_t low = 0;
  for (; count > 0; count /= 2) {
    double middle = *(const double *)((const char *)numbers + (size_t)(low + count / 2) * size);
    low += middle < bound ? count - count / 2 : 0;
  }
  return low;
}

typedef void meeting(const search *s, int32_t e, const lam_element *element, target *t);

static void note_nearest(const search *s, int32_t e, const lam_element *element, target *t) {
  (void)s;
  double local[2], excess = invert(element, t->at, local);
  if (excess > FARTHEST_OUT) return;
  int32_t distance = (int32_t)(excess / ROUNDING);
  if (distance < t->distance) t->distance = distance, t->elements = 0, t->first = e;
  if (distance == t->distance) t->elements++;
}

static void visit_nearest(const search *s, int32_t e, const lam_element *element, target *t) {
  if (t->elements == 1 && t->first != e) return;
  double local[2], excess = invert(element, t->at, local);
  if (excess > FARTHEST_OUT || (int32_t)(excess / ROUNDING) != t->distance) return;
  s->visit(s->job,
           &(lam_sighting){t->place, e, 1.0 / t->elements, lam_element_shape(element, local)});
}

/* Has each element meet the targets in its bounds. */
static void sweep(const lam_mesh *mesh, const search *s, meeting *meet) {
  for (int32_t e = 0; e < mesh->elements; e++) {
    lam_element element = lam_mesh_element(mesh, e);
    double low[2], high[2];
    bound(&element, low, high);
    for (int64_t strip = first_from(&s->reach[0][1], sizeof *s->reach, s->strips, low[0]);
         strip < s->strips && s->reach[strip][0] <= high[0]; strip++) {
      target *t = s->targets + strip * s->in_strip;
      const target *end = s->targets + lam_min((strip + 1) * s->in_strip, s->count);
      for (t += first_from(&t->at[1], sizeof *t, end - t, low[1]); t < end && t->at[1] <= high[1];
           t++)
        if (t->at[0] >= low[0] && t->at[0] <= high[0]) meet(s, e, &element, t);
    }
  }
}

static int by_axis(const void *first, const void *second, void *axis) {
  double a = ((const target *)first)->at[*(int *)axis];
  double b = ((const target *)second)->at[*(int *)axis];
  return (a > b) - (a < b);
}

static void sort_into_strips(const search *s) {
  qsort_r(s->targets, (size_t)s->count, sizeof *s->targets, by_axis, &(int){0});
  for (int64_t strip = 0; strip < s->strips; strip++) {
    target *first = s->targets + strip * s->in_strip;
    int64_t count = lam_min(s->in_strip, s->count - strip * s->in_strip);
    s->reach[strip][0] = first->at[0];
    s->reach[strip][1] = first[count - 1].at[0];
    qsort_r(first, (size_t)count, sizeof *first, by_axis, &(int){1});
  }
}

static lam_status visit_points(lam_context *ctx, const lam_mesh *mesh, lam_places places,
                               const search *s) {
  for (int64_t i = 0; i < places.count; i++) {
    const double *at = places.point[i];
    if (!isfinite(at[0] + at[1])) return lam_fail(ctx, LAM_EINVAL, "a point must be finite");
    s->targets[i] = (target){.at = {at[0], at[1]}, .place = i, .distance = INT32_MAX};
  }
  sort_into_strips(s);
  sweep(mesh, s, note_nearest);
  for (const target *t = s->targets; t < s->targets + s->count; t++)
    if (t->elements == 0)
      return lam_fail(ctx, LAM_EINVAL, "the point (%g, %g) lies outside the mesh", t->at[0],
                      t->at[1]);
  sweep(mesh, s, visit_nearest);
  return LAM_OK;
}

static void visit_nodes(const lam_mesh *mesh, lam_visitor *visit, void *job) {
  for (int32_t e = 0; e < mesh->elements; e++) {
    lam_element element = lam_mesh_element(mesh, e);
    for (int n = 0; n < element.nodes; n++) {
      int32_t node = lam_mesh_nodes_of(mesh, e)[n];
      double share = 1.0 / (mesh->first_user[node + 1] - mesh->first_user[node]);
      visit(job, &(lam_sighting){node, e, share,
                                 lam_element_shape(&element, lam_local_node(element.nodes, n))});
    }
  }
}

lam_status lam_locate(lam_context *ctx, const lam_mesh *mesh, lam_places places, lam_visitor *visit,
                      void *job) {
  if (!places.point) {
    visit_nodes(mesh, visit, job);
    return LAM_OK;
  }
  search s = {.count = places.count, .visit = visit, .job = job};
  s.in_strip = 1 + 2 * (int64_t)sqrt((double)s.count);
  s.strips = lam_ceil_div(s.count, s.in_strip);
  s.targets = lam_alloc(ctx, s.count, sizeof *s.targets);
  s.reach = lam_alloc(ctx, s.strips, sizeof *s.reach);
  lam_status status = s.targets && s.reach ? visit_points(ctx, mesh, places, &s) : LAM_ENOMEM;
  lam_free(s.targets);
  lam_free(s.reach);
  return status;
}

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
  double least_excess;
  int elements;
} target;

static int by_x(const void *first, const void *second) {
  const target *a = first, *b = second;
  return (a->at[0] > b->at[0]) - (a->at[0] < b->at[0]);
}

/* Newton's method from the centre. Returns how far outside the element the point lies. */
static double invert(const lam_element *element, const double at[2], lam_shape *shape) {
  double local[2];
  memcpy(local, lam_local_centre(element->nodes), sizeof local);
  for (int step = 0; step < MOST_STEPS; step++) {
    *shape = lam_element_shape(element, local);
    double moved = 0;
    for (int own = 0; own < 2; own++) {
      double change = shape->inverse[own][0] * (at[0] - shape->at[0]) +
                      shape->inverse[own][1] * (at[1] - shape->at[1]);
      local[own] += change;
      moved += fabs(change);
    }
    if (!(moved < ROUNDING)) continue;
    *shape = lam_element_shape(element, local);
    if (lam_corners(element->nodes) == 4)
      return fmax(0, fmax(fabs(local[0]), fabs(local[1])) - 1) / 2;
    return fmax(fmax(0, local[0] + local[1] - 1), -fmin(local[0], local[1]));
  }
  return INFINITY;
}

/* With room for curved sides and for points just outside. */
static void bound(const lam_element *element, double low[2], double high[2]) {
  for (int axis = 0; axis < 2; axis++) {
    double least = 0, most = 0;
    for (int n = 1; n < element->nodes; n++) {
      least = fmin(least, element->node[n][axis]);
      most = fmax(most, element->node[n][axis]);
    }
    low[axis] = element->origin[axis] + least - (most - least) / 4;
    high[axis] = element->origin[axis] + most + (most - least) / 4;
  }
}

typedef enum { FIND_NEAREST, COUNT, VISIT } sweep_kind;

typedef struct {
  target *targets, *end; /* sorted by x */
  lam_visitor *visit;
  void *job;
} search;

static target *first_from(const search *s, double x) {
  target *low = s->targets, *high = s->end;
  while (low < high) {
    target *middle = low + (high - low) / 2;
    if (middle->at[0] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

static void sweep(const lam_mesh *mesh, const search *s, sweep_kind kind) {
  for (int32_t e = 0; e < mesh->elements; e++) {
    lam_element element = lam_mesh_element(mesh, e);
    double low[2], high[2];
    bound(&element, low, high);
    for (target *t = first_from(s, low[0]); t < s->end && t->at[0] <= high[0]; t++) {
      if (t->at[1] < low[1] || t->at[1] > high[1]) continue;
      lam_sighting sighting = {.place = t->place, .element = e};
      double excess = invert(&element, t->at, &sighting.shape);
      if (kind == FIND_NEAREST) t->least_excess = fmin(t->least_excess, excess);
      if (excess > t->least_excess + ROUNDING) continue;
      if (kind == COUNT) t->elements++;
      if (kind != VISIT) continue;
      sighting.share = 1.0 / t->elements;
      s->visit(s->job, &sighting);
    }
  }
}

static lam_status visit_points(lam_context *ctx, const lam_mesh *mesh, lam_places places,
                               const search *s) {
  for (int64_t i = 0; i < places.count; i++) {
    const double *at = places.point[i];
    if (!isfinite(at[0] + at[1])) return lam_fail(ctx, LAM_EINVAL, "a point must be finite");
    s->targets[i] = (target){{at[0], at[1]}, i, INFINITY, 0};
  }
  qsort(s->targets, (size_t)places.count, sizeof *s->targets, by_x);
  sweep(mesh, s, FIND_NEAREST);
  for (const target *t = s->targets; t < s->end; t++)
    if (t->least_excess > FARTHEST_OUT)
      return lam_fail(ctx, LAM_EINVAL, "the point (%g, %g) lies outside the mesh", t->at[0],
                      t->at[1]);
  sweep(mesh, s, COUNT);
  sweep(mesh, s, VISIT);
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
  target *targets = lam_alloc(ctx, places.count, sizeof *targets);
  if (!targets) return LAM_ENOMEM;
  lam_status status =
      visit_points(ctx, mesh, places, &(search){targets, targets + places.count, visit, job});
  lam_free(targets);
  return status;
}

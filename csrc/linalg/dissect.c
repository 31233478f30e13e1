#include "linalg/dissect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Below this, eliminating a patch as one dense matrix is cheaper than passing fronts upwards. */
enum { LEAF_ELEMENTS = 12 };

typedef struct {
  const lam_system *system;
  int32_t *sorted[2]; /* the elements by x and by y; a part is the same range of both */
  int32_t *spare;     /* [element + 1] */
  int32_t *side;      /* [element] */
  int32_t *on_cuts;   /* [element]: how many of its unknowns are severed */
  int64_t *seen;      /* [dof]: `clock` plus the position of the last element to touch it */
  int64_t clock;      /* rises past every mark with each sweep, so that none needs clearing */
  int32_t *severed;   /* [dof]: 1 once a cut has passed through it */
  lam_part *parts;
  int32_t count;
} dissection;

typedef struct {
  double cost;
  int axis;
  int32_t position;
} cut;

typedef struct {
  const lam_system *system;
  int axis;
} sort_key;

/* Single precision, so that the centres of one column tie in spite of rounding. */
static int by_centre(const void *first, const void *second, void *argument) {
  const sort_key *key = argument;
  int32_t a = *(const int32_t *)first;
  int32_t b = *(const int32_t *)second;
  float at_a = (float)key->system->centre[a][key->axis];
  float at_b = (float)key->system->centre[b][key->axis];
  return at_a != at_b ? (at_a > at_b) - (at_a < at_b) : (a > b) - (a < b);
}

/* The work that an element brings to its side of a cut. Unknowns on earlier cuts enlarge every
 * front that holds them, so a side that has many should be the smaller one. With this weight
 * the operations on a grid come within 1% of the best that straight cuts allow. */
static double burden(const dissection *d, int32_t element, double part_width) {
  return 1 + 1.2 / d->system->width * part_width * d->on_cuts[element];
}

/* Tries every cut along one axis in one sweep. The best has few unknowns on it and even sides. */
static cut best_cut(dissection *d, int axis, int32_t begin, int32_t end) {
  const int32_t *elements = d->sorted[axis];
  int32_t *change = d->spare; /* in the number of unknowns cut, from one position to the next */
  memset(change + begin, 0, (size_t)(end - begin + 1) * sizeof *change);
  double width = sqrt(end - begin);
  double total = 0;
  int64_t clock = d->clock += d->system->elements;
  for (int32_t at = begin; at < end; at++) {
    total += burden(d, elements[at], width);
    for (int a = 0; a < d->system->width; a++) {
      int32_t dof = lam_system_dofs(d->system, elements[at])[a];
      int64_t before = d->seen[dof] - clock;
      change[(before >= 0 ? before : at) + 1]++;
      d->seen[dof] = clock + at;
    }
    change[at + 1] -= d->system->width;
  }
  cut best = {.cost = INFINITY, .axis = axis, .position = (begin + end) / 2};
  int32_t severed = 0;
  double left = 0;
  for (int32_t at = begin; at < end; left += burden(d, elements[at++], width)) {
    severed += change[at];
    if (4 * lam_min(at - begin, end - at) < end - begin) continue; /* bounds the tree's depth */
    double cost = severed / (left * (total - left));
    if (cost < best.cost) best.cost = cost, best.position = at;
  }
  return best;
}

static void mark_severed(dissection *d, cut c, int32_t begin, int32_t end) {
  int64_t clock = d->clock += d->system->elements;
  for (int32_t at = begin; at < end; at++)
    for (int a = 0; a < d->system->width; a++) {
      int32_t dof = lam_system_dofs(d->system, d->sorted[c.axis][at])[a];
      if (at < c.position) d->seen[dof] = clock;
      else d->severed[dof] |= d->seen[dof] == clock;
    }
}

static void count_severed(const dissection *d, int32_t begin, int32_t end) {
  for (const int32_t *e = d->sorted[1] + begin; e < d->sorted[1] + end; e++) {
    int32_t count = 0;
    for (int a = 0; a < d->system->width; a++)
      count += d->severed[lam_system_dofs(d->system, *e)[a]];
    d->on_cuts[*e] = count;
  }
}

/* Splits the other axis's list as the cut splits its own, keeping each side sorted. */
static void follow_cut(const dissection *d, cut c, int32_t begin, int32_t end) {
  for (int32_t at = begin; at < end; at++) d->side[d->sorted[c.axis][at]] = at >= c.position;
  int32_t *other = d->sorted[!c.axis];
  int32_t next[2] = {begin, c.position};
  for (int32_t at = begin; at < end; at++) d->spare[next[d->side[other[at]]]++] = other[at];
  memcpy(other + begin, d->spare + begin, (size_t)(end - begin) * sizeof *other);
}

static int32_t split(dissection *d, int32_t begin, int32_t end) {
  lam_part part = {.begin = begin, .end = end, .child = {-1, -1}};
  if (end - begin > LEAF_ELEMENTS) {
    count_severed(d, begin, end);
    cut across_x = best_cut(d, 0, begin, end);
    cut across_y = best_cut(d, 1, begin, end);
    cut chosen = across_x.cost <= across_y.cost ? across_x : across_y;
    mark_severed(d, chosen, begin, end);
    follow_cut(d, chosen, begin, end);
    part.child[0] = split(d, begin, chosen.position);
    part.child[1] = split(d, chosen.position, end);
  }
  d->parts[d->count] = part;
  return d->count++;
}

lam_status lam_dissect(lam_context *ctx, const lam_system *system, int32_t *order, lam_part *parts,
                       int32_t *count) {
  int64_t n = system->elements;
  int64_t *seen = lam_calloc(ctx, 2 * (n + system->dofs) + 1, sizeof *seen);
  if (!seen) return LAM_ENOMEM;
  int32_t *scratch = (int32_t *)(seen + system->dofs);
  dissection d = {.system = system,
                  .sorted = {scratch, order},
                  .side = scratch + n,
                  .on_cuts = scratch + 2 * n,
                  .spare = scratch + 3 * n,
                  .severed = scratch + 4 * n + 1,
                  .seen = seen,
                  .parts = parts};
  for (int axis = 0; axis < 2; axis++) {
    for (int32_t e = 0; e < n; e++) d.sorted[axis][e] = e;
    qsort_r(d.sorted[axis], (size_t)n, sizeof *order, by_centre, &(sort_key){system, axis});
  }
  split(&d, 0, system->elements);
  *count = d.count;
  lam_free(seen);
  return LAM_OK;
}

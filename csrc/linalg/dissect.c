#include "linalg/dissect.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* Below this many, eliminating a patch as one dense matrix is cheaper than passing fronts upwards.
 */
static int32_t leaf_elements(const lam_system *system) { return system->components == 1 ? 32 : 12; }

/* The dofs of a node go together, so its first stands for them all. */
typedef struct {
  const lam_system *system;
  int32_t *sorted[2]; /* the elements by x and by y; a part is the same range of both */
  int32_t *spare;     /* [element] */
  int32_t *side;      /* [element] */
  int32_t *on_cuts;   /* [element]: how many of its nodes are severed */
  int64_t *seen;      /* [dof]: `clock` plus the position of the last element to touch it */
  int64_t clock;      /* rises past every mark with each sweep, so that none needs clearing */
  bool *severed;      /* [dof]: whether a cut has passed through it */
  lam_part *parts;
  int32_t count;
} dissection;

typedef struct {
  double cost;
  int axis;
  int32_t position;
} cut;

/* An integer in the order of the centres. It has single precision, so that the centres of one
 * column tie in spite of rounding. */
static uint32_t key_of(double centre) {
  float rounded = (float)centre + 0; /* -0 becomes 0 */
  uint32_t bits = 0;
  memcpy(&bits, &rounded, sizeof bits);
  return rounded < 0 ? ~bits : bits | 1U << 31;
}

/* A radix sort, whose four rounds end where they began. */
static void sort_by_centre(const dissection *d, int axis) {
  int32_t *from = d->sorted[axis], *to = d->spare, elements = d->system->elements;
  uint32_t *key = (uint32_t *)d->side;
  for (int32_t e = 0; e < elements; e++) from[e] = e, key[e] = key_of(d->system->centre[e][axis]);
  for (int shift = 0; shift < 32; shift += 8) {
    int32_t next[257] = {0};
    for (int32_t e = 0; e < elements; e++) next[(key[e] >> shift & 255) + 1]++;
    for (int digit = 1; digit < 256; digit++) next[digit] += next[digit - 1];
    for (int32_t at = 0; at < elements; at++) to[next[key[from[at]] >> shift & 255]++] = from[at];
    int32_t *sorted = to;
    to = from, from = sorted;
  }
}

/* An element brings a work of 1 to its side of a cut, and this much for each node that is severed.
 * Nodes on earlier cuts enlarge every front that holds them, so a side that has many should be the
 * smaller one. With this weight the operations on a grid come within 1% of the best that straight
 * cuts allow. */
static double burden_of_a_node(const lam_system *system, int32_t elements) {
  return 1.2 * system->components / system->width * sqrt(elements);
}

/* Counts each element's severed nodes, and returns their sum. */
static int64_t count_severed(const dissection *d, int32_t begin, int32_t end) {
  const int width = d->system->width, components = d->system->components;
  int64_t total = 0;
  for (const int32_t *e = d->sorted[1] + begin; e < d->sorted[1] + end; e++) {
    const int32_t *dof = lam_system_dofs(d->system, *e);
    int32_t count = 0;
    for (int a = 0; a < width; a += components) count += d->severed[dof[a]];
    total += d->on_cuts[*e] = count;
  }
  return total;
}

/* Tries every cut along one axis in one sweep. The best has few nodes on it and even sides. */
static cut best_cut(dissection *d, int axis, int32_t begin, int32_t end, int64_t on_cuts) {
  const int width = d->system->width, components = d->system->components;
  const int32_t *elements = d->sorted[axis];
  int32_t *change = d->spare; /* in the number of nodes cut, from one position to the next */
  int64_t clock = d->clock += d->system->elements;
  for (int32_t at = begin; at < end; at++) {
    const int32_t *dof = lam_system_dofs(d->system, elements[at]);
    change[at] = -width / components;
    for (int a = 0; a < width; a += components) {
      int64_t before = d->seen[dof[a]] - clock;
      change[before >= 0 ? before : at]++;
      d->seen[dof[a]] = clock + at;
    }
  }
  cut best = {.cost = INFINITY, .axis = axis, .position = (begin + end) / 2};
  double burden = burden_of_a_node(d->system, end - begin);
  double total = end - begin + burden * (double)on_cuts;
  int64_t severed = 0, on_left = 0;
  for (int32_t at = begin; 4 * (int64_t)(end - at) >= end - begin; at++) {
    if (4 * (int64_t)(at - begin) >= end - begin) { /* bounds the tree's depth */
      double left = at - begin + burden * (double)on_left;
      double cost = (double)severed / (left * (total - left));
      if (cost < best.cost) best.cost = cost, best.position = at;
    }
    severed += change[at], on_left += d->on_cuts[elements[at]];
  }
  return best;
}

static void mark_severed(dissection *d, cut c, int32_t begin, int32_t end) {
  const int width = d->system->width, components = d->system->components;
  int64_t clock = d->clock += d->system->elements;
  for (int32_t at = begin; at < end; at++) {
    const int32_t *dof = lam_system_dofs(d->system, d->sorted[c.axis][at]);
    for (int a = 0; a < width; a += components)
      if (at < c.position) d->seen[dof[a]] = clock;
      else d->severed[dof[a]] |= d->seen[dof[a]] == clock;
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
  if (end - begin > leaf_elements(d->system)) {
    int64_t on_cuts = count_severed(d, begin, end);
    cut across_x = best_cut(d, 0, begin, end, on_cuts);
    cut across_y = best_cut(d, 1, begin, end, on_cuts);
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
  int64_t *seen = lam_calloc(ctx, 2 * n + system->dofs + system->dofs / 8 + 1, sizeof *seen);
  if (!seen) return LAM_ENOMEM;
  int32_t *scratch = (int32_t *)(seen + system->dofs);
  dissection d = {.system = system,
                  .sorted = {scratch, order},
                  .side = scratch + n,
                  .on_cuts = scratch + 2 * n,
                  .spare = scratch + 3 * n,
                  .severed = (bool *)(scratch + 4 * n),
                  .seen = seen,
                  .parts = parts};
  for (int axis = 0; axis < 2; axis++) sort_by_centre(&d, axis);
  split(&d, 0, system->elements);
  *count = d.count;
  lam_free(seen);
  return LAM_OK;
}

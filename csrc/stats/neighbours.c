/* The middle point of a range splits it, along x and y in turn. */
#include "stats/neighbours.h"

enum { LEAF = 8 };

/* Hoare's selection: no point before the middle one lies beyond it, nor any after it before. */
static void place_median(lam_datum *points, int64_t count, int axis) {
  int64_t middle = count / 2;
  uint64_t state = 1; /* scrambled pivots keep sorted and circular orders from being slow */
  for (int64_t low = 0, high = count - 1; low < high;) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    double pivot = points[low + (int64_t)(state >> 33) % (high - low + 1)].at[axis];
    int64_t i = low;
    int64_t j = high;
    while (i <= j) {
      while (points[i].at[axis] < pivot) i++;
      while (points[j].at[axis] > pivot) j--;
      if (i > j) break;
      lam_datum swapped = points[i];
      points[i++] = points[j];
      points[j--] = swapped;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count */
static void arrange(lam_datum *points, int64_t count, int axis) {
  if (count <= LEAF) return;
  place_median(points, count, axis);
  arrange(points, count / 2, !axis);
  arrange(points + count / 2 + 1, (count - 1) / 2, !axis);
}

void lam_neighbours_arrange(lam_datum *points, int64_t count) { arrange(points, count, 0); }

typedef struct {
  const double *at;
  int wanted;
  double bound; /* the squared distance that a point must beat */
  lam_neighbours found;
} search;

static void consider(search *s, const lam_datum *point) {
  double dx = point->at[0] - s->at[0];
  double dy = point->at[1] - s->at[1];
  double square = dx * dx + dy * dy;
  if (!(square < s->bound)) return;
  lam_neighbours *found = &s->found;
  if (found->count < s->wanted) found->count++;
  int i = found->count - 1;
  for (; i > 0 && found->squares[i - 1] > square; i--) {
    found->points[i] = found->points[i - 1];
    found->squares[i] = found->squares[i - 1];
  }
  found->points[i] = point;
  found->squares[i] = square;
  if (found->count == s->wanted) s->bound = found->squares[found->count - 1];
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
static void descend(search *s, const lam_datum *points, int64_t count, int axis) {
  if (count <= LEAF) {
    for (int64_t i = 0; i < count; i++) consider(s, &points[i]);
    return;
  }
  const lam_datum *middle = points + count / 2;
  const lam_datum *halves[] = {points, middle + 1};
  const int64_t counts[] = {count / 2, (count - 1) / 2};
  double beyond = s->at[axis] - middle->at[axis];
  int side = beyond > 0;
  descend(s, halves[side], counts[side], !axis);
  consider(s, middle);
  if (beyond * beyond < s->bound) descend(s, halves[!side], counts[!side], !axis);
}

lam_neighbours lam_neighbours_find(const lam_datum *tree, int64_t count, const double at[2],
                                   int wanted, double limit) {
  search s = {.at = at, .wanted = wanted, .bound = limit * limit};
  descend(&s, tree, count, 0);
  return s.found;
}

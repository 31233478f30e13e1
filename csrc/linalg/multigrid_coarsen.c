/* The Galerkin operator P^T A P: summed from the elements of the finest level, and found by probing
 * below it. */
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "linalg/multigrid_level.h"

enum { SPACING = 3, ALL_FREE = 255 };

typedef struct {
  double entry[8][8];
} block;

/* The share of coarse corner `to` in corner `from` of the fine element at corner `child`. */
static double share(int child, int from, int to) {
  double product = 1;
  for (int axis = 0; axis < 2; axis++) {
    double position = (LAM_CORNER[child][axis] + LAM_CORNER[from][axis]) / 2.0;
    product *= LAM_CORNER[to][axis] ? position : 1 - position;
  }
  return product;
}

/* What a fine element of unit stiffness adds to the coarse element that holds it. */
static block project(const lam_level *fine, int child, unsigned free_unknowns) {
  block half = {0};
  block whole = {0};
  for (int pass = 0; pass < 2; pass++)
    for (int from = 0; from < 8; from++)
      for (int to = from % 2; to < 8 && free_unknowns >> from & 1; to += 2) {
        double weight = share(child, from / 2, to / 2);
        for (int k = 0; k < 8; k++)
          if (pass == 0) half.entry[k][to] += weight * fine->matrix[k][from];
          else whole.entry[to][k] += weight * half.entry[from][k];
      }
  return whole;
}

typedef struct {
  const lam_level *fine;
  block unsupported[4]; /* for each child */
  int parity;           /* rows of elements that share no node are summed at once */
} summation;

static block coarse_element(const summation *job, int64_t column, int64_t row) {
  const lam_level *fine = job->fine;
  block sum = {0};
  for (int child = 0; child < 4; child++) {
    int64_t element =
        lam_level_node(fine, 2 * column, 2 * row) + lam_level_offset(fine, LAM_CORNER[child]);
    double stiffness = fine->stiffness[element];
    if (stiffness == 0) continue;
    unsigned free_unknowns = lam_level_free_unknowns(fine, element);
    block supported;
    const block *unit = &job->unsupported[child];
    if (free_unknowns != ALL_FREE) {
      supported = project(fine, child, free_unknowns);
      unit = &supported;
    }
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++) sum.entry[i][j] += stiffness * unit->entry[i][j];
  }
  return sum;
}

static void sum_rows(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  /* Each pair of an element's corners, and the link from the first to the second. */
  static const int PAIRS[10][3] = {{0, 0, 0}, {1, 1, 0}, {2, 2, 0}, {3, 3, 0}, {0, 1, 1},
                                   {3, 2, 1}, {1, 3, 2}, {0, 3, 3}, {1, 2, 3}, {0, 2, 4}};
  const summation *job = argument;
  const lam_level *coarse = job->fine + 1;
  for (int64_t row = 2 * begin + job->parity; row < 2 * end + job->parity; row += 2)
    for (int64_t column = 0; column < coarse->columns; column++) {
      block element = coarse_element(job, column, row);
      for (int pair = 0; pair < 10; pair++) {
        const int *ends = PAIRS[pair];
        int64_t node =
            lam_level_node(coarse, column, row) + lam_level_offset(coarse, LAM_CORNER[ends[0]]);
        for (int k = 0; k < 4; k++)
          lam_level_coupling(coarse, ends[2], k / 2, k % 2)[node] +=
              element.entry[2 * ends[0] + k / 2][2 * ends[1] + k % 2];
      }
    }
}

static void sum_elements(lam_context *ctx, const lam_level *fine) {
  const lam_level *coarse = fine + 1;
  memset(coarse->stencil, 0, (size_t)(coarse->plane * 4 * LAM_LINKS) * sizeof(double));
  summation job = {.fine = fine};
  for (int child = 0; child < 4; child++) job.unsupported[child] = project(fine, child, ALL_FREE);
  for (; job.parity < 2; job.parity++)
    lam_parallel_for(ctx, (coarse->rows + 1 - job.parity) / 2,
                     lam_ceil_div(LAM_LEVEL_GRAIN, 2 * fine->stride), sum_rows, &job);
}

typedef struct {
  int column, row, axis; /* of the first unknown that is moved */
} probe;

static void place(const lam_level *coarse, probe moved) {
  lam_level_clear(coarse, coarse->solution);
  double *plane = coarse->solution + moved.axis * coarse->plane;
  for (int64_t row = moved.row; row <= coarse->rows; row += SPACING)
    for (int64_t column = moved.column; column <= coarse->columns; column += SPACING)
      plane[lam_level_node(coarse, column, row)] = 1;
}

static void collect(const lam_level *coarse, probe moved) {
  for (int64_t row = moved.row; row <= coarse->rows; row += SPACING)
    for (int link = 0; link < LAM_LINKS; link++)
      for (int b = 0; b < 2; b++) {
        int64_t start = lam_level_node(coarse, 0, row);
        double *coupling = lam_level_coupling(coarse, link, moved.axis, b) + start;
        const double *force =
            coarse->right + b * coarse->plane + start + lam_level_offset(coarse, LAM_LINK[link]);
        for (int64_t i = moved.column; i <= coarse->columns; i += SPACING) coupling[i] = force[i];
      }
}

/* Nodes three apart share no neighbour, so one product reveals the couplings of a ninth of the
 * nodes along one axis. */
static void probe_stencil(lam_context *ctx, const lam_level *fine) {
  const lam_level *coarse = fine + 1;
  for (int k = 0; k < 2 * SPACING * SPACING; k++) {
    probe moved = {k % SPACING, k / SPACING % SPACING, k / (SPACING * SPACING)};
    place(coarse, moved);
    lam_level_clear(fine, fine->solution);
    lam_level_prolong(ctx, fine);
    lam_level_sweep(ctx, (lam_sweep){fine, LAM_PRODUCT, fine->solution, 0, fine->scratch});
    lam_level_restrict(ctx, fine);
    collect(coarse, moved);
  }
}

static void scale_row(const lam_level *level, int64_t row, int a) {
  int64_t start = lam_level_node(level, 0, row);
  double *restrict sums = level->scaling + a * level->plane + start;
  for (int64_t i = 0; i <= level->columns; i++) sums[i] = 0;
  for (int link = 0; link < LAM_LINKS; link++)
    for (int b = 0; b < 2; b++) {
      const double *later = lam_level_coupling(level, link, a, b) + start;
      const double *earlier =
          lam_level_coupling(level, link, b, a) + start - lam_level_offset(level, LAM_LINK[link]);
      for (int64_t i = 0; i <= level->columns; i++)
        sums[i] += fabs(later[i]) + (link ? fabs(earlier[i]) : 0);
    }
  for (int64_t i = 0; i <= level->columns; i++) sums[i] = sums[i] > 0 ? 1 / sums[i] : 0;
}

void lam_level_coarsen(lam_context *ctx, const lam_level *fine) {
  const lam_level *coarse = fine + 1;
  if (fine->stencil) probe_stencil(ctx, fine);
  else sum_elements(ctx, fine);
  for (int64_t row = 0; row <= coarse->rows; row++)
    for (int axis = 0; axis < 2; axis++) scale_row(coarse, row, axis);
}

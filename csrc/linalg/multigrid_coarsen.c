/* The Galerkin operator P^T A P, found by probing. Nodes three apart share no neighbour, so one
 * product reveals the columns of a ninth of the nodes along one axis. Supports and odd edges need
 * no code here, since P and A already respect them. */
#include <math.h>

#include "linalg/multigrid_level.h"

enum { SPACING = 3 };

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
  for (int k = 0; k < 2 * SPACING * SPACING; k++) {
    probe moved = {k % SPACING, k / SPACING % SPACING, k / (SPACING * SPACING)};
    place(coarse, moved);
    lam_level_clear(fine, fine->solution);
    lam_level_prolong(ctx, fine);
    lam_level_sweep(ctx, (lam_sweep){fine, LAM_PRODUCT, fine->solution, 0, fine->scratch});
    lam_level_restrict(ctx, fine);
    collect(coarse, moved);
  }
  for (int64_t row = 0; row <= coarse->rows; row++)
    for (int axis = 0; axis < 2; axis++) scale_row(coarse, row, axis);
}

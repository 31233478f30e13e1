#include "linalg/multigrid_band.h"

#include <lapacke.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/blas.h"

lam_band lam_band_plan(const lam_level *level) {
  int64_t across = 2 * (lam_min(level->columns, level->rows) + 1);
  bool wide = level->columns > level->rows;
  return (lam_band){.level = level,
                    .size = 2 * (level->columns + 1) * (level->rows + 1),
                    .width = across + 4,
                    .column_step = wide ? across : 2,
                    .row_step = wide ? 2 : across};
}

static int64_t unknown(const lam_band *band, int64_t column, int64_t row) {
  return column * band->column_step + row * band->row_step;
}

static void add_stencil(const lam_band *band, int64_t column, int64_t row) {
  const lam_level *level = band->level;
  for (int link = 0; link < LAM_LINKS; link++) {
    int64_t other_column = column + LAM_LINK[link][0];
    int64_t other_row = row + LAM_LINK[link][1];
    if (other_column < 0 || other_column > level->columns || other_row > level->rows) continue;
    for (int k = 0; k < 4; k++) {
      int64_t i = unknown(band, column, row) + k / 2;
      int64_t j = unknown(band, other_column, other_row) + k % 2;
      band->factor[lam_min(i, j) * (band->width - 1) + lam_max(i, j)] =
          lam_level_coupling(level, link, k / 2, k % 2)[lam_level_node(level, column, row)];
    }
  }
}

static void add_element(const lam_band *band, int64_t column, int64_t row) {
  const lam_level *level = band->level;
  int64_t element = lam_level_node(level, column, row);
  unsigned is_free = lam_level_free_unknowns(level, element);
  int64_t unknowns[8];
  for (int i = 0; i < 8; i++)
    unknowns[i] = unknown(band, column + LAM_CORNER[i / 2][0], row + LAM_CORNER[i / 2][1]) + i % 2;
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      if (is_free >> i & is_free >> j & 1 && unknowns[j] >= unknowns[i])
        band->factor[unknowns[i] * (band->width - 1) + unknowns[j]] +=
            level->stiffness[element] * level->matrix[i][j];
}

static void assemble(const lam_band *band, double shift) {
  const lam_level *level = band->level;
  memset(band->factor, 0, (size_t)(band->size * band->width) * sizeof(double));
  for (int64_t row = 0; row <= level->rows; row++)
    for (int64_t column = 0; column <= level->columns; column++)
      if (level->stencil) add_stencil(band, column, row);
      else if (row < level->rows && column < level->columns) add_element(band, column, row);
  for (int64_t i = 0; i < band->size; i++) {
    double *diagonal = band->factor + i * band->width;
    *diagonal = *diagonal == 0 ? 1 : *diagonal * (1 + shift);
  }
}

/* Supports can make coarse unknowns redundant, and rounding can hide a very soft mode. The factor
 * only preconditions, so its diagonal may be raised until it exists. */
lam_status lam_band_factorise(lam_context *ctx, lam_band *band) {
  static const double SHIFTS[] = {1e-15, 1e-13, 1e-10, 1e-7};
  if (!band->factor) band->factor = lam_alloc(ctx, band->size * (band->width + 1), sizeof(double));
  if (!band->factor) return LAM_ENOMEM;
  band->vector = band->factor + band->size * band->width;
  for (size_t i = 0; i < sizeof SHIFTS / sizeof *SHIFTS; i++) {
    assemble(band, SHIFTS[i]);
    lam_blas_enter();
    int info = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', (int)band->size, (int)band->width - 1,
                                   band->factor, (int)band->width);
    lam_blas_leave();
    if (info == 0) return LAM_OK;
  }
  return lam_fail(ctx, LAM_ENUMERIC, "the stiffness matrix is not positive definite");
}

static void exchange(const lam_band *band, bool inwards) {
  const lam_level *level = band->level;
  for (int axis = 0; axis < 2; axis++)
    for (int64_t row = 0; row <= level->rows; row++)
      for (int64_t column = 0; column <= level->columns; column++) {
        int64_t at = axis * level->plane + lam_level_node(level, column, row);
        double *item = band->vector + unknown(band, column, row) + axis;
        if (inwards) *item = level->right[at];
        else level->solution[at] = *item;
      }
}

void lam_band_solve(const lam_band *band) {
  exchange(band, true);
  lam_blas_enter();
  LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', (int)band->size, (int)band->width - 1, 1, band->factor,
                      (int)band->width, band->vector, (int)band->size);
  lam_blas_leave();
  exchange(band, false);
}

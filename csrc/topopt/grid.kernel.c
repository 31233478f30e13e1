#include "topopt/grid.h"
#include "base/simd_f64.h"

/* Displacements count from the first corner's, so that a large translation costs no digits. */
LAM_INLINE lam_vf64 energy(const lam_level *level, const double *u) {
  lam_vf64 moved[8];
  LAM_UNROLL
  for (int i = 2; i < 8; i++) {
    const double *first = u + i % 2 * level->plane;
    moved[i] =
        lam_load_f64(first + lam_level_offset(level, LAM_CORNER[i / 2])) - lam_load_f64(first);
  }
  lam_vf64 sum = {0};
  LAM_UNROLL
  for (int i = 2; i < 8; i++) {
    lam_vf64 force = {0};
    for (int j = 2; j < 8; j++) force += level->matrix[i][j] * moved[j];
    sum += force * moved[i];
  }
  return sum;
}

void LAM_KERNEL(lam_grid_energies)(const lam_level *level, const double *u, int64_t row,
                                   double *out) {
  for (int64_t column = 0; column < level->columns; column += LAM_F64_LANES) {
    lam_vf64 sum = energy(level, u + lam_level_node(level, column, row));
    for (int lane = 0; lane < lam_min(LAM_F64_LANES, level->columns - column); lane++)
      out[column + lane] = sum[lane] < 0 ? 0 : sum[lane];
  }
}

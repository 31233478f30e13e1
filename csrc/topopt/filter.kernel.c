/* The cone's symmetry saves three products in four: rows at the same distance are added first, and
 * each weighted sum down a column serves the elements on both sides of it. */
#include "topopt/filter.h"
#include "base/simd_f64.h"

enum { VECTORS = 3, STRIP = VECTORS * LAM_F64_LANES };

LAM_INLINE void fold(const double *below, const double *above, int64_t at, int64_t count,
                     double *restrict out) {
  for (int64_t i = 0; i < count; i++)
    out[i] = (below ? below[at + i] : 0) + (above ? above[at + i] : 0);
}

/* Writes [strip, up, column], so that the sums read memory in order. */
static void fold_rows(const lam_cone *cone, const double *values, int64_t row, double *folded) {
  int64_t whole = cone->columns / STRIP * STRIP;
  for (int64_t up = 0; up < cone->up; up++, folded += STRIP) {
    const double *below = row >= up ? values + (row - up) * cone->columns : NULL;
    const double *above = row + up < cone->rows ? values + (row + up) * cone->columns : NULL;
    for (int64_t i = 0; i < whole; i += STRIP) fold(below, above, i, STRIP, folded + i * cone->up);
    fold(below, above, whole, cone->columns - whole, folded + whole * cone->up);
  }
}

LAM_INLINE void sum_strip(const lam_cone *cone, const double *weights, int64_t height,
                          const double *folded, double *out) {
  int64_t line = lam_cone_line(cone);
  lam_vf64 sums[LAM_CONE_GROUP][VECTORS] = {0};
  for (int64_t up = 0; up < height; up++, weights += cone->across, folded += STRIP) {
    LAM_UNROLL
    for (int64_t k = 0; k < LAM_CONE_GROUP; k++) {
      LAM_UNROLL
      for (int64_t v = 0; v < VECTORS; v++)
        sums[k][v] += weights[k] * lam_load_f64(folded + v * LAM_F64_LANES);
    }
  }
  LAM_UNROLL
  for (int64_t k = 0; k < LAM_CONE_GROUP; k++) {
    LAM_UNROLL
    for (int64_t v = 0; v < VECTORS; v++)
      lam_store_f64(out + k * line + v * LAM_F64_LANES, sums[k][v]);
  }
}

void LAM_KERNEL(lam_cone_row)(const lam_cone *cone, const double *values, int64_t row,
                              double *scratch, double *restrict out) {
  uint64_t denormals = lam_denormals_flush();
  int64_t line = lam_cone_line(cone);
  double *sums = scratch + cone->up * line + cone->across;
  fold_rows(cone, values, row, scratch);
  memset(out, 0, (size_t)cone->columns * sizeof *out);
  int64_t height = cone->up;
  for (int64_t first = 0; first < cone->across; first += LAM_CONE_GROUP) {
    const double *weights = cone->weights + first;
    while (height > 0 && weights[(height - 1) * cone->across] == 0) height--;
    for (int64_t i = 0; i < cone->columns; i += STRIP)
      sum_strip(cone, weights, height, scratch + i * cone->up, sums + i);
    for (int64_t i = 0; i < cone->columns; i++) {
      LAM_UNROLL
      for (int64_t k = 0; k < LAM_CONE_GROUP; k++)
        out[i] += sums[k * line + i - (first + k)] + sums[k * line + i + first + k];
    }
  }
  lam_denormals_restore(denormals);
}

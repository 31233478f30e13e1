#include "base/array_reduce.h"

#include <math.h>

#include "base/simd.h"

enum {
  LANES = 32,      /* separate totals within a line, enough to hide the latency of a step */
  SHORT_LINE = 24, /* shorter lines are folded side by side, whatever their layout */
  FEW_LINES = 8,   /* fewer lines than this do not fill a vector */
};

LAM_INLINE double start_of(lam_fold fold) {
  return fold == LAM_FOLD_MIN ? INFINITY : fold == LAM_FOLD_MAX ? -INFINITY : 0;
}

LAM_INLINE double absorb(lam_fold fold, double total, double x, double centre) {
  switch (fold) {
  case LAM_FOLD_SUM: return total + x;
  case LAM_FOLD_NONZERO: return total + (x != 0 ? 1.0 : 0.0);
  case LAM_FOLD_SQUARES: return total + (x - centre) * (x - centre);
  case LAM_FOLD_MIN: return (x < total) | isnan(x) ? x : total;
  default: return (x > total) | isnan(x) ? x : total;
  }
}

LAM_INLINE const double *dense(lam_run run, int64_t count, double buffer[LAM_RUN_BLOCK]) {
  if (run.dtype == LAM_F64 && run.stride == 1) return run.data;
  LAM_KERNEL(lam_run_copy)(&run, &(lam_run){buffer, 1, LAM_F64}, count);
  return buffer;
}

LAM_INLINE double fold_along(lam_fold fold, lam_run line, int64_t length, double centre) {
  _Alignas(LAM_VECTOR_BYTES) double buffer[LAM_RUN_BLOCK];
  double lanes[LANES];
  for (int lane = 0; lane < LANES; lane++) lanes[lane] = start_of(fold);
  double rest = start_of(fold);
  for (int64_t done = 0; done < length; done += LAM_RUN_BLOCK) {
    int64_t count = lam_min(LAM_RUN_BLOCK, length - done);
    const double *x = dense(lam_run_skip(line, done), count, buffer);
    for (; count >= LANES; count -= LANES, x += LANES)
      for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = absorb(fold, lanes[lane], x[lane], centre);
    for (int64_t i = 0; i < count; i++) rest = absorb(fold, rest, x[i], centre);
  }
  lam_fold join = fold >= LAM_FOLD_MIN ? fold : LAM_FOLD_SUM;
  LAM_UNROLL
  for (int half = LANES / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; lane++)
      lanes[lane] = absorb(join, lanes[lane], lanes[lane + half], 0);
  return absorb(join, lanes[0], rest, 0);
}

LAM_INLINE void fold_across(lam_fold fold, lam_lines lines, const double centres[],
                            double *restrict totals) {
  _Alignas(LAM_VECTOR_BYTES) double buffer[LAM_RUN_BLOCK];
  for (int64_t i = 0; i < lines.count; i++) totals[i] = start_of(fold);
  for (int64_t k = 0; k < lines.length; k++) {
    lam_run row = lam_run_shift(lines.starts, k * lines.step);
    const double *x = dense(row, lines.count, buffer);
    for (int64_t i = 0; i < lines.count; i++)
      totals[i] = absorb(fold, totals[i], x[i], fold == LAM_FOLD_SQUARES ? centres[i] : 0);
  }
}

LAM_INLINE void fold_lines(lam_fold fold, lam_lines lines, const double centres[],
                           double totals[]) {
  bool along = lines.count < FEW_LINES ||
               (lines.length >= SHORT_LINE && imaxabs(lines.step) < imaxabs(lines.starts.stride));
  if (!along) fold_across(fold, lines, centres, totals);
  for (int64_t i = 0; along && i < lines.count; i++) {
    lam_run line = lam_run_skip(lines.starts, i);
    line.stride = lines.step;
    totals[i] = fold_along(fold, line, lines.length, fold == LAM_FOLD_SQUARES ? centres[i] : 0);
  }
}

void LAM_KERNEL(lam_fold_lines)(lam_fold fold, const lam_lines *lines, const double centres[],
                                double totals[]) {
  switch (fold) {
  case LAM_FOLD_SUM: fold_lines(LAM_FOLD_SUM, *lines, centres, totals); break;
  case LAM_FOLD_NONZERO: fold_lines(LAM_FOLD_NONZERO, *lines, centres, totals); break;
  case LAM_FOLD_SQUARES: fold_lines(LAM_FOLD_SQUARES, *lines, centres, totals); break;
  case LAM_FOLD_MIN: fold_lines(LAM_FOLD_MIN, *lines, centres, totals); break;
  case LAM_FOLD_MAX: fold_lines(LAM_FOLD_MAX, *lines, centres, totals); break;
  }
}

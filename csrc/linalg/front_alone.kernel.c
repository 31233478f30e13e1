/* The pass of front.lanes.c for a system that comes alone. A vector holds one column of a few rows
 * of the factor; a stack is such rows with all their columns. The front is summed from its children
 * first, since their rows do not line up with its vectors. */
#define LAM_LANES_single
#include "linalg/front.h"

#include <math.h>

enum { ROWS = LAM_F64_LANES, STACKS = 3 };

typedef lam_vf64 tile[STACKS][ROWS];
typedef double unaligned __attribute__((vector_size(LAM_VECTOR_BYTES), aligned(8), may_alias));

static void gather(const lam_pass *pass) {
  const int32_t *first = pass->source[0], *second = pass->source[1];
  for (int64_t row = 0; row < pass->front.size; row++) {
    const double *from[2];
    for (int c = 0; c < 2; c++) {
      int64_t source = pass->source[c][row];
      from[c] = source < 0 ? pass->zeros : lam_triangle_band(pass->child[c], source);
    }
    double *to = lam_triangle_band(pass->front, row);
    to[-1] = 0;
    for (int64_t column = 0; column <= row; column++)
      to[column] = from[0][first[column]] + from[1][second[column]];
  }
}

/* Copies the pivots' columns of rows [begin, end) into stacks, with zeros where there are none. */
static void stack_rows(const lam_pass *pass, int64_t begin, int64_t end, lam_vf64 *stacks) {
  const int64_t pivots = pass->pivots;
  for (int64_t top = begin; top < end; top += ROWS, stacks += pivots) {
    if (top < pivots || top + ROWS > end) memset(stacks, 0, (size_t)pivots * sizeof *stacks);
    for (int64_t row = top; row < lam_min(top + ROWS, end); row++) {
      const double *from = lam_triangle_band(pass->front, pass->first + row) + pass->first;
      double *to = (double *)stacks + (row - top);
      for (int64_t p = 0, length = lam_min(row + 1, pivots); p < length; p++)
        to[p * ROWS] = from[p];
    }
  }
}

/* t[s][j] = the sum over p < depth of column p of stack s, times its entry in row j of `across`.
 * `count` is a constant wherever these functions are inlined. */
LAM_INLINE void multiply(const lam_vf64 *stacks, int count, int64_t pivots, const lam_vf64 *across,
                         int64_t depth, tile t) {
  LAM_UNROLL
  for (int j = 0; j < ROWS; j++)
    for (int s = 0; s < count; s++) t[s][j] = (lam_vf64){0};
  for (int64_t p = 0; p < depth; p++) {
    lam_vf64 column[STACKS];
    for (int s = 0; s < count; s++) column[s] = LAM_LOAD_ONCE(&stacks[s * pivots + p]);
    LAM_UNROLL
    for (int j = 0; j < ROWS; j++) {
      double entry = ((const double *)(across + p))[j];
      for (int s = 0; s < count; s++) t[s][j] += column[s] * entry;
    }
  }
}

/* Finishes the columns of a diagonal tile, which start at `left` in the stack `diagonal`. */
static void factor_diagonal(lam_vf64 *diagonal, int64_t pivots, int64_t left) {
  tile t;
  multiply(diagonal, 1, pivots, diagonal, left, t);
  LAM_UNROLL
  for (int j = 0; j < ROWS; j++) {
    if (left + j >= pivots) continue;
    lam_vf64 column = diagonal[left + j] - t[0][j];
    double inverse = 1 / sqrt(column[j]);
    column *= inverse;
    LAM_UNROLL
    for (int k = j + 1; k < ROWS; k++) t[0][k] += column * column[k];
    for (int i = 0; i < j; i++) column[i] = 0;
    column[j] = inverse;
    diagonal[left + j] = column;
  }
}

/* Finishes the same columns in `count` stacks below it. */
LAM_INLINE void factor_below(lam_vf64 *stacks, int count, const lam_vf64 *diagonal, int64_t pivots,
                             int64_t left) {
  tile t;
  multiply(stacks, count, pivots, diagonal, left, t);
  LAM_UNROLL
  for (int j = 0; j < ROWS; j++) {
    if (left + j >= pivots) continue;
    const double *above = (const double *)(diagonal + left + j);
    for (int s = 0; s < count; s++) {
      lam_vf64 *column = stacks + s * pivots + left + j;
      lam_vf64 solved = *column = (*column - t[s][j]) * above[j];
      LAM_UNROLL
      for (int k = j + 1; k < ROWS; k++) t[s][k] += solved * above[k];
    }
  }
}

/* S -= L21 L21^T, in the rows of stack `own` and the columns of `count` stacks from `first` on. */
LAM_INLINE void update(const lam_pass *pass, const lam_vf64 *below, int64_t own, int64_t first,
                       int count) {
  const int64_t pivots = pass->pivots, done = pass->first + pivots;
  tile t;
  multiply(below + first * pivots, count, pivots, below + own * pivots, pivots, t);
  LAM_UNROLL
  for (int j = 0; j < ROWS; j++) {
    double *row = lam_triangle_band(pass->front, done + own * ROWS + j) + done;
    for (int s = 0; s < count; s++) *(unaligned *)(row + (first + s) * ROWS) -= t[s][j];
  }
}

/* Runs `call` with `count` as the constant min(wanted, STACKS). */
#define WITH_COUNT(wanted, call) LAM_WITH_CONSTANT(count, STACKS, 1, wanted, call)

void LAM_LANES(lam_front_eliminate)(const lam_pass *pass) {
  const lam_pass copy = *pass; /* which no store to the front can alias */
  const int64_t pivots = pass->pivots, rows = pass->front.size - pass->first;
  const int64_t upper = lam_ceil_div(pivots, ROWS), lower = lam_ceil_div(rows - pivots, ROWS);
  lam_vf64 *stacks = (lam_vf64 *)pass->panel, *below = stacks + upper * pivots;
  if (pass->source) gather(pass);
  if (pivots == 0) return;
  stack_rows(pass, 0, pivots, stacks);
  stack_rows(pass, pivots, rows, below);
  for (int64_t own = 0; own < upper; own++) {
    lam_vf64 *diagonal = stacks + own * pivots;
    factor_diagonal(diagonal, pivots, own * ROWS);
    for (int64_t s = own + 1; s < upper + lower; s += STACKS)
      WITH_COUNT(upper + lower - s,
                 factor_below(stacks + s * pivots, count, diagonal, pivots, own * ROWS));
  }
  for (int64_t own = 0; own < lower; own++)
    for (int64_t first = 0; first <= own; first += STACKS)
      WITH_COUNT(own + 1 - first, update(&copy, below, own, first, count));
}

LAM_INLINE lam_vf64 stack_times(const lam_vf64 *stack, int64_t columns, const double *x) {
  lam_vf64 sum = {0};
  for (int64_t p = 0; p < columns; p++) sum += stack[p] * x[p];
  return sum;
}

void LAM_LANES(lam_panel_forward)(lam_panel p, const double *factor, double *x) {
  const lam_vf64 *stack = (const lam_vf64 *)factor;
  double *solved = x + p.slot[0];
  for (int64_t top = 0; top < p.pivots; top += ROWS, stack += p.pivots) {
    lam_vf64 sum = stack_times(stack, top, solved);
    LAM_UNROLL
    for (int j = 0; j < ROWS; j++) {
      if (top + j >= p.pivots) continue;
      solved[top + j] = (solved[top + j] - sum[j]) * stack[top + j][j];
      sum += stack[top + j] * solved[top + j];
    }
  }
  for (int64_t top = p.pivots; top < p.rows; top += ROWS, stack += p.pivots) {
    lam_vf64 sum = stack_times(stack, p.pivots, solved);
    LAM_UNROLL
    for (int i = 0; i < ROWS; i++)
      if (top + i < p.rows) x[p.slot[top + i]] -= sum[i];
  }
}

void LAM_LANES(lam_panel_backward)(lam_panel p, const double *factor, double *x) {
  const lam_vf64 *stack = (const lam_vf64 *)(factor + lam_panel_room(p));
  double *solving = x + p.slot[0];
  lam_vf64 sums[PASS_PIVOTS];
  for (int64_t j = 0; j < p.pivots; j++) sums[j] = (lam_vf64){0};
  for (int64_t top = p.pivots + lam_round_up(p.rows - p.pivots, ROWS); top > p.pivots;) {
    top -= ROWS, stack -= p.pivots;
    lam_vf64 known = {0};
    LAM_UNROLL
    for (int i = 0; i < ROWS; i++) known[i] = x[p.slot[lam_min(top + i, p.rows - 1)]];
    for (int64_t j = p.pivots - 1; j >= 0; j--) sums[j] += stack[j] * known;
  }
  for (int64_t top = lam_round_up(p.pivots, ROWS); top > 0;) {
    top -= ROWS, stack -= p.pivots;
    lam_vf64 known = {0};
    LAM_UNROLL
    for (int j = ROWS - 1; j >= 0; j--) {
      if (top + j >= p.pivots) continue;
      double rest = solving[top + j];
      for (int i = 0; i < ROWS; i++) rest -= sums[top + j][i];
      for (int i = ROWS - 1; i > j; i--) rest -= stack[top + j][i] * known[i];
      solving[top + j] = known[j] = rest * stack[top + j][j];
    }
    for (int64_t j = top - 1; j >= 0; j--) sums[j] += stack[j] * known;
  }
}

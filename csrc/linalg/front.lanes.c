/* With the front split at the pivots as [A11 . ; A21 A22], one pass computes
 *
 *   L11 = chol(A11),   L21 = A21 L11^-T,   S = A22 - L21 L21^T.
 *
 * Every entry is read once and written once: a tile takes it straight from the children, so no
 * front is ever cleared or added to. Rows and columns count from the pass's first pivot. */
#include "linalg/front.h"

#include <tgmath.h>

#include "base/memory.h"
#include "linalg/blas.h"

typedef lanes tile[TILE_ROWS][TILE_COLUMNS];

/* Where TILE_ROWS rows of A come from. */
typedef struct {
  const lanes *from[2][TILE_ROWS];
  const int32_t *column[2];
} strip;

/* `gather` and `width` are constants wherever these functions are inlined. */

LAM_INLINE strip open_strip(const lam_pass *pass, bool gather, int32_t top) {
  strip s = {0};
  LAM_UNROLL
  for (int i = 0; i < TILE_ROWS; i++) {
    if (!gather) s.from[0][i] = lam_triangle_row(pass->front, pass->first + top + i) + pass->first;
    for (int c = 0; gather && c < 2; c++) {
      int32_t row = pass->source[c][top + i];
      s.from[c][i] = row < 0 ? pass->zeros + 1 : lam_triangle_row(pass->child[c], row);
      s.column[c] = pass->source[c];
    }
  }
  return s;
}

/* t = A[top.., left..] - L[top.., 0..depth) L[left.., 0..depth)^T */
LAM_INLINE void reduce(const lam_pass *pass, const strip *s, bool gather, int32_t top, int32_t left,
                       int width, int32_t depth, tile t) {
  const int64_t stride = pass->pivots;
  const lanes *rows = pass->panel + top * stride;
  const lanes *columns = pass->panel + left * stride;
  LAM_UNROLL
  for (int j = 0; j < width; j++) {
    LAM_UNROLL
    for (int i = 0; i < TILE_ROWS; i++) t[i][j] = (lanes){0};
  }
  for (int32_t p = 0; p < depth; p++) {
    LAM_UNROLL
    for (int i = 0; i < TILE_ROWS; i++) {
      LAM_UNROLL
      for (int j = 0; j < width; j++) t[i][j] -= rows[i * stride + p] * columns[j * stride + p];
    }
  }
  LAM_UNROLL
  for (int j = 0; j < width; j++) {
    int64_t first = gather ? s->column[0][left + j] : left + j;
    int64_t second = gather ? s->column[1][left + j] : 0;
    LAM_UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
      t[i][j] += gather ? s->from[0][i][first] + s->from[1][i][second] : s->from[0][i][first];
  }
}

LAM_INLINE lanes inverse_root(lanes x) {
  for (int lane = 0; lane < LANES; lane++) LANE(x, lane) = sqrt(LANE(x, lane));
  return 1 / x;
}

/* Finishes a tile of the factor. On the diagonal (top == left) it is a small Cholesky
 * factorisation; below, a small triangular solve with the diagonal tile above it. */
LAM_INLINE void factor_tile(const lam_pass *pass, const strip *s, bool gather, bool diagonal,
                            int32_t top, int32_t left, int width) {
  const int64_t stride = pass->pivots;
  const lanes *above = pass->panel + left * stride + left;
  lanes *out = pass->panel + top * stride + left;
  tile t;
  for (int i = 0; i < TILE_ROWS; i++)
    for (int at = 0; at < width * (int)sizeof(lanes); at += LAM_ALIGNMENT)
      __builtin_prefetch((const char *)(out + i * stride) + at + LAM_FACTOR_LOOKAHEAD, 1);
  reduce(pass, s, gather, top, left, width, left, t);
  LAM_UNROLL
  for (int j = 0; j < width; j++) {
    LAM_UNROLL
    for (int p = 0; p < j; p++) {
      lanes factor = diagonal ? t[j][p] : above[j * stride + p];
      LAM_UNROLL
      for (int i = diagonal ? j : 0; i < TILE_ROWS; i++) t[i][j] -= t[i][p] * factor;
    }
    lanes inverse = diagonal ? inverse_root(t[j][j]) : above[j * stride + j];
    LAM_UNROLL
    for (int i = diagonal ? j : 0; i < TILE_ROWS; i++)
      out[i * stride + j] = t[i][j] = diagonal && i == j ? inverse : t[i][j] * inverse;
  }
}

LAM_INLINE void update_tile(const lam_pass *pass, const strip *s, bool gather, int32_t top,
                            int32_t left, int width, int32_t depth, lanes *const out[TILE_ROWS]) {
  tile t;
  reduce(pass, s, gather, top, left, width, depth, t);
  LAM_UNROLL
  for (int i = 0; i < TILE_ROWS; i++) {
    LAM_UNROLL
    for (int j = 0; j < width; j++) out[i][left + j] = t[i][j];
  }
}

/* Runs `call` with `width` as the constant min(wanted, TILE_COLUMNS). */
#define WITH_WIDTH(wanted, call)                                                                   \
  LAM_UNROLL                                                                                       \
  for (int width = TILE_COLUMNS; width > 0; width--)                                               \
    if (width == lam_min(wanted, TILE_COLUMNS)) call

/* L11, by columns. The rows that overhang it are done again with L21. */
LAM_INLINE void factor_pivots(const lam_pass *pass, bool gather) {
  const int32_t pivots = pass->pivots;
  for (int32_t left = 0; left < pivots; left += TILE_COLUMNS) {
    strip s = open_strip(pass, gather, left);
    WITH_WIDTH(pivots - left, factor_tile(pass, &s, gather, true, left, left, width));
    for (int32_t top = left + TILE_ROWS; top < pivots; top += TILE_ROWS) {
      s = open_strip(pass, gather, top);
      factor_tile(pass, &s, gather, false, top, left, TILE_COLUMNS);
    }
  }
}

/* L21 and S, by rows: a strip of L21 is still in the nearest cache when S needs it. */
LAM_INLINE void eliminate(const lam_pass *shared, bool gather, bool defer_update) {
  const lam_pass pass = *shared; /* a copy, which no store to the front can alias */
  const int32_t pivots = pass.pivots;
  factor_pivots(&pass, gather);
  for (int32_t top = pivots; top < pass.front.size - pass.first; top += TILE_ROWS) {
    strip s = open_strip(&pass, gather, top);
    for (int32_t left = 0; left < pivots; left += TILE_COLUMNS)
      WITH_WIDTH(pivots - left, factor_tile(&pass, &s, gather, false, top, left, width));
    lanes *out[TILE_ROWS];
    for (int i = 0; i < TILE_ROWS; i++) {
      out[i] = lam_triangle_row(pass.front, pass.first + top + i) + pass.first;
      out[i][-1 - pass.first] = (lanes){0};
    }
    if (defer_update && !gather) continue;
    int32_t depth = defer_update ? 0 : pivots;
    for (int32_t left = pivots, end = top + TILE_ROWS; left < end; left += TILE_COLUMNS)
      WITH_WIDTH(end - left, update_tile(&pass, &s, gather, top, left, width, depth, out));
  }
}

void LAM_LANES(lam_front_eliminate)(const lam_pass *pass) {
  /* A lone system has no lanes to fill, so BLAS vectorises its larger updates instead. */
  bool by_blas = LANES == 1 && pass->pivots >= 8;
  if (pass->source) eliminate(pass, true, by_blas);
  else eliminate(pass, false, by_blas);
#ifdef LAM_LANES_single
  int32_t done = pass->first + pass->pivots;
  double *rest = lam_triangle_row(pass->front, done);
  if (by_blas)
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, pass->front.size - done, pass->pivots, -1,
                pass->panel + pass->pivots * pass->pivots, pass->pivots, 1, rest + done,
                (int)(lam_triangle_row(pass->front, done + 1) - rest));
#endif
}

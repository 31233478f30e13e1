/* With the front split at the pivots as [A11 . ; A21 A22], one pass computes
 *
 *   L11 = chol(A11),   L21 = A21 L11^-T,   S = A22 - L21 L21^T.
 *
 * Every entry is read once and written once: a tile takes it straight from the children, so no
 * front is ever cleared or added to. Rows and columns count from the pass's first pivot. */
#include "linalg/front.h"

#include <tgmath.h>

#include "base/memory.h"

enum { TILE_ROWS = 6 };

typedef lanes tile[TILE_ROWS][TILE_COLUMNS];

/* Up to TILE_ROWS rows of the pass. `height` and `gather`, like a tile's `width`, are constants
 * wherever these functions are inlined. */
typedef struct {
  lanes *factor[TILE_ROWS / BAND];
  lanes *front[TILE_ROWS / BAND];
  const lanes *child[2][TILE_ROWS / BAND];
} strip;

LAM_INLINE strip open_strip(const lam_pass *pass, bool gather, int64_t top, int height) {
  strip s = {0};
  LAM_UNROLL
  for (int band = 0; band < height / BAND; band++) {
    int64_t row = top + band * BAND;
    s.factor[band] = pass->panel + lam_panel_offset(pass->pivots, row);
    s.front[band] = lam_triangle_band(pass->front, pass->first + row) + pass->first * BAND;
    for (int c = 0; gather && c < 2; c++) {
      int64_t source = pass->source[c][row];
      s.child[c][band] = source < 0 ? pass->zeros : lam_triangle_band(pass->child[c], source);
    }
  }
  return s;
}

/* The strip without its first two rows. */
LAM_INLINE strip shorten(strip s) {
  LAM_UNROLL
  for (int band = 0, from = 2 / BAND; from < TILE_ROWS / BAND; band++, from++) {
    s.factor[band] = s.factor[from], s.front[band] = s.front[from];
    s.child[0][band] = s.child[0][from], s.child[1][band] = s.child[1][from];
  }
  return s;
}

/* Where the block at `column` starts in a child: at the block of zeros, if the child lacks it. */
LAM_INLINE int64_t child_column(const int32_t *source, int64_t column) {
  return (int64_t)source[column + BAND - 1] - (BAND - 1);
}

/* t = A[strip, left..] - L[strip, 0..depth) L[left.., 0..depth)^T, where `across` is L[left..]. */
LAM_INLINE void reduce(const lam_pass *pass, bool gather, const strip *s, int height,
                       lanes *const across[], int64_t left, int width, int64_t depth, tile t) {
  LAM_UNROLL
  for (int i = 0; i < height; i++) {
    LAM_UNROLL
    for (int j = 0; j < width; j++) t[i][j] = (lanes){0};
  }
  for (int64_t p = 0; p < depth; p++) {
    lanes column[TILE_COLUMNS];
    LAM_UNROLL
    for (int j = 0; j < width; j++) column[j] = LAM_LOAD_ONCE(&ENTRY(across, j, p));
    LAM_UNROLL
    for (int i = 0; i < height; i++) {
      lanes row = LAM_LOAD_ONCE(&ENTRY(s->factor, i, p));
      LAM_UNROLL
      for (int j = 0; j < width; j++) t[i][j] -= row * column[j];
    }
  }
  LAM_UNROLL
  for (int j = 0; j < width; j += BAND) {
    LAM_UNROLL
    for (int i = 0; i < height; i += BAND) {
      const lanes *own = &ENTRY(s->front, i, left + j), *from[2];
      for (int c = 0; gather && c < 2; c++)
        from[c] = &ENTRY(s->child[c], i, child_column(pass->source[c], left + j));
      LAM_UNROLL
      for (int at = 0; at < BAND * BAND; at++)
        t[i + at % BAND][j + at / BAND] += gather ? from[0][at] + from[1][at] : own[at];
    }
  }
}

LAM_INLINE lanes inverse_root(lanes x) {
  for (int lane = 0; lane < LANES; lane++) LANE(x, lane) = sqrt(LANE(x, lane));
  return 1 / x;
}

/* Finishes a tile of the factor. On the diagonal it is a small Cholesky factorisation; below, a
 * small triangular solve with the diagonal tile above it. */
LAM_INLINE void factor_tile(const lam_pass *pass, bool gather, strip s, int height, bool diagonal,
                            int64_t left, int width) {
  strip above = open_strip(pass, false, left, width);
  for (int band = 0; band < height / BAND; band++)
    for (size_t at = 0; at < sizeof(lanes[BAND]) * width; at += LAM_ALIGNMENT)
      __builtin_prefetch((char *)(s.factor[band] + left * BAND) + at + LAM_FACTOR_LOOKAHEAD, 1);
  tile t;
  reduce(pass, gather, &s, height, above.factor, left, width, left, t);
  LAM_UNROLL
  for (int j = 0; j < width; j++) {
    LAM_UNROLL
    for (int p = 0; p < j; p++) {
      lanes factor = diagonal ? t[j][p] : ENTRY(above.factor, j, left + p);
      LAM_UNROLL
      for (int i = diagonal ? j : 0; i < height; i++) t[i][j] -= t[i][p] * factor;
    }
    lanes inverse = diagonal ? inverse_root(t[j][j]) : ENTRY(above.factor, j, left + j);
    LAM_UNROLL
    for (int i = diagonal ? j : 0; i < height; i++)
      ENTRY(s.factor, i, left + j) = t[i][j] = diagonal && i == j ? inverse : t[i][j] * inverse;
  }
}

LAM_INLINE void update_tile(const lam_pass *pass, bool gather, strip s, int height, int64_t left,
                            int width) {
  tile t;
  reduce(pass, gather, &s, height, open_strip(pass, false, left, width).factor, left, width,
         pass->pivots, t);
  LAM_UNROLL
  for (int i = 0; i < height; i++) {
    LAM_UNROLL
    for (int j = 0; j < width; j++) ENTRY(s.front, i, left + j) = t[i][j];
  }
}

/* Run `call` with the `width` or the `height` of a tile as a constant. */
#define WITH_WIDTH(wanted, call) LAM_WITH_CONSTANT(width, TILE_COLUMNS, BAND, wanted, call)
#define WITH_HEIGHT(wanted, call) LAM_WITH_CONSTANT(height, TILE_ROWS, 2, wanted, call)

/* L11, by columns. A row that overhangs it is done again with L21. */
LAM_INLINE void factor_pivots(const lam_pass *pass, bool gather) {
  const int64_t pivots = pass->pivots;
  for (int64_t left = 0; left < pivots; left += TILE_COLUMNS) {
    WITH_WIDTH(pivots - left, factor_tile(pass, gather, open_strip(pass, gather, left, width),
                                          width, true, left, width));
    for (int64_t top = left + TILE_COLUMNS; top < pivots; top += TILE_ROWS)
      WITH_HEIGHT(pivots - top, factor_tile(pass, gather, open_strip(pass, gather, top, height),
                                            height, false, left, TILE_COLUMNS));
  }
}

/* A strip of L21, and then of S while the first is still in the nearest cache. */
LAM_INLINE void eliminate_strip(const lam_pass *pass, bool gather, int64_t top, int height) {
  strip s = open_strip(pass, gather, top, height);
  int64_t left = 0;
  for (; left < pass->pivots; left += TILE_COLUMNS)
    WITH_WIDTH(pass->pivots - left, factor_tile(pass, gather, s, height, false, left, width));
  for (int band = 0; band < height / BAND; band++)
    for (int at = -ZERO_BLOCK; at < 0; at++) s.front[band][at - pass->first * BAND] = (lanes){0};
  for (left = pass->pivots; left + TILE_COLUMNS <= top + 2; left += TILE_COLUMNS)
    update_tile(pass, gather, s, height, left, TILE_COLUMNS);
  if (TILE_COLUMNS > 2 && left == top) update_tile(pass, gather, s, height, left, 2);
  LAM_UNROLL
  for (int down = 2; down < height; down += 2) {
    s = shorten(s);
    update_tile(pass, gather, s, height - down, top + down, 2);
  }
}

LAM_INLINE void eliminate(const lam_pass *shared, bool gather) {
  const lam_pass pass = *shared; /* a copy, which no store to the front can alias */
  const int64_t rows = pass.front.size - pass.first;
  factor_pivots(&pass, gather);
  for (int64_t top = pass.pivots; top < rows; top += TILE_ROWS)
    WITH_HEIGHT(rows - top, eliminate_strip(&pass, gather, top, height));
}

void LAM_LANES(lam_front_eliminate)(const lam_pass *pass) {
  if (pass->source) eliminate(pass, true);
  else eliminate(pass, false);
}

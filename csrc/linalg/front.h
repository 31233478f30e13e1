/* Dense elimination inside one front, on lanes. */
#ifndef LAM_FRONT_H
#define LAM_FRONT_H

#include "linalg/lanes.h"
#include "linalg/plan.h"

/* A tile of sums stays in registers while two strips of the factor stream past it. */
enum { TILE_ROWS = 4, TILE_COLUMNS = LAM_VECTOR_REGISTERS >= 32 ? 4 : 3 };

/* A front is eliminated in passes of at most this many pivots, which keeps a pass in the cache. */
enum { PASS_PIVOTS = LANES == 1 ? 128 : 48 };

/* The factor is far larger than the caches, and is written and read in order. It is fetched this
 * many bytes ahead. */
enum { LAM_FACTOR_LOOKAHEAD = 4096 };

/* The lower triangle of a front, by rows. Each row has one entry before it, which is kept at zero
 * so that column -1 reads as nothing, and spare entries after it, where a tile may overhang. */
typedef struct {
  lanes *data;
  int32_t size;
} lam_triangle;

LAM_INLINE int64_t lam_triangle_offset(int64_t size, int64_t row) {
  if (LANES == 1) return row * (size + 2 * TILE_ROWS) + 1; /* BLAS needs a constant stride */
  return row * (row + 1) / 2 + row * TILE_ROWS + 1;
}

LAM_INLINE int64_t lam_triangle_room(int64_t size) {
  return lam_triangle_offset(size, size + TILE_ROWS);
}

LAM_INLINE lanes *lam_triangle_row(lam_triangle triangle, int64_t row) {
  return triangle.data + lam_triangle_offset(triangle.size, row);
}

/* Eliminates rows [first, first + pivots) of a front. */
typedef struct {
  int32_t first, pivots;
  lam_triangle front; /* receives the Schur complement */
  /* Receives these columns of the factor, from row `first` down, by rows, with the diagonal
   * inverted. Up to TILE_ROWS further rows are overwritten. */
  lanes *panel;
  /* Where `source` is set, the front is not read: its entries are the sums of its children's. */
  int32_t *const *source;
  lam_triangle child[2];
  const lanes *zeros; /* a row for what a child lacks */
} lam_pass;

/* A lane whose matrix is not positive definite ends up as NaN. */
void LAM_LANES(lam_front_eliminate)(const lam_pass *pass);

#endif

/* Dense elimination inside one front, on lanes. */
#ifndef LAM_FRONT_H
#define LAM_FRONT_H

#include "linalg/lanes.h"
#include "linalg/plan.h"

/* Rows are stored in bands, whose columns lie one after another. In f32 a band is the two unknowns
 * of a node, so one address serves a block of four entries. Small fronts spend more on addresses
 * than on arithmetic. */
enum { BAND = sizeof(real) == 4 ? 2 : 1 };

/* The entry in row i and column j of consecutive bands. */
#define ENTRY(bands, i, j) (bands)[(i) / BAND][BAND * (j) + (i) % BAND]

/* A tile of sums stays in registers while two strips of the factor stream past it. */
enum { TILE_ROWS = 6, TILE_COLUMNS = LAM_VECTOR_REGISTERS >= 32 ? 4 : 2 };

/* A front is eliminated in passes of at most this many pivots, which keeps a pass in the cache. */
enum { PASS_PIVOTS = LANES == 1 ? 128 : 48 };

/* The factor is far larger than the caches, and is written and read in order. It is fetched this
 * many bytes ahead. */
enum { LAM_FACTOR_LOOKAHEAD = 4096 };

/* The lower triangle of a front. Each band has a block of zeros before it, which stands for a
 * column that the front lacks. Rows and columns are taken in pairs, so a single row has a spare
 * entry after it, and there is a spare row. */
typedef struct {
  lanes *data;
  int32_t size;
} lam_triangle;

enum { ZERO_BLOCK = BAND * BAND };

LAM_INLINE int64_t lam_triangle_offset(int64_t size, int64_t row) {
  if (LANES == 1) return row * (size + 2) + ZERO_BLOCK; /* BLAS needs a constant stride */
  return (row * (row + BAND + 4) >> 1) + ZERO_BLOCK;
}

LAM_INLINE int64_t lam_triangle_room(int64_t size) {
  return lam_triangle_offset(size, size + BAND % 2);
}

/* `row` is the first of its band. */
LAM_INLINE lanes *lam_triangle_band(lam_triangle triangle, int64_t row) {
  return triangle.data + lam_triangle_offset(triangle.size, row);
}

/* A panel is some columns of the factor, from their diagonal down: a triangle, in which the
 * diagonal is inverted, and then whole bands. */
LAM_INLINE int64_t lam_panel_offset(int64_t pivots, int64_t row) {
  int64_t in_triangle = lam_min(row, pivots);
  return (in_triangle * (in_triangle + BAND) >> 1) + (row - in_triangle) * pivots;
}

/* Eliminates rows [first, first + pivots) of a front. */
typedef struct {
  int32_t first, pivots;
  lam_triangle front; /* receives the Schur complement */
  lanes *panel;       /* receives these columns of the factor; one more row may be overwritten */
  /* Where `source` is set, the front is not read: its entries are the sums of its children's. */
  int32_t *const *source;
  lam_triangle child[2];
  const lanes *zeros; /* a band for what a child lacks */
} lam_pass;

/* A lane whose matrix is not positive definite ends up as NaN. */
void LAM_LANES(lam_front_eliminate)(const lam_pass *pass);

#endif

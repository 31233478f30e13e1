/* Dense elimination inside one front. front.lanes.c and panel.lanes.c put a system in each lane of
 * a vector; for a system that comes alone, front_alone.kernel.c puts a row in each. */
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

/* A tile of sums stays in registers while two strips of the factor stream past it. A front is
 * eliminated in passes of at most PASS_PIVOTS, which keeps a pass in the cache. Tiles overhang a
 * front by up to SPARE rows and columns. */
#ifdef LAM_LANES_single
enum { TILE_COLUMNS = LAM_F64_LANES, PASS_PIVOTS = 64, SPARE = LAM_F64_LANES - 1 };
#else
enum { TILE_COLUMNS = LAM_VECTOR_REGISTERS >= 32 ? 4 : 2, PASS_PIVOTS = 48, SPARE = BAND % 2 };
#endif

/* The factor is far larger than the caches, and is written and read in order. It is fetched this
 * many bytes ahead. */
enum { LAM_FACTOR_LOOKAHEAD = 4096 };

/* The lower triangle of a front. Each band has a block of zeros before it, which stands for a
 * column that the front lacks, and its spare entries after it. */
typedef struct {
  lanes *data;
  int32_t size;
} lam_triangle;

enum { ZERO_BLOCK = BAND * BAND };

LAM_INLINE int64_t lam_triangle_offset(int64_t row) {
  return (row * (row + 3 * BAND + 2 * SPARE) >> 1) + ZERO_BLOCK;
}

LAM_INLINE int64_t lam_triangle_room(int64_t size) { return lam_triangle_offset(size + SPARE); }

/* `row` is the first of its band. */
LAM_INLINE lanes *lam_triangle_band(lam_triangle triangle, int64_t row) {
  return triangle.data + lam_triangle_offset(row);
}

/* The columns of the factor that one pass gives, from their diagonal down. The diagonal is
 * inverted. */
typedef struct {
  int32_t pivots, rows;
  const int32_t *slot; /* [row]; those of the pivots are consecutive */
} lam_panel;

#ifdef LAM_LANES_single
/* Vectors of rows, each with all its columns. The rows below the pivots start a new one. */
LAM_INLINE int64_t lam_panel_room(lam_panel p) {
  return (lam_round_up(p.pivots, LAM_F64_LANES) + lam_round_up(p.rows - p.pivots, LAM_F64_LANES)) *
         p.pivots;
}
#else
/* A triangle, and then whole bands. */
LAM_INLINE int64_t lam_panel_offset(int64_t pivots, int64_t row) {
  int64_t in_triangle = lam_min(row, pivots);
  return (in_triangle * (in_triangle + BAND) >> 1) + (row - in_triangle) * pivots;
}

LAM_INLINE int64_t lam_panel_room(lam_panel p) { return lam_panel_offset(p.pivots, p.rows); }
#endif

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

/* x = L^-1 x and x = L^-T x, as far as one panel goes. */
void LAM_LANES(lam_panel_forward)(lam_panel p, const lanes *factor, lanes *x);
void LAM_LANES(lam_panel_backward)(lam_panel p, const lanes *factor, lanes *x);

#endif

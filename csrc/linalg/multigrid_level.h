/* One grid of the multigrid hierarchy, and the operations on its vectors.
 *
 * A plane holds a number for each node, row by row, amid a margin of zeros, so that no loop treats
 * the boundary apart. A vector is two planes: x, then y. It is zero at every fixed unknown. */
#ifndef LAM_MULTIGRID_LEVEL_H
#define LAM_MULTIGRID_LEVEL_H

#include "base/dispatch.h"

/* A symmetric stencil keeps the 2 x 2 blocks that couple a node to itself and to later nodes. */
enum { LAM_LINKS = 5 };
static const int LAM_LINK[LAM_LINKS][2] = {{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
static const int LAM_CORNER[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

typedef struct {
  int64_t columns, rows; /* of elements */
  int64_t stride, plane; /* the items in a row and in a plane, margins included */
  /* The finest level's operator: each element, stored at its first corner, scales one matrix. */
  double matrix[8][8];
  double *stiffness;
  double *stencil; /* the operator of every other level: planes [link][2][2] */
  /* 1 / (a bound on the sum of a row's magnitudes), and 0 where there is no free unknown. Scaled by
   * it, the operator has no eigenvalue above 1, whatever the contrast. */
  double *scaling;
  double *right, *solution, *scratch; /* vectors */
  double *sums;                       /* one for each range of a parallel loop */
} lam_level;

enum { LAM_LEVEL_ALIGN = 8, LAM_LEVEL_GRAIN = 8192 };

static inline int64_t lam_level_node(const lam_level *level, int64_t column, int64_t row) {
  return LAM_LEVEL_ALIGN + (row + 1) * level->stride + column;
}

/* From a node to its neighbour `step` columns and rows away. */
static inline int64_t lam_level_offset(const lam_level *level, const int step[2]) {
  return step[0] + step[1] * level->stride;
}

/* The plane that couples axis `a` of each node to axis `b` of its neighbour. */
static inline double *lam_level_coupling(const lam_level *level, int64_t link, int64_t a,
                                         int64_t b) {
  return level->stencil + (4 * link + 2 * a + b) * level->plane;
}

/* Bit i is set if unknown i of the element is free. */
static inline unsigned lam_level_free_unknowns(const lam_level *level, int64_t element) {
  unsigned bits = 0;
  for (int i = 0; i < 8; i++) {
    int64_t node = element + lam_level_offset(level, LAM_CORNER[i / 2]);
    bits |= (unsigned)(level->scaling[i % 2 * level->plane + node] > 0) << i;
  }
  return bits;
}

/* Fills a zeroed level, which must be released even after a failure. */
lam_status lam_level_init(lam_context *ctx, lam_level *level, int64_t columns, int64_t rows,
                          bool finest);
void lam_level_release(lam_level *level);

typedef enum {
  LAM_PRODUCT,  /* out = A x */
  LAM_RESIDUAL, /* out = right - A x */
  LAM_RELAX,    /* out = x + weight scaling (right - A x) */
  LAM_START,    /* the same from x = 0 */
} lam_sweep_kind;

typedef struct {
  const lam_level *level;
  lam_sweep_kind kind;
  const double *x;
  double weight;
  double *out; /* not x */
} lam_sweep;

void lam_level_sweep(lam_context *ctx, lam_sweep sweep);

double lam_level_dot(lam_context *ctx, const lam_level *level, const double *x, const double *y);

/* y = a x + b y */
void lam_level_mix(lam_context *ctx, const lam_level *level, double a, const double *x, double b,
                   double *y);

void lam_level_clear(const lam_level *level, double *x);

/* The next level has every other node, and reaches past an odd edge. With P the bilinear
 * interpolation from it to the free unknowns, these add P solution to the fine solution, and set
 * the coarse right side to P^T times the fine scratch. */
void lam_level_prolong(lam_context *ctx, const lam_level *fine);
void lam_level_restrict(lam_context *ctx, const lam_level *fine);

/* Sets the next level's operator to P^T A P, and its scaling. */
void lam_level_coarsen(lam_context *ctx, const lam_level *fine);

/* The tasks behind these. */
typedef struct {
  const lam_level *level;
  const double *x, *y;
  double a, b, *out;
} lam_vector_job;

LAM_KERNEL_DECLARE(void, lam_sweep_task, (void *sweep, int64_t begin, int64_t end, int worker));
LAM_KERNEL_DECLARE(void, lam_dot_task, (void *job, int64_t begin, int64_t end, int worker));
LAM_KERNEL_DECLARE(void, lam_mix_task, (void *job, int64_t begin, int64_t end, int worker));
LAM_KERNEL_DECLARE(void, lam_prolong_task, (void *fine, int64_t begin, int64_t end, int worker));
LAM_KERNEL_DECLARE(void, lam_restrict_task, (void *fine, int64_t begin, int64_t end, int worker));

#endif

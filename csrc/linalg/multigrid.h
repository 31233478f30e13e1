/* Conjugate gradients with a multigrid preconditioner, for a grid of four-node elements that share
 * one matrix and differ in stiffness. Vectors are those of the finest level, levels[0]. */
#ifndef LAM_MULTIGRID_H
#define LAM_MULTIGRID_H

#include "linalg/multigrid_band.h"

enum { LAM_MAX_LEVELS = 16, LAM_MAX_GUESSES = 4 };

typedef struct {
  lam_level levels[LAM_MAX_LEVELS];
  int coarsest;
  lam_band band;  /* of the level at which the cycle turns: the coarsest, unless that was slow */
  int updates;    /* since that level changed */
  uint8_t *fixed; /* [node, 2] */
  double *search; /* the direction of conjugate gradients */
} lam_multigrid;

/* Fills a zeroed solver, which must be released even after a failure. `matrix` is 8 x 8, with the
 * corners anticlockwise from the bottom left. */
lam_status lam_multigrid_init(lam_context *ctx, lam_multigrid *solver, int64_t columns,
                              int64_t rows, const double *matrix, const uint8_t *fixed);
void lam_multigrid_release(lam_multigrid *solver);

/* Takes a positive stiffness for each element, row by row. */
lam_status lam_multigrid_update(lam_context *ctx, lam_multigrid *solver, const double *stiffness);

/* Sets the finest level's solution to an approximate A^-1 times its right side. */
void lam_multigrid_cycle(lam_context *ctx, const lam_multigrid *solver);

/* Coarse grids cannot tell apart thin members that lie close together. So once `cycles` have cost
 * as much as solving a finer level directly would, the cycle should turn there instead. */
bool lam_multigrid_is_slow(const lam_context *ctx, const lam_multigrid *solver, int cycles);
lam_status lam_multigrid_strengthen(lam_context *ctx, lam_multigrid *solver);

typedef struct {
  const double *load;
  const double *guesses[LAM_MAX_GUESSES]; /* the solve starts from their best combination */
  double tolerance;                       /* of the relative error in the energy norm */
  double *solution;                       /* out */
  int iterations;                         /* out */
} lam_multigrid_problem;

lam_status lam_multigrid_solve(lam_context *ctx, lam_multigrid *solver,
                               lam_multigrid_problem *problem);

#endif

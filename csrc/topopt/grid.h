/* The elastic analysis of a design on a rectangular grid, solved again and again as it changes.
 * Elements and nodes run row by row from the bottom left. */
#ifndef LAM_TOPOPT_GRID_H
#define LAM_TOPOPT_GRID_H

#include "linalg/multigrid.h"

typedef struct {
  int64_t columns, rows, cases;
  const double *matrix; /* [8, 8], of an element of unit stiffness */
  const uint8_t *fixed; /* [node, 2] */
  const double *loads;  /* [case, node, 2] */
} lam_grid_spec;

typedef struct {
  lam_multigrid solver;
  int64_t cases;
  int64_t solves;  /* that succeeded, since the last that did not */
  double *vectors; /* for each case: its load, then a ring of its last solutions */
} lam_grid;

typedef struct {
  double *energies;    /* [case, element]: u.ku with the unit matrix */
  double *compliances; /* [case] */
  int64_t iterations;  /* of all cases together */
} lam_grid_result;

lam_status lam_grid_check_size(lam_context *ctx, int64_t columns, int64_t rows);

/* The caller owns *out, even after a failure. */
lam_status lam_grid_create(lam_context *ctx, const lam_grid_spec *spec, lam_grid **out);
void lam_grid_free(lam_grid *grid);

/* `tolerance` bounds the estimated relative error of the displacements in the energy norm. */
lam_status lam_grid_solve(lam_context *ctx, lam_grid *grid, const double *stiffness,
                          double tolerance, lam_grid_result *result);

/* Writes [node, 2] from the last solve. */
lam_status lam_grid_displacement(lam_context *ctx, const lam_grid *grid, int64_t load_case,
                                 double *out);

/* Writes u.ku for a row of elements. */
LAM_KERNEL_DECLARE(void, lam_grid_energies,
                   (const lam_level *level, const double *u, int64_t row, double *out));

#endif

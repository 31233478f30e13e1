/* The direct solve that ends a multigrid cycle: a banded Cholesky factor of one level. */
#ifndef LAM_MULTIGRID_BAND_H
#define LAM_MULTIGRID_BAND_H

#include "linalg/multigrid_level.h"

typedef struct {
  const lam_level *level;
  int64_t size, width;           /* unknowns, and entries in a column from the diagonal down */
  int64_t column_step, row_step; /* unknowns are numbered across the shorter side first */
  double *factor, *vector;
} lam_band;

/* The sizes alone. Once factorised, the band is released with lam_free(band.factor). */
lam_band lam_band_plan(const lam_level *level);

lam_status lam_band_factorise(lam_context *ctx, lam_band *band);

/* Sets the level's solution from its right side. */
void lam_band_solve(const lam_band *band);

#endif

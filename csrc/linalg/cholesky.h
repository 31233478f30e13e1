/* The numeric half of the multifrontal Cholesky factorisation K = L L^T, on lanes.
 * Vectors are indexed by slot. */
#ifndef LAM_CHOLESKY_H
#define LAM_CHOLESKY_H

#include "linalg/lanes.h"
#include "linalg/plan.h"

/* The vectors of memory that a factorisation needs. */
int64_t LAM_LANES(lam_cholesky_room)(const lam_plan *plan);

/* Factors K for these scales, one for each planned element, and replaces x by K^-1 x. */
void LAM_LANES(lam_cholesky_factor_solve)(const lam_plan *plan, const lanes *scale, lanes *room,
                                          lanes *x);

/* Replaces x by K^-1 x, with the factor that `room` holds. */
void LAM_LANES(lam_cholesky_solve)(const lam_plan *plan, const lanes *room, lanes *x);

#endif

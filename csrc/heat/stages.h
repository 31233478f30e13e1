/* The stages of one Runge-Kutta-Legendre step. */
#ifndef LAM_STAGES_H
#define LAM_STAGES_H

#include "heat/legendre.h"
#include "heat/solver.h"

/* Writes to heat->field[1] what heat->field[0] becomes in h seconds. Returns about its largest
 * rise, or INFINITY if it holds NaN. */
double lam_stages_run(lam_context *ctx, const lam_heat *heat, double level, double h,
                      lam_legendre scheme);

#endif

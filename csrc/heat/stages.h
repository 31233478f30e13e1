/* The stages of one step. */
#ifndef LAM_STAGES_H
#define LAM_STAGES_H

#include "heat/legendre.h"
#include "heat/solver.h"

/* Writes to heat->field[1] what heat->field[0] becomes in h seconds, and takes snapshots of the
 * `filmed` face on the way. Returns the largest rise at the end, or INFINITY if there is a NaN. */
double lam_stages_run(lam_context *ctx, const lam_heat *heat, double level, double h, int count,
                      lam_face filmed);

#endif

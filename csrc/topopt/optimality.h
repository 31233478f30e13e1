/* The optimality-criteria update of Andreassen et al., "Efficient topology optimization in MATLAB
 * using 88 lines of code": x sqrt(gain / (multiplier slope)), within the move and the bounds. */
#ifndef LAM_TOPOPT_OPTIMALITY_H
#define LAM_TOPOPT_OPTIMALITY_H

#include "topopt/design.h"

typedef struct {
  lam_design design;
  const double *gain;  /* minus the objective's gradient; a negative one counts as 0 */
  const double *slope; /* the volume's gradient */
  double volume;       /* the target of slope . x; one out of reach is approached by a full move */
  double move;
} lam_optimality;

lam_status lam_optimality_step(lam_context *ctx, const lam_optimality *problem, double *out);

#endif

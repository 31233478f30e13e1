/* The variables of a design and their limits, as both methods of update take them. */
#ifndef LAM_TOPOPT_DESIGN_H
#define LAM_TOPOPT_DESIGN_H

#include "base/context.h"

typedef struct {
  int64_t count;
  const double *x, *low, *high;
} lam_design;

/* Fails, naming the item, unless all are finite. */
lam_status lam_design_check_finite(lam_context *ctx, const char *name, const double *items,
                                   int64_t count);

/* Fails unless all is finite, no low bound is above its high one, and the move is positive. */
lam_status lam_design_check(lam_context *ctx, const lam_design *design, double move);

static inline double lam_clip(double value, double low, double high) {
  value = value > low ? value : low;
  return value < high ? value : high;
}

#endif

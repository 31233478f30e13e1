#include "topopt/design.h"

#include <math.h>

lam_status lam_design_check_finite(lam_context *ctx, const char *name, const double *items,
                                   int64_t count) {
  for (int64_t i = 0; i < count; i++)
    if (!isfinite(items[i]))
      return lam_fail(ctx, LAM_EINVAL, "item %" PRId64 " of %s is not finite", i + 1, name);
  return LAM_OK;
}

lam_status lam_design_check(lam_context *ctx, const lam_design *design, double move) {
  if (!(move > 0)) return lam_fail(ctx, LAM_EINVAL, "move must be positive, got %g", move);
  LAM_TRY(lam_design_check_finite(ctx, "x", design->x, design->count));
  LAM_TRY(lam_design_check_finite(ctx, "low", design->low, design->count));
  LAM_TRY(lam_design_check_finite(ctx, "high", design->high, design->count));
  for (int64_t i = 0; i < design->count; i++)
    if (design->low[i] > design->high[i])
      return lam_fail(ctx, LAM_EINVAL, "low is above high at item %" PRId64, i + 1);
  return LAM_OK;
}

/* The part of the first reference that is specimen: what the user's mask allows, less the areas
 * that have no speckle. */
#ifndef LAM_REGION_H
#define LAM_REGION_H

#include "dic/tracker.h"

lam_status lam_region_mask(lam_context *ctx, lam_tracker *tracker, const lam_array *mask);

/* Marks the points that have no speckle, and masks the large areas of them, such as holes, grips
 * and background. Fails if no point is left. */
lam_status lam_region_drop_blanks(lam_context *ctx, lam_tracker *tracker);

#endif

/* Second looks at subsets that fit far worse than others nearby. They have met a crack, the
 * specimen's edge, or something in front of it. */
#ifndef LAM_CRACK_H
#define LAM_CRACK_H

#include "dic/tracker.h"

/* Matches each again with the side of it that is the point's own material, and fails those that
 * still span a jump in displacement. */
lam_status lam_crack_review(lam_context *ctx, lam_tracker *tracker, const lam_spline *deformed,
                            lam_fit *fits);

#endif

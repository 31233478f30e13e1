/* Finds every point of a tracker in a deformed picture. A search starts each connected region, and
 * the matches spread from there, the best correlated first, each one its neighbours' first guess.
 */
#ifndef LAM_MATCH_H
#define LAM_MATCH_H

#include "dic/tracker.h"

/* Fills fits[node]. `earlier` is NULL, or the fits of a similar picture against the same reference.
 * The result does not depend on the thread count. */
lam_status lam_match(lam_context *ctx, lam_tracker *tracker, const lam_array *image,
                     const lam_fit *earlier, lam_fit *fits);

enum { LAM_LINK_RIGHT = 1, LAM_LINK_DOWN = 2 };

/* Each is [node]. Displacements are from the first reference, and NaN where the fit failed. */
typedef struct {
  double *u, *v;
  float *correlation, *uncertainty;
  uint8_t *reason;
  uint8_t
      *links; /* to neighbours from which neither the mask nor a jump in displacement parts it */
} lam_match_arrays;

void lam_match_read(const lam_tracker *tracker, const lam_fit *fits, const lam_match_arrays *out);

#endif

/* Centres and scales the features of samples. */
#ifndef LAM_SCALE_H
#define LAM_SCALE_H

#include "base/array.h"

/* out = (x - centre) / scale, worked in f64. `x` and `out` are contiguous, of one shape and one
 * float type. `centre` and `scale` have an item for each index of their last axis. */
void lam_scale_features(lam_context *ctx, const lam_array *x, const double *centre,
                        const double *scale, const lam_array *out);

#endif

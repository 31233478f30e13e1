/* Finds the NaN and infinite values that would otherwise spread through every weight. */
#ifndef LAM_FINITE_H
#define LAM_FINITE_H

#include "base/context.h"

/* The index of the first value that is not finite, or -1. */
int64_t lam_find_nonfinite(const float *values, int64_t count);

/* Fails with "<what> is not finite in row N" on rows of `width` values. */
lam_status lam_check_finite(lam_context *ctx, const char *what, const float *values, int64_t rows,
                            int64_t width);

#endif

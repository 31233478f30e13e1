/* Gaussian noise on an array. */
#ifndef LAM_NOISE_H
#define LAM_NOISE_H

#include "base/array.h"
#include "base/random.h"

/* out[i] = x[i] + std * normal value i of the stream. Both are contiguous, of one shape and one
 * float type. */
void lam_add_noise(lam_context *ctx, lam_stream stream, double std, const lam_array *x,
                   const lam_array *out);

#endif

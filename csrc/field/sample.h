/* Realisations of a Karhunen-Loeve field. */
#ifndef LAM_SAMPLE_H
#define LAM_SAMPLE_H

#include "base/dispatch.h"
#include "field/kl.h"

/* Sample i has the value values[i * stride]. */
typedef struct {
  const double *values;
  int64_t stride;
} lam_per_sample;

typedef struct {
  bool lognormal;
  lam_per_sample mean, std; /* of the values themselves, not of their logarithm */
  uint64_t seed;
  int64_t first, count; /* samples; each has its own stream, so batches can be cut anywhere */
} lam_draw;

/* Fills out[sample][point]. */
lam_status lam_kl_sample(lam_context *ctx, const lam_kl *field, const lam_draw *draw, float *out);

/* x = shift + scale * gain * x, or the exponential of that. */
LAM_KERNEL_DECLARE(void, lam_kl_shape,
                   (float *x, const float *gain, int64_t count, float shift, float scale,
                    bool exponentiate));

#endif

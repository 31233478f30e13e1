/* The leading terms of a layered field: eigenpairs of R P R, where R holds the root of each point's
 * weight. */
#ifndef LAM_LANCZOS_H
#define LAM_LANCZOS_H

#include "field/layers.h"

typedef struct {
  int32_t count;
  double *values; /* falling */
  float *vectors; /* [term][point] */
} lam_terms;

/* Finds `wanted` terms or, if that is 0, enough to hold `share` of the variance. The caller frees
 * both arrays of *out, after a failure too. */
lam_status lam_leading_terms(lam_context *ctx, const lam_field_layers *layers, const float *root,
                             int64_t wanted, double share, lam_terms *out);

#endif

/* The counts of a FLIR camera as temperatures. */
#ifndef LAM_FLIR_H
#define LAM_FLIR_H

#include "base/context.h"

enum { LAM_FLIR_COUNTS = 1 << 16 };

typedef struct {
  const float *kelvin; /* for each of the LAM_FLIR_COUNTS counts; NaN where there is none */
  float low, high;     /* the calibrated range, in K */
} lam_flir_scale;

typedef struct {
  int64_t undefined; /* pixels without a temperature */
  int64_t outside;   /* pixels with one outside the calibrated range */
} lam_flir_tally;

/* Looks up `pixels` counts of two bytes each, which need no alignment. */
lam_flir_tally lam_flir_convert(lam_context *ctx, const lam_flir_scale *scale, const void *counts,
                                bool big_endian, int64_t pixels, float *out);

#endif

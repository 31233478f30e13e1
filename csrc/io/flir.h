/* The counts of a FLIR camera as temperatures. */
#ifndef LAM_FLIR_H
#define LAM_FLIR_H

#include "base/context.h"

enum { LAM_FLIR_COUNTS = 1 << 16 };

typedef struct {
  const float *kelvin; /* for each of the LAM_FLIR_COUNTS counts; NaN where there is none */
  float low, high;     /* the calibrated range, in K */
} lam_flir_scale;

/* Counts of two bytes each, which need no alignment: at `bytes`, or else in an open file. */
typedef struct {
  const void *bytes;
  int descriptor;
  int64_t offset; /* in the file */
  bool big_endian;
} lam_flir_counts;

typedef struct {
  int64_t undefined; /* pixels without a temperature */
  int64_t outside;   /* pixels with one outside the calibrated range */
} lam_flir_tally;

lam_status lam_flir_convert(lam_context *ctx, const lam_flir_scale *scale, lam_flir_counts counts,
                            int64_t pixels, float *out, lam_flir_tally *tally);

#endif

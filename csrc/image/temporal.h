/* Linear maps of every pixel's curve. Each reads the sequence once and transforms the values on
 * their way to the product, so no second sequence is ever made. */
#ifndef LAM_TEMPORAL_H
#define LAM_TEMPORAL_H

#include "image/frames.h"

typedef enum {
  LAM_CURVE_RISE,      /* x - baseline */
  LAM_CURVE_LOGARITHM, /* ln max(x - baseline, floor) */
  LAM_CURVE_STANDARD,  /* (x - its mean) / its deviation, or 0 where the curve is constant */
} lam_curve_form;

typedef struct {
  lam_frames frames;
  lam_curve_form form;
  const float *baseline; /* [row][column] */
  float floor;           /* a positive normal number */
  const float *weights;  /* [outputs][frame] */
  int64_t outputs;
} lam_temporal;

/* out[output][row][column] = W X, where X is [frame][pixel]. */
lam_status lam_temporal_project(lam_context *ctx, const lam_temporal *map, float *out);

/* out[frame][output] = X X' W', for the standard form. Curves with a missing value count as 0. */
lam_status lam_temporal_scatter(lam_context *ctx, const lam_temporal *map, double *out);

enum {
  LAM_RUN_WIDTH = 768,                /* its sums stay in the first cache */
  LAM_RUN_PITCH = LAM_RUN_WIDTH + 16, /* and do not compete for its sets */
  LAM_STRIP_WIDTH = 192,              /* whole panels of lam_gemm for every instruction set */
};

/* Projects `width` pixels from `first`, by way of sums[output][LAM_RUN_PITCH]; not for the standard
 * form. */
LAM_KERNEL_DECLARE(void, lam_temporal_sums,
                   (const lam_temporal *map, int64_t first, int64_t width, float *sums,
                    float *out));

/* Fills the standardised strip[frame][LAM_STRIP_WIDTH] for `width` pixels from `first`. */
LAM_KERNEL_DECLARE(void, lam_temporal_strip,
                   (const lam_temporal *map, int64_t first, int64_t width, float *strip));

/* Replaces real and imaginary parts by amplitudes and angles. */
LAM_KERNEL_DECLARE(void, lam_polar, (float *real, float *imaginary, int64_t count));

#endif

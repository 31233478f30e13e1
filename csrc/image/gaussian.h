/* Gaussian smoothing of each frame. */
#ifndef LAM_GAUSSIAN_H
#define LAM_GAUSSIAN_H

#include "image/frames.h"

/* The weights end at 4 sigma, and those of the present pixels are scaled to add up to 1.
 * `out` has the shape of the frames. */
lam_status lam_image_gaussian(lam_context *ctx, const lam_frames *frames, double sigma, float *out);

/* Any symmetric filter, along both axes; `weights` is [0..radius], from the middle outwards. */
lam_status lam_image_filter(lam_context *ctx, const lam_frames *frames, const float *weights,
                            int64_t radius, float *out);

typedef struct {
  int64_t rows, columns, radius;
  const float *weights; /* [0..radius], from the middle outwards */
  const float **lines;  /* room for 2 radius + 1 */
  float *padded;        /* room for columns + 2 radius */
  float *coverage;      /* room for columns */
} lam_blur;

LAM_KERNEL_DECLARE(void, lam_blur_row,
                   (const lam_blur *blur, const float *frame, int64_t row, float *out));

#endif

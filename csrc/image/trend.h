/* Polynomial trends of the frames of a sequence. */
#ifndef LAM_TREND_H
#define LAM_TREND_H

#include "image/frames.h"

typedef struct {
  int64_t degree;      /* the total degree */
  const uint8_t *mask; /* [row][column]: the pixels to fit, or NULL for all */
  bool residual;       /* write the frame less its surface, not the surface */
} lam_trend;

/* Fits each frame by least squares. `out` has the shape of the frames. */
lam_status lam_image_trend(lam_context *ctx, const lam_frames *frames, lam_trend trend, float *out);

#endif

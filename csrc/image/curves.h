/* A sequence read along time. */
#ifndef LAM_CURVES_H
#define LAM_CURVES_H

#include "image/frames.h"
#include "image/mask.h"

/* The mean of the present pixels where `mask` [row][column] is not 0, or NaN. `out` is [frame]. */
lam_status lam_image_area_curve(lam_context *ctx, const lam_frames *frames, const uint8_t *mask,
                                float *out);

/* Pearson's coefficient of each pixel's two curves, over the frames where both are present; NaN
 * where either is constant. The sequences have one shape, and `out` is [row][column]. */
void lam_image_correlation(lam_context *ctx, const lam_frames *a, const lam_frames *b, float *out);

enum { LAM_AREA_FRAMES = 4, LAM_CORRELATION_LANES = 512 };

/* The pixels of an area among a word of them, from `first` on. */
typedef struct {
  int64_t first;
  uint64_t marked;
} lam_area_word;

/* Of at most LAM_AREA_FRAMES frames: memory serves several streams faster than one. */
LAM_KERNEL_DECLARE(void, lam_area_means,
                   (const lam_frames *frames, const lam_area_word *words, int64_t count,
                    float *out));

/* Does `count` pixels from `first` on, at most LAM_CORRELATION_LANES. */
LAM_KERNEL_DECLARE(void, lam_correlate,
                   (const lam_frames *a, const lam_frames *b, int64_t first, int64_t count,
                    float *out));

#endif

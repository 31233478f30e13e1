/* Rescaling a sequence by its own spread. */
#ifndef LAM_NORMALISE_H
#define LAM_NORMALISE_H

#include "image/frames.h"

typedef enum { LAM_BY_FRAME, LAM_BY_PIXEL, LAM_BY_ALL } lam_grouping;

typedef enum {
  LAM_SCALE_STD,      /* x / (deviation + floor) */
  LAM_SCALE_STANDARD, /* (x - mean) / (deviation + floor) */
  LAM_SCALE_RANGE,    /* (x - least) / (greatest - least + floor) */
} lam_scaling;

typedef struct {
  lam_grouping by;
  lam_scaling method;
  double floor;
} lam_normalisation;

/* A divisor of 0 counts as 1. `out` has the shape of the frames. */
lam_status lam_image_normalise(lam_context *ctx, const lam_frames *frames, lam_normalisation how,
                               float *out);

enum { LAM_TALLY_LANES = 512 };

/* Sums over the present values, side by side so that they vectorise. */
typedef struct {
  double count[LAM_TALLY_LANES], sum[LAM_TALLY_LANES], squares[LAM_TALLY_LANES];
  float least[LAM_TALLY_LANES], greatest[LAM_TALLY_LANES];
} lam_tally;

typedef struct {
  double centre[LAM_TALLY_LANES], gain[LAM_TALLY_LANES];
} lam_rescaling;

/* In both, value i belongs to lane i, and `count` is at most LAM_TALLY_LANES. The first adds
 * `lines` of them, `stride` apart. */
LAM_KERNEL_DECLARE(void, lam_tally_add,
                   (lam_tally * tally, const float *values, int64_t count, int64_t lines,
                    int64_t stride));
LAM_KERNEL_DECLARE(void, lam_rescale,
                   (const lam_rescaling *map, const float *values, int64_t count, float *out));

#endif

/* The exact median filter of each frame. */
#ifndef LAM_MEDIAN_H
#define LAM_MEDIAN_H

#include "image/frames.h"

/* The median of the present pixels in a square of side 2 radius + 1; of an even number, the mean of
 * the middle two. `out` has the shape of the frames. */
lam_status lam_image_median(lam_context *ctx, const lam_frames *frames, int64_t radius, float *out);

typedef struct {
  int64_t frame, top, left, rows, columns, radius;
} lam_tile;

/* The 64-bit words of working memory for a tile that has this many pixels with its margin. */
static inline int64_t lam_median_room(int64_t pixels) { return 4 * pixels + 2; }

/* Writes the tile's part of `out`. */
LAM_KERNEL_DECLARE(void, lam_median_tile,
                   (const lam_frames *frames, const lam_tile *tile, uint64_t *room, float *out));

#endif

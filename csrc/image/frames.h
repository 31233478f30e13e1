/* What every image operation reads. A pixel that is not finite is missing: it takes no part in any
 * result, and comes out as NaN. */
#ifndef LAM_FRAMES_H
#define LAM_FRAMES_H

#include <float.h>
#include <math.h>

#include "base/dispatch.h"

/* Contiguous [frame][row][column], with at least one of each. */
typedef struct {
  const float *data;
  int64_t count, rows, columns;
} lam_frames;

/* Pixels of light work that are worth handing to a thread. */
enum { LAM_PIXEL_GRAIN = 1 << 15 };

static inline int64_t lam_frame_size(const lam_frames *frames) {
  return frames->rows * frames->columns;
}

static inline const float *lam_frame(const lam_frames *frames, int64_t frame) {
  return frames->data + frame * lam_frame_size(frames);
}

static inline bool lam_is_present(float pixel) { return fabsf(pixel) <= FLT_MAX; }

/* The edge rule: the image goes on as its mirror image, c b a | a b c | c b a. */
static inline int64_t lam_reflect(int64_t index, int64_t size) {
  if (index >= 0 && index < size) return index;
  int64_t phase = (index < 0 ? -index - 1 : index) % (2 * lam_max(size, 1));
  return phase < size ? phase : 2 * size - 1 - phase;
}

#endif

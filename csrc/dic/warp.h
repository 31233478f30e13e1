/* The picture of a surface that has moved. */
#ifndef LAM_WARP_H
#define LAM_WARP_H

#include "base/array.h"

typedef struct {
  const lam_array *u, *v; /* as in a lam_motion: f32 of the picture's shape, but with any strides */
  float background;       /* the level where no material is seen */
  bool mirrored;          /* whether the surface goes on past the picture, as its mirror image */
} lam_warping;

/* out[y][x] = picture(x - u, y - v), by the picture's spline. */
lam_status lam_warp_picture(lam_context *ctx, const lam_array *picture, const lam_warping *warp,
                            float *out);

#endif

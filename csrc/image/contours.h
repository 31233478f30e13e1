/* The outlines of the part of an image that lies above a level, to a fraction of a pixel. */
#ifndef LAM_CONTOURS_H
#define LAM_CONTOURS_H

#include "image/frames.h"

/* Pixel centres lie at whole numbers from 0. */
typedef struct {
  double column, row;
  bool last; /* of its polygon, which closes from here to its first corner */
} lam_corner;

typedef struct {
  int64_t count;
  lam_corner corners[];
} lam_contours;

/* Traces the first frame. The polygons neither cross nor touch, and close along the image's border,
 * half a pixel beyond the outermost centres. In (column, row), an outline has a positive area and a
 * hole a negative one. Missing pixels lie below every level. Release *out with lam_free. */
lam_status lam_image_contours(lam_context *ctx, const lam_frames *image, float level,
                              lam_contours **out);

/* Of the polygon that begins at `corners`. */
double lam_polygon_area(const lam_corner *corners);

#endif

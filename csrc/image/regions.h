/* The connected regions of a mask. */
#ifndef LAM_REGIONS_H
#define LAM_REGIONS_H

#include "base/context.h"

typedef struct {
  const uint8_t *mask;   /* [row][column], not 0 where marked */
  int64_t rows, columns; /* fewer than 2^31 pixels in all */
  bool corners;          /* whether pixels that meet at a corner are connected */
  int64_t least;         /* regions of fewer pixels are dropped */
} lam_labelling;

/* Rows and columns count from 0, and the bounds include both ends. */
typedef struct {
  double row, column; /* of the centroid */
  int32_t area, top, bottom, left, right;
} lam_region;

typedef struct {
  int32_t count;
  lam_region items[];
} lam_regions;

/* Numbers the regions from 1 in the order of their first pixels, and writes 0 elsewhere in
 * `labels`. Release *out with lam_free. */
lam_status lam_image_regions(lam_context *ctx, const lam_labelling *input, int32_t *labels,
                             lam_regions **out);

#endif

/* Synthetic spray paint: dark discs that fall at random on a bright ground, and may overlap. */
#ifndef LAM_SPECKLE_H
#define LAM_SPECKLE_H

#include "base/context.h"

typedef struct {
  int64_t rows, columns;
  double size;     /* the mean diameter, in pixels */
  double coverage; /* the share of the ground that the discs hide */
  uint64_t seed;
} lam_speckle;

/* Fills out[row][column] with grey levels from 30 to 225. The pattern is endless, and the rows and
 * columns only say how much of it is painted. */
lam_status lam_speckle_paint(lam_context *ctx, const lam_speckle *speckle, float *out);

#endif

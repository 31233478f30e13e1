/* Reads maps of horizontal stripes that alternate between a thin kind and a thick one, as a print's
 * fusion and bulk layers do. Positions are in periods, so stripe pair k begins at k. */
#ifndef LAM_STRIPES_H
#define LAM_STRIPES_H

#include "image/frames.h"

/* A pair is read at the thin stripe, with which it begins, and at each third of the thick one. */
enum { LAM_STRIPE_SLOTS = 4 };

typedef struct {
  lam_frames maps;        /* NaN where there is no value */
  const double *position; /* [row], rising */
  const double *start;    /* [map]: where its first pair begins */
  double share;           /* of a period that the thin stripe takes */
  int64_t pairs;
} lam_stripes;

/* Fills out[map][slot][pair][column] with means whose weights vanish at the slot's edges. A slot
 * that holds no row takes the rows of its stripe, or else those within half a period. */
void lam_stripes_fold(lam_context *ctx, const lam_stripes *stripes, float *out);

/* Tries `phases` starts, from `start` to a period later. For each, out[map][phase] gets the count,
 * the sum and the sum of squares of the steps from the thick stripes to the thin one between. */
lam_status lam_stripes_steps(lam_context *ctx, const lam_stripes *stripes, int64_t phases,
                             double (*out)[3]);

#endif

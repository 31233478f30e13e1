/* Matches one subset by inverse-compositional Gauss-Newton on the zero-normalised criterion. */
#ifndef LAM_FIT_H
#define LAM_FIT_H

#include "dic/subset.h"

/* In the order of lamina.dic's REASONS. */
typedef enum {
  LAM_MATCHED,
  LAM_OUTSIDE,     /* the region */
  LAM_BLANK,       /* no speckle at the point */
  LAM_TOO_SMALL,   /* too little of the subset is left after cutting */
  LAM_NO_START,    /* neither a neighbour nor the search gave a first guess */
  LAM_DIVERGED,    /* the iteration did not settle */
  LAM_UNLIKE,      /* the correlation is too low */
  LAM_UNCERTAIN,   /* the pattern does not fix the displacement */
  LAM_OUT_OF_VIEW, /* the point has left the picture */
  LAM_LOST,        /* it had failed when the reference was updated */
  LAM_CRACKED,     /* the subset spans a jump in displacement */
} lam_reason;

typedef struct {
  lam_warp warp;
  float correlation; /* zero-normalised cross-correlation; NaN if never computed */
  float uncertainty; /* standard deviation of the worse of u and v, px */
  uint8_t reason;
} lam_fit;

typedef struct {
  double least_correlation;
  int patience; /* iterations before a poor correlation is given up on */
} lam_fit_limits;

lam_fit lam_fit_subset(const lam_context *ctx, const lam_subset *subset, const lam_spline *deformed,
                       lam_warp guess, lam_fit_limits limits);

/* The same displacement field, about a centre that lies (dx, dy) from the old one. */
lam_warp lam_warp_recentred(const lam_warp *warp, double dx, double dy);

#endif

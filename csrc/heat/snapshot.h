/* A step leaves snapshots of the filmed face, through which the frames within it are interpolated.
 * The first is the rise when the step began, and each other one the change since then. */
#ifndef LAM_SNAPSHOT_H
#define LAM_SNAPSHOT_H

#include <math.h>

#include "heat/stencil.h"

enum { LAM_SNAPSHOTS = 7 };

/* When in the step one is taken, from 0 to 1: at Chebyshev's extreme points, through which a
 * polynomial does not swing. */
static inline double lam_snapshot_moment(int snapshot) {
  return (1 - cos(M_PI * snapshot / (LAM_SNAPSHOTS - 1))) / 2;
}

/* What each snapshot takes from the fields that one stage reads. */
typedef struct {
  lam_share of[LAM_SNAPSHOTS];
} lam_snapshot_shares;

typedef struct {
  float weight[LAM_SNAPSHOTS];
  float ambient, noise;
} lam_snapshot_mix;

/* sum += share, over whole vectors. */
LAM_KERNEL_DECLARE(void, lam_snapshot_add,
                   (float *sum, lam_share share, const float *now, const float *before,
                    int64_t count));

/* One line of a frame, from its lines in the snapshots, `pitch` apart. With noise, `out` holds
 * standard normal numbers on entry. */
LAM_KERNEL_DECLARE(void, lam_snapshot_film,
                   (float *out, const lam_snapshot_mix *mix, const float *lines, int64_t pitch,
                    int64_t count));

#endif

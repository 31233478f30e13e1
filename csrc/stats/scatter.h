/* Values and slopes between scattered points, from a plane fitted to the nearest of them. */
#ifndef LAM_SCATTER_H
#define LAM_SCATTER_H

#include "stats/neighbours.h"

typedef struct {
  int64_t count;
  double spacing; /* the side of the square that a typical point has to itself */
  lam_datum tree[];
} lam_scatter;

/* Keeps the points whose three numbers are finite. The caller releases *out with lam_free. */
lam_status lam_scatter_new(lam_context *ctx, const double *x, const double *y, const double *values,
                           int64_t count, lam_scatter **out);

/* Writes out[3][count]: the value at each place, and its slopes along x and y. A plane is
 * reproduced exactly. Outside the points, and in the holes between them, all three are NaN. */
void lam_scatter_sample(lam_context *ctx, const lam_scatter *scatter, const double *x,
                        const double *y, int64_t count, double *out);

#endif

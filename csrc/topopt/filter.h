/* Convolution of a grid's elements with the cone max(0, radius - distance); zero lies outside.
 * The sums are direct: unlike a Fourier transform's, they keep the sign and the digits of the tiny
 * values in a void. */
#ifndef LAM_TOPOPT_FILTER_H
#define LAM_TOPOPT_FILTER_H

#include "base/dispatch.h"

/* The kernel takes this many distances across at once, on strips of up to this many columns. */
enum { LAM_CONE_GROUP = 4, LAM_CONE_STRIP = 24 };

typedef struct {
  int64_t columns, rows;
  double radius;
  int64_t across, up; /* distances with a weight; `across` is rounded up to whole groups */
  double weights[];   /* [up, across]: a quadrant, halved on the axes that it shares */
} lam_cone;

/* The caller releases *out with lam_free. */
lam_status lam_cone_create(lam_context *ctx, int64_t columns, int64_t rows, double radius,
                           lam_cone **out);

lam_status lam_cone_apply(lam_context *ctx, const lam_cone *cone, const double *values,
                          double *out);

/* The items in a line of scratch memory. */
static inline int64_t lam_cone_line(const lam_cone *cone) {
  return lam_round_up(cone->columns, LAM_CONE_STRIP) + 2 * cone->across;
}

/* `scratch` has up + LAM_CONE_GROUP lines, and starts as zeros. */
LAM_KERNEL_DECLARE(void, lam_cone_row,
                   (const lam_cone *cone, const double *values, int64_t row, double *scratch,
                    double *out));

#endif

/* The least-squares polynomial surface of one frame.
 *
 * Its terms are products Y_i(row) X_j(column), i + j <= degree, of polynomials that are orthonormal
 * along each axis. On a whole frame the products are orthonormal too, and a coefficient is a plain
 * projection. With gaps they stay nearly so, which keeps the normal equations well conditioned. */
#ifndef LAM_SURFACE_H
#define LAM_SURFACE_H

#include "image/frames.h"

enum { LAM_MAX_DEGREE = 500, LAM_MAX_GAPPED_DEGREE = 40 };
enum { LAM_SURFACE_PADDING = 64 }; /* whole blocks of the kernel, for every instruction set */

typedef struct {
  int64_t size;   /* pixels */
  int64_t orders; /* degree + 1, unless the axis is too short for so many */
  double *values; /* [order][pixel] */
  double *weight; /* [pixel]: how many used pixels lie on that row or column */
} lam_axis_basis;

/* The basis for one choice of pixels, and the working memory of one thread. */
typedef struct {
  int64_t degree, terms;
  int64_t pitch; /* the columns, padded */
  lam_axis_basis y, x;
  bool prepared, gapped;
  bool lacking;         /* whether a missing pixel, and not the mask alone, leaves a gap */
  uint8_t *used;        /* [row][column]: the pixels that the basis is prepared for */
  double *factor;       /* [term][term]: Cholesky factor of the normal equations, if gapped */
  double *coefficients; /* [term], ordered by i and then j */
  double *profiles;     /* [i or pair][pitch] */
  double *line;         /* [column] */
  double *products;     /* [pair][row]: Y_i Y_k, if gapped */
} lam_surface;

/* How many X_j go with Y_i. */
static inline int64_t lam_surface_width(const lam_surface *surface, int64_t i) {
  return lam_min(surface->x.orders, surface->degree + 1 - i);
}

/* How many Y_i Y_k have k <= i < orders. */
static inline int64_t lam_surface_pairs(int64_t orders) { return orders * (orders + 1) / 2; }

/* `surface` starts cleared. Release it after a failure too. */
lam_status lam_surface_init(lam_context *ctx, lam_surface *surface, int64_t rows, int64_t columns,
                            int64_t degree);
void lam_surface_release(lam_surface *surface);

/* Builds the polynomials for `used`. False if those pixels do not determine them. */
bool lam_surface_build_axes(lam_surface *surface);

/* Factors the lower triangle of the normal equations in place. False as above. */
bool lam_surface_factor(lam_surface *surface);

/* Turns the projections in `coefficients` into the least-squares coefficients. */
void lam_surface_solve(lam_surface *surface);

/* Fits the present pixels under `mask`, which may be NULL and is the same for every frame, and
 * writes the surface or the residual. The basis is prepared again only if they differ from the last
 * frame's. False as above. */
LAM_KERNEL_DECLARE(bool, lam_surface_fit,
                   (lam_surface * surface, const float *frame, const uint8_t *mask, bool residual,
                    float *out));

#endif

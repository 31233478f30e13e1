/* Random fields on the elements of a mesh, by the discrete Karhunen-Loeve expansion of their
 * correlation matrix, P = Phi Lambda Phi^T.
 *
 * On a grid, a separable kernel makes P the Kronecker product of one small matrix for each axis.
 * Any other case is treated as a grid of one row, whose x axis holds all the points. */
#ifndef LAM_KL_H
#define LAM_KL_H

#include "mesh/mesh.h"

/* Points in one eigenproblem, whose time grows as their cube. */
enum { LAM_KL_MAX_POINTS = 10000 };

/* With a = dx / length[0] and b = dy / length[1]: */
typedef enum {
  LAM_SQUARED_EXPONENTIAL, /* exp(-a^2 - b^2) */
  LAM_EXPONENTIAL,         /* exp(-|a| - |b|) */
  LAM_RADIAL_EXPONENTIAL,  /* exp(-sqrt(a^2 + b^2)); not separable */
} lam_correlation;

typedef struct {
  const lam_group *region; /* NULL for the whole mesh */
  lam_correlation kernel;
  double length[2];
  double share;  /* of the variance to keep */
  int64_t terms; /* to keep instead, unless 0 */
} lam_kl_options;

typedef struct {
  int32_t points, modes;
  float *basis;      /* [mode][point] */
  float *transposed; /* [point][mode] */
} lam_kl_axis;

typedef struct {
  lam_kl_axis x, y;
  int32_t points, terms;
  double share;        /* of the variance that the terms keep */
  double *eigenvalues; /* [point], falling */
  float *weight;       /* [y mode][x mode]: the root of the eigenvalue, or 0 for a dropped term */
  float *gain;         /* [point]: brings the truncated field back to unit variance */
  uint32_t purpose;    /* of its random streams: fields on different regions are independent */
} lam_kl;

/* Terms of equal eigenvalue are kept or dropped together, since any choice among them would be
 * LAPACK's. Release *out with lam_kl_free, after a failure too. */
lam_status lam_kl_create(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                         lam_kl **out);

void lam_kl_free(lam_kl *field); /* accepts NULL */

#endif

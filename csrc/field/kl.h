/* Random fields on the elements of a mesh, by the discrete Karhunen-Loeve expansion of their
 * correlation matrix, P = Phi Lambda Phi^T.
 *
 * On a grid, a separable kernel makes P the Kronecker product of one small matrix for each axis.
 * Any other case is treated as a grid of one row, whose x axis holds all the points.
 *
 * On a mesh that is no grid, each element counts by its area: the matrix is R P R, where R holds
 * the roots of the areas over their mean. Past the limits below, P is that of field/layers.h. */
#ifndef LAM_KL_H
#define LAM_KL_H

#include "field/layers.h"

/* Points in one eigenproblem, whose time grows as their cube: on a grid, and on any other mesh. */
enum { LAM_KL_MAX_POINTS = 10000, LAM_KL_MAX_SCATTERED = 1500 };

/* From this share of the variance on, a field past those limits keeps every term. */
#define LAM_KL_DEFAULT_SHARE 0.999

typedef struct {
  int32_t points, modes;
  float *basis;      /* [mode][point] */
  float *transposed; /* [point][mode] */
} lam_kl_axis;

typedef struct {
  lam_kl_axis x, y;
  lam_field_layers *layers; /* if not NULL, they stand for all terms, and no term is stored */
  float *root;              /* [point]: R, or NULL for the identity */
  int32_t points, terms;
  double share;        /* of the variance that the terms keep */
  double *eigenvalues; /* [term], falling */
  float *weight;       /* [y mode][x mode]: the root of the eigenvalue, or 0 for a dropped term */
  float *gain;         /* [point]: brings the truncated field back to unit variance */
  uint32_t purpose;    /* of its random streams: fields on different regions are independent */
} lam_kl;

/* Terms of equal eigenvalue are kept or dropped together, since any choice among them would be
 * LAPACK's. Release *out with lam_kl_free, after a failure too. */
lam_status lam_kl_create(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                         lam_kl **out);

/* The `count` largest eigenvalues, of at most field->terms. */
lam_status lam_kl_eigenvalues(lam_context *ctx, const lam_kl *field, int32_t count, double *out);

void lam_kl_free(lam_kl *field); /* accepts NULL */

#endif

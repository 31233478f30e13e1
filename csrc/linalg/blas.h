/* OpenBLAS and LAPACKE. Their thread count belongs to the whole process and changes the rounding of
 * results, so every call into them stands between lam_blas_enter and lam_blas_leave. */
#ifndef LAM_BLAS_H
#define LAM_BLAS_H

#include <cblas.h>

#include "base/context.h"

/* Makes BLAS single-threaded until the last caller, on any thread, has left. */
void lam_blas_enter(void);
void lam_blas_leave(void);

/* Replaces a symmetric n x n matrix by its eigenvectors, one a row, by rising eigenvalue. */
lam_status lam_symmetric_eigen(lam_context *ctx, int n, double *matrix, double *values);

/* Replaces `count` vectors, one after another, by A^-1 times them. A is n x n, by columns, and is
 * destroyed. */
lam_status lam_solve_dense(lam_context *ctx, int n, int count, double *matrix, double *vectors);

#endif

/* The product of two matrices, by BLAS. */
#ifndef LAM_MATMUL_H
#define LAM_MATMUL_H

#include "base/array.h"

/* Whether BLAS can read this matrix in place: its rows or its columns are dense, and in order. */
bool lam_matmul_accepts(const lam_array *matrix);

/* out = a b, for accepted matrices of one float type whose shapes agree. `out` is contiguous. */
lam_status lam_matmul(lam_context *ctx, const lam_array *a, const lam_array *b,
                      const lam_array *out);

#endif

/* Matrix products in f32, for the small and medium shapes where a call of BLAS costs more in
 * preparation than in arithmetic. */
#ifndef LAM_GEMM_H
#define LAM_GEMM_H

#include "base/dispatch.h"

/* C = A B. Strides count items, and C overlaps no input. */
typedef struct {
  int64_t rows, columns, depth;
  const float *a; /* A[i][k] is a[i * a_row + k * a_depth] */
  int64_t a_row, a_depth;
  const float *b; /* B[k][j] is b[k * b_row + j], or b[j * b_row + k] if transposed */
  int64_t b_row;
  bool b_transposed;
  float *c; /* C[i][j] is c[i * c_row + j] */
  int64_t c_row;
  bool accumulate;   /* add the product to C */
  const float *bias; /* NULL, or a row to add to each row of the product; not with `accumulate` */
} lam_product;

/* Runs on the calling thread, which may be inside a task, and allocates nothing. Each entry is
 * summed in the order of k, so its bits do not depend on the other rows and columns of the call.
 * Denormal numbers count as zero. */
void lam_gemm(const lam_context *ctx, const lam_product *product);

LAM_KERNEL_DECLARE(void, lam_gemm, (const lam_product *product));

#endif

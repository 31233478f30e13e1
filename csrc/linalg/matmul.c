#include "linalg/matmul.h"

#include <string.h>

#include "base/array_view.h"
#include "base/parallel.h"
#include "linalg/blas.h"

/* Each block packs the whole of the other factor again, so blocks are few and thick. */
enum { MOST_BLOCKS = 8, BLOCK_MULTIPLE = 48, THINNEST_BLOCK = 96, BLOCK_PRODUCTS = 1 << 19 };

/* The distance between the lines that run along `axis`, or 0 if BLAS cannot read them as dense. */
static int leading(const lam_array *matrix, int axis) {
  int64_t length = matrix->shape[axis];
  int64_t distance = matrix->shape[1 - axis] > 1 ? matrix->stride[1 - axis] : length;
  bool dense = length == 1 || matrix->stride[axis] == 1;
  return dense && distance >= length && distance <= INT32_MAX ? (int)distance : 0;
}

bool lam_matmul_accepts(const lam_array *matrix) {
  return leading(matrix, 1) || leading(matrix, 0);
}

typedef struct {
  const void *data;
  CBLAS_TRANSPOSE order;
  int leading;
} factor;

static factor as_factor(const lam_array *matrix) {
  if (leading(matrix, 1)) return (factor){matrix->data, CblasNoTrans, leading(matrix, 1)};
  return (factor){matrix->data, CblasTrans, leading(matrix, 0)};
}

static lam_array transposed(const lam_array *m) {
  return (lam_array){
      m->data, m->dtype, 2, {m->shape[1], m->shape[0]}, {m->stride[1], m->stride[0]}};
}

/* gemm would pack the matrix first, which costs more than this product. `out` is dense. */
static void times_column(const lam_array *matrix, const lam_array *column, void *out) {
  factor a = as_factor(matrix);
  int rows = (int)matrix->shape[a.order == CblasTrans];
  int cols = (int)matrix->shape[a.order != CblasTrans];
  int step = column->shape[0] > 1 ? (int)column->stride[0] : 1;
  memset(out, 0, (size_t)matrix->shape[0] * lam_dtype_size(matrix->dtype));
  if (matrix->dtype == LAM_F32)
    cblas_sgemv(CblasRowMajor, a.order, rows, cols, 1, a.data, a.leading, column->data, step, 1,
                out, 1);
  else
    cblas_dgemv(CblasRowMajor, a.order, rows, cols, 1, a.data, a.leading, column->data, step, 1,
                out, 1);
}

static void times_matrix(const lam_array *left, const lam_array *right, const lam_array *out) {
  factor a = as_factor(left);
  factor b = as_factor(right);
  int rows = (int)out->shape[0];
  int cols = (int)out->shape[1];
  int inner = (int)left->shape[1];
  if (out->dtype == LAM_F32)
    cblas_sgemm(CblasRowMajor, a.order, b.order, rows, cols, inner, 1, a.data, a.leading, b.data,
                b.leading, 0, out->data, (int)out->stride[0]);
  else
    cblas_dgemm(CblasRowMajor, a.order, b.order, rows, cols, inner, 1, a.data, a.leading, b.data,
                b.leading, 0, out->data, (int)out->stride[0]);
}

typedef struct {
  lam_array factors[2], out;
  int axis; /* of `out`, along which it is cut */
} product;

static void multiply_block(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  product p = *(const product *)job;
  bool is_column = p.out.shape[1] == 1;
  p.factors[p.axis] = lam_array_narrow(&p.factors[p.axis], p.axis, begin, end - begin, 1);
  p.out = lam_array_narrow(&p.out, p.axis, begin, end - begin, 1);
  if (is_column) times_column(&p.factors[0], &p.factors[1], p.out.data);
  else times_matrix(&p.factors[0], &p.factors[1], &p.out);
}

/* Depends on the shapes alone, so the rounding is the same for any thread count. */
static int64_t block_size(int64_t size, int64_t products_each) {
  int64_t thinnest = lam_max(THINNEST_BLOCK, BLOCK_PRODUCTS / products_each);
  int64_t blocks = 1;
  while (blocks < MOST_BLOCKS && size / (2 * blocks) >= thinnest * blocks) blocks *= 2;
  return lam_round_up(lam_ceil_div(size, blocks), BLOCK_MULTIPLE);
}

lam_status lam_matmul(lam_context *ctx, const lam_array *a, const lam_array *b,
                      const lam_array *out) {
  if (lam_max(a->shape[1], lam_max(out->shape[0], out->shape[1])) > INT32_MAX)
    return lam_fail(ctx, LAM_EINVAL, "matmul takes at most %d rows or columns", INT32_MAX);
  if (lam_array_count(a) == 0 || lam_array_count(b) == 0) {
    memset(out->data, 0, (size_t)lam_array_count(out) * lam_dtype_size(out->dtype));
    return LAM_OK;
  }
  product job = {{*a, *b}, *out, 0};
  if (out->shape[0] == 1) job = (product){{transposed(b), transposed(a)}, transposed(out), 0};
  job.axis = job.out.shape[1] > job.out.shape[0];
  int64_t size = job.out.shape[job.axis];
  int64_t block = block_size(size, lam_array_count(&job.factors[1 - job.axis]));
  lam_blas_enter();
  lam_parallel_for(ctx, size, block, multiply_block, &job);
  lam_blas_leave();
  return LAM_OK;
}

#include "field/spectrum.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/blas.h"

/* Up to this share of the full rank, the smaller eigenproblem repays the products around it. */
static const double LOW_RANK = 0.8;

static double correlation(const lam_kl_options *options, const double p[2], const double q[2]) {
  double a = fabs(p[0] - q[0]) / options->length[0];
  double b = fabs(p[1] - q[1]) / options->length[1];
  double decay = options->kernel == LAM_SQUARED_EXPONENTIAL ? a * a + b * b
                 : options->kernel == LAM_EXPONENTIAL       ? a + b
                                                            : hypot(a, b);
  return decay > 69 ? 0 : exp(-decay); /* spares LAPACK the denormals */
}

/* Only the half that LAPACK reads. */
static void fill(const lam_mesh *mesh, const lam_kl_options *options, const float *root,
                 const lam_spectrum *s) {
  for (int32_t i = 0; i < s->count; i++)
    for (int32_t j = i; j < s->count; j++)
      s->vectors[(int64_t)i * s->count + j] =
          correlation(options, mesh->centre[lam_kl_element(options, i * s->step)],
                      mesh->centre[lam_kl_element(options, j * s->step)]) *
          (root ? (double)root[i] * root[j] : 1);
}

/* Replaces the matrix by F^T, of `rank` rows, where F F^T is the matrix up to rounding. Returns the
 * rank. `work` holds three numbers for each point. */
static int factorise(const lam_spectrum *s, double *work) {
  int n = s->count, rank = 0, *order = (int *)(work + 2 * (int64_t)n);
  lam_blas_enter();
  LAPACKE_dpstrf_work(LAPACK_COL_MAJOR, 'L', n, s->vectors, n, order, &rank, -1, work);
  lam_blas_leave();
  for (int k = 0; k < rank; k++) {
    double *row = s->vectors + (int64_t)k * n;
    for (int i = 0; i < n; i++) work[order[i] - 1] = i < k ? 0 : row[i];
    memcpy(row, work, (size_t)n * sizeof *row);
  }
  return rank;
}

/* F^T F v = value v makes F v / sqrt(value) an eigenvector of F F^T, with the same value. */
static lam_status solve_factored(lam_context *ctx, const lam_spectrum *s, int rank) {
  int n = s->count;
  int64_t size = (int64_t)rank * n;
  double *factor = lam_alloc(ctx, size + (int64_t)rank * rank, sizeof *factor);
  if (!factor) return LAM_ENOMEM;
  memcpy(factor, s->vectors, (size_t)size * sizeof *factor);
  memset(s->vectors, 0, (size_t)n * (n + 1) * sizeof *s->vectors);
  double *small = factor + size, *values = s->values + n - rank;
  lam_blas_enter();
  cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, rank, n, 1, factor, n, 0, small, rank);
  lam_status status = lam_symmetric_eigen(ctx, rank, small, values);
  for (int k = 0; k < rank; k++)
    cblas_dscal(rank, values[k] > 0 ? 1 / sqrt(values[k]) : 0, small + (int64_t)k * rank, 1);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rank, n, rank, 1, small, rank, factor, n,
              0, s->values - size, n);
  lam_blas_leave();
  lam_free(factor);
  return status;
}

/* Only the squared exponential is so smooth that few modes stand out of the rounding. */
lam_status lam_spectrum_find(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                             const float *root, lam_spectrum *s) {
  int64_t n = s->count;
  s->vectors = lam_alloc(ctx, n * (n + 3), sizeof *s->vectors);
  if (!s->vectors) return LAM_ENOMEM;
  s->values = s->vectors + n * n;
  int rank = s->count;
  if (options->kernel == LAM_SQUARED_EXPONENTIAL) {
    fill(mesh, options, root, s);
    rank = factorise(s, s->values);
  }
  if (rank <= LOW_RANK * s->count) LAM_TRY(solve_factored(ctx, s, rank));
  else {
    fill(mesh, options, root, s);
    LAM_TRY(lam_symmetric_eigen(ctx, s->count, s->vectors, s->values));
  }
  for (int32_t i = 0; i < n; i++) s->values[i] = fmax(s->values[i], 0);
  return LAM_OK;
}

#include "linalg/blas.h"

#include <lapacke.h>
#include <math.h>
#include <pthread.h>

#include "base/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers;
static int host_threads;

void lam_blas_enter(void) {
  pthread_mutex_lock(&lock);
  if (callers++ == 0) {
    host_threads = openblas_get_num_threads();
    if (host_threads != 1) openblas_set_num_threads(1);
  }
  pthread_mutex_unlock(&lock);
}

void lam_blas_leave(void) {
  pthread_mutex_lock(&lock);
  if (--callers == 0 && host_threads != 1) openblas_set_num_threads(host_threads);
  pthread_mutex_unlock(&lock);
}

lam_status lam_symmetric_eigen(lam_context *ctx, int n, double *matrix, double *values) {
  int64_t reals = 1 + 6 * (int64_t)n + 2 * (int64_t)n * n; /* dsyevd's documented needs */
  int integers = 3 + 5 * n;
  if (reals > INT32_MAX) return lam_fail(ctx, LAM_EINVAL, "%d rows are too many for LAPACK", n);
  for (int64_t column = 0; column < n; column++)
    for (int64_t row = column; row < n; row++)
      if (!isfinite(matrix[column * n + row]))
        return lam_fail(ctx, LAM_ENUMERIC, "row %" PRId64 " of a symmetric matrix is not finite",
                        column + 1);
  double *work = lam_alloc(ctx, reals + integers, sizeof *work);
  if (!work) return LAM_ENOMEM;
  lam_blas_enter();
  int info = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, matrix, n, values, work, (int)reals,
                                 (int *)(work + reals), integers);
  lam_blas_leave();
  lam_free(work);
  if (info) return lam_fail(ctx, LAM_ENUMERIC, "LAPACK found no eigenvectors (code %d)", info);
  return LAM_OK;
}

lam_status lam_solve_dense(lam_context *ctx, int n, int count, double *matrix, double *vectors) {
  int *pivots = lam_alloc(ctx, n, sizeof *pivots);
  if (!pivots) return LAM_ENOMEM;
  lam_blas_enter();
  int info = LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, count, matrix, n, pivots, vectors, n);
  lam_blas_leave();
  lam_free(pivots);
  return info ? lam_fail(ctx, LAM_ENUMERIC, "a system of equations is singular") : LAM_OK;
}

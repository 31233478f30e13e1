/* The band Lanczos method with full orthogonalisation. It starts from two vectors, because the
 * eigenvalues of a symmetric part come in pairs, of which one start would find only one. */
#include "field/lanczos.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/blas.h"

enum { STARTS = 2, MOST_VECTORS = 800, MOST_FLOATS = 1 << 28, SPARE_VECTORS = 16 };

/* The relative change of every wanted eigenvalue between two looks at which they count as found. */
static const double SETTLED = 3e-4;

typedef struct {
  lam_context *ctx;
  const lam_field_layers *layers;
  const float *root;
  int points, room, size; /* size: the vectors whose product is known */
  float *basis, *input, *overlaps, *scratch;
  double *projected;     /* [room][room]: the matrix in that basis, lower half */
  double *ritz, *values; /* its eigenvectors and eigenvalues at the last look, rising */
  double *before;        /* the eigenvalues of the look before, falling */
} krylov;

static float *vector(const krylov *k, int64_t i) { return k->basis + i * k->points; }

/* Takes the earlier vectors out of vector i, twice as rounding demands, and adds what it took of
 * each to `taken`. Returns false if only rounding is left. */
static bool orthonormalise(const krylov *k, int i, double *taken) {
  float *v = vector(k, i);
  float length[2];
  lam_blas_enter();
  for (int pass = 0; pass < 2; pass++) {
    cblas_sgemv(CblasRowMajor, CblasNoTrans, i, k->points, 1, k->basis, k->points, v, 1, 0,
                k->overlaps, 1);
    cblas_sgemv(CblasRowMajor, CblasTrans, i, k->points, -1, k->basis, k->points, k->overlaps, 1, 1,
                v, 1);
    for (int j = 0; taken && j < i; j++) taken[j] += k->overlaps[j];
    length[pass] = cblas_snrm2(k->points, v, 1);
  }
  bool is_new = length[1] > length[0] / 2 && length[1] > 1e-30;
  if (is_new) cblas_sscal(k->points, 1 / length[1], v, 1);
  lam_blas_leave();
  return is_new;
}

static void start(const krylov *k, int i) {
  lam_random_normal(k->ctx, (lam_stream){.sample = (uint32_t)i}, 0, k->points, vector(k, i));
  orthonormalise(k, i, NULL);
}

static void extend(krylov *k) {
  const float *from = vector(k, k->size);
  float *to = vector(k, k->size + STARTS);
  for (int i = 0; i < k->points; i++) k->input[i] = k->root[i] * from[i];
  lam_layers_multiply(k->layers, k->input, k->scratch, to);
  for (int i = 0; i < k->points; i++) to[i] *= k->root[i];
  if (!orthonormalise(k, k->size + STARTS, k->projected + (int64_t)k->size * k->room))
    start(k, k->size + STARTS);
  k->size++;
}

/* Sets *count to the number of terms needed, if they have settled. */
static lam_status look(krylov *k, int64_t wanted, double share, int32_t *count) {
  int64_t n = k->size;
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j <= i; j++)
      k->ritz[i * n + j] = k->ritz[j * n + i] = k->projected[i * k->room + j];
  LAM_TRY(lam_symmetric_eigen(k->ctx, k->size, k->ritz, k->values));
  double kept = 0;
  double rounding = 1e-6 * k->values[n - 1];
  bool settled = true;
  for (int32_t i = 0; i < n; i++) {
    double value = k->values[n - 1 - i];
    settled = settled && value - k->before[i] <= SETTLED * value + rounding;
    k->before[i] = value;
    kept += value;
    if (settled && !*count && (wanted ? i + 1 == wanted : kept >= share * k->points))
      *count = i + 1;
  }
  return LAM_OK;
}

static lam_status extract(const krylov *k, lam_terms *out) {
  out->values = lam_alloc(k->ctx, out->count, sizeof *out->values);
  out->vectors = lam_alloc(k->ctx, (int64_t)out->count * k->points, sizeof *out->vectors);
  float *mix = lam_alloc(k->ctx, (int64_t)out->count * k->size, sizeof *mix);
  bool allocated = out->values && out->vectors && mix;
  if (allocated) {
    for (int64_t term = 0; term < out->count; term++) {
      int64_t mode = k->size - 1 - term;
      out->values[term] = fmax(k->values[mode], 0);
      for (int j = 0; j < k->size; j++)
        mix[term * k->size + j] = (float)k->ritz[mode * k->size + j];
    }
    lam_blas_enter();
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, out->count, k->points, k->size, 1, mix,
                k->size, k->basis, k->points, 0, out->vectors, k->points);
    lam_blas_leave();
  }
  lam_free(mix);
  return allocated ? LAM_OK : LAM_ENOMEM;
}

static lam_status iterate(krylov *k, int64_t wanted, double share, lam_terms *out) {
  int last = k->room - STARTS;
  for (int i = 0; i < k->room; i++) k->before[i] = -INFINITY;
  for (int i = 0; i < STARTS; i++) start(k, i);
  while (k->size < last) {
    int64_t until = lam_min(k->size + lam_max(6, k->size / 8), last);
    while (k->size < until) extend(k);
    LAM_TRY(look(k, wanted, share, &out->count));
    if (out->count) return extract(k, out);
  }
  return lam_fail(k->ctx, LAM_EINVAL,
                  "the terms asked for are too many to find on %d elements; ask for fewer, or keep "
                  "all by giving neither 'terms' nor 'variance'",
                  k->points);
}

lam_status lam_leading_terms(lam_context *ctx, const lam_field_layers *layers, const float *root,
                             int64_t wanted, double share, lam_terms *out) {
  krylov k = {.ctx = ctx, .layers = layers, .root = root, .points = layers->points};
  k.room = (int)lam_min(MOST_VECTORS, MOST_FLOATS / k.points);
  int most = (int)lam_max((k.room - SPARE_VECTORS) / 3, 0);
  if (wanted > most || most == 0)
    return lam_fail(ctx, LAM_EINVAL, "at most %d terms can be found on %d elements", most,
                    k.points);
  int64_t square = (int64_t)k.room * k.room;
  k.basis = lam_alloc(ctx, (k.room + 1LL) * k.points + k.room, sizeof *k.basis);
  k.scratch = lam_calloc(ctx, layers->scratch_size, sizeof *k.scratch);
  k.projected = lam_calloc(ctx, 2 * (square + k.room), sizeof *k.projected);
  lam_status status = LAM_ENOMEM;
  if (k.basis && k.scratch && k.projected) {
    k.input = vector(&k, k.room);
    k.overlaps = k.input + k.points;
    k.ritz = k.projected + square;
    k.values = k.ritz + square;
    k.before = k.values + k.room;
    status = iterate(&k, wanted, share, out);
  }
  lam_free(k.basis);
  lam_free(k.scratch);
  lam_free(k.projected);
  return status;
}

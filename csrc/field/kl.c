#include "field/kl.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "field/lanczos.h"
#include "field/spectrum.h"
#include "linalg/blas.h"

typedef struct {
  const lam_mesh *mesh;
  const lam_kl_options *options;
  lam_spectrum x, y;
} expansion;

static double largest(const lam_spectrum *s, int32_t mode) {
  return s->values[s->count - 1 - mode];
}

static const double *point(const expansion *e, int32_t i) {
  return e->mesh->centre[lam_kl_element(e->options, i)];
}

/* The mesh's extent bounds the tolerance, or a very long correlation would merge the rows. */
static bool coincide(const expansion *e, int32_t i, int32_t j, int axis) {
  double extent = fabs(e->mesh->node[e->mesh->nodes - 1][axis] - e->mesh->node[0][axis]);
  double tolerance = 1e-10 * fmin(e->options->length[axis], extent);
  return fabs(point(e, i)[axis] - point(e, j)[axis]) <= tolerance;
}

/* The points in a row of the grid that they form, or all of them if they form none. */
static int32_t row_length(const expansion *e, int32_t points) {
  int32_t length = 1;
  while (length < points && coincide(e, 0, length, 1)) length++;
  if (points % length != 0 || e->options->kernel == LAM_RADIAL_EXPONENTIAL) return points;
  for (int32_t i = length; i < points; i++)
    if (!coincide(e, i, i % length, 0) || !coincide(e, i, i - i % length, 1)) return points;
  return length;
}

/* The next term of one y mode. */
typedef struct {
  double value;
  int32_t x, y;
} candidate;

/* Takes the largest from a heap that holds a term for each y mode. */
static double take_term(const expansion *e, candidate heap[]) {
  candidate next = heap[0];
  double taken = next.value;
  next.value = ++next.x < e->x.count ? largest(&e->y, next.y) * largest(&e->x, next.x) : -1;
  int32_t at = 0;
  for (int32_t child = 1; child < e->y.count; at = child, child = 2 * at + 1) {
    child += child + 1 < e->y.count && heap[child + 1].value > heap[child].value;
    if (heap[child].value <= next.value) break;
    heap[at] = heap[child];
  }
  heap[at] = next;
  return taken;
}

static double sum_of(const lam_spectrum *s) {
  double sum = 0;
  for (int32_t i = 0; i < s->count; i++) sum += s->values[i];
  return sum;
}

/* Lists the eigenvalues that are kept: the largest products of one from each axis. */
static lam_status truncate_terms(lam_context *ctx, const expansion *e, lam_kl *field) {
  double *values = field->eigenvalues = lam_alloc(ctx, field->points, sizeof *values);
  candidate *heap = values ? lam_alloc(ctx, e->y.count, sizeof *heap) : NULL;
  if (!heap) return LAM_ENOMEM;
  for (int32_t j = 0; j < e->y.count; j++)
    heap[j] = (candidate){largest(&e->y, j) * largest(&e->x, 0), 0, j};
  int64_t wanted = e->options->terms;
  if (wanted == 0 && e->options->share == 1) wanted = field->points;
  double total = sum_of(&e->x) * sum_of(&e->y), kept = 0;
  for (int32_t n = 0; n < field->points; n++) {
    values[n] = take_term(e, heap);
    bool enough = wanted ? n >= wanted : kept >= e->options->share * total;
    if (n > 0 && enough && values[n] < values[n - 1] * (1 - 1e-10)) break;
    kept += values[field->terms++];
  }
  field->share = field->terms == field->points ? 1 : fmin(kept / total, 1);
  lam_free(heap);
  return LAM_OK;
}

/* Keeps the modes that take part in some term. */
static lam_status keep_modes(lam_context *ctx, const lam_spectrum *s, const lam_spectrum *other,
                             double smallest, lam_kl_axis *axis) {
  int64_t n = axis->points = s->count;
  while (axis->modes < n && largest(s, axis->modes) * largest(other, 0) >= smallest) axis->modes++;
  axis->basis = lam_alloc(ctx, 2 * n * axis->modes, sizeof *axis->basis);
  if (!axis->basis) return LAM_ENOMEM;
  axis->transposed = axis->basis + n * axis->modes;
  for (int64_t mode = 0; mode < axis->modes; mode++)
    for (int64_t i = 0; i < n; i++)
      axis->basis[mode * n + i] = axis->transposed[i * axis->modes + mode] =
          (float)s->vectors[(n - 1 - mode) * n + i];
  return LAM_OK;
}

static double *squares(const float *values, int64_t count, double *out) {
  for (int64_t i = 0; i < count; i++) out[i] = (double)values[i] * values[i];
  return out;
}

static void multiply(int rows, int depth, int columns, const double *a, const double *b,
                     double *out) {
  lam_blas_enter();
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, a, depth, b,
              columns, 0, out, columns);
  lam_blas_leave();
}

/* variance(r, c) = sum over the terms (j, k) of y(j, r)^2 lambda(j, k) x(k, c)^2 */
static lam_status find_gain(lam_context *ctx, lam_kl *field) {
  const lam_kl_axis *x = &field->x, *y = &field->y;
  int64_t x_size = (int64_t)x->modes * x->points, y_size = (int64_t)y->modes * y->points;
  double *variance =
      lam_alloc(ctx, 2 * (int64_t)field->points + lam_max(x_size, y_size), sizeof *variance);
  if (!variance) return LAM_ENOMEM;
  double *by_mode = variance + field->points, *basis = by_mode + field->points;
  multiply(y->modes, x->modes, x->points,
           squares(field->weight, (int64_t)y->modes * x->modes, variance),
           squares(x->basis, x_size, basis), by_mode);
  multiply(y->points, y->modes, x->points, squares(y->transposed, y_size, basis), by_mode,
           variance);
  double least = INFINITY;
  for (int32_t i = 0; i < field->points; i++) {
    field->gain[i] = (float)(1 / sqrt(variance[i]));
    least = variance[i] < least ? variance[i] : least;
  }
  lam_free(variance);
  if (least > 1e-20) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%d terms leave some elements without variance; keep more",
                  field->terms);
}

static lam_status expand(lam_context *ctx, expansion *e, lam_kl *field) {
  LAM_TRY(lam_spectrum_find(ctx, e->mesh, e->options, field->root, &e->x));
  LAM_TRY(lam_spectrum_find(ctx, e->mesh, e->options, NULL, &e->y));
  LAM_TRY(truncate_terms(ctx, e, field));
  double smallest = field->eigenvalues[field->terms - 1];
  LAM_TRY(keep_modes(ctx, &e->x, &e->y, smallest, &field->x));
  LAM_TRY(keep_modes(ctx, &e->y, &e->x, smallest, &field->y));
  field->weight = lam_alloc(ctx, field->y.modes * field->x.modes, sizeof *field->weight);
  if (!field->weight) return LAM_ENOMEM;
  for (int32_t j = 0; j < field->y.modes; j++)
    for (int32_t k = 0; k < field->x.modes; k++) {
      double value = largest(&e->y, j) * largest(&e->x, k);
      field->weight[j * field->x.modes + k] = value >= smallest ? (float)sqrt(value) : 0;
    }
  return find_gain(ctx, field);
}

/* A grid's elements count alike. */
static lam_status weigh(lam_context *ctx, const expansion *e, lam_kl *field) {
  field->root = lam_alloc(ctx, field->points, sizeof *field->root);
  if (!field->root) return LAM_ENOMEM;
  const double *area = e->mesh->area;
  double mean = 0;
  for (int32_t i = 0; i < field->points; i++)
    mean += area[lam_kl_element(e->options, i)] / field->points;
  for (int32_t i = 0; i < field->points; i++)
    field->root[i] = e->mesh->rows ? 1 : (float)sqrt(area[lam_kl_element(e->options, i)] / mean);
  return LAM_OK;
}

/* Stores the terms as those of a grid of one row. */
static lam_status keep_terms(lam_context *ctx, const lam_terms *found, lam_kl *field) {
  int64_t n = field->points;
  field->terms = found->count;
  field->x = (lam_kl_axis){.points = field->points, .modes = found->count};
  field->y = (lam_kl_axis){.points = 1, .modes = 1};
  field->x.basis = lam_alloc(ctx, 2 * n * found->count, sizeof *field->x.basis);
  field->y.basis = field->y.transposed = lam_alloc(ctx, 1, sizeof *field->y.basis);
  field->weight = lam_alloc(ctx, found->count, sizeof *field->weight);
  if (!field->x.basis || !field->y.basis || !field->weight) return LAM_ENOMEM;
  field->x.transposed = field->x.basis + n * found->count;
  field->y.basis[0] = 1;
  for (int64_t term = 0; term < found->count; term++) {
    field->weight[term] = (float)sqrt(found->values[term]);
    field->share = fmin(field->share + found->values[term] / (double)n, 1);
    for (int64_t i = 0; i < n; i++)
      field->x.basis[term * n + i] = field->x.transposed[i * found->count + term] =
          found->vectors[term * n + i];
  }
  return find_gain(ctx, field);
}

static lam_status expand_layers(lam_context *ctx, const expansion *e, lam_kl *field) {
  const lam_kl_options *options = e->options;
  LAM_TRY(lam_layers_create(ctx, e->mesh, options, &field->layers));
  if (options->terms ? options->terms >= field->points : options->share >= LAM_KL_DEFAULT_SHARE) {
    field->terms = field->points;
    field->share = 1;
    for (int32_t i = 0; i < field->points; i++) field->gain[i] = 1;
    return LAM_OK;
  }
  lam_terms found = {0};
  lam_status status =
      lam_leading_terms(ctx, field->layers, field->root, options->terms, options->share, &found);
  field->eigenvalues = found.values;
  if (status == LAM_OK) status = keep_terms(ctx, &found, field);
  lam_free(found.vectors);
  lam_layers_free(field->layers);
  field->layers = NULL;
  return status;
}

lam_status lam_kl_create(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                         lam_kl **out) {
  *out = NULL;
  if (!(options->length[0] > 0 && options->length[1] > 0))
    return lam_fail(ctx, LAM_EINVAL, "length must be positive, got %g",
                    fmin(options->length[0], options->length[1]));
  if (!(options->share > 0 && options->share <= 1))
    return lam_fail(ctx, LAM_EINVAL, "the share of variance must be above 0 and at most 1, got %g",
                    options->share);
  lam_kl *field = *out = lam_calloc(ctx, 1, sizeof *field);
  if (!field) return LAM_ENOMEM;
  int32_t points = field->points = lam_kl_points(mesh, options);
  field->purpose = ~lam_random_purpose(options->region ? options->region->name : "");
  field->gain = lam_alloc(ctx, points, sizeof *field->gain);
  if (!field->gain) return LAM_ENOMEM;
  bool is_grid = mesh->rows > 0;
  expansion e = {.mesh = mesh, .options = options};
  e.x = (lam_spectrum){.count = is_grid ? row_length(&e, points) : points, .step = 1};
  e.y = (lam_spectrum){.count = points / e.x.count, .step = e.x.count};
  bool large = lam_max(e.x.count, e.y.count) > (is_grid ? LAM_KL_MAX_POINTS : LAM_KL_MAX_SCATTERED);
  if (large || !is_grid) LAM_TRY(weigh(ctx, &e, field));
  lam_status status = large ? expand_layers(ctx, &e, field) : expand(ctx, &e, field);
  lam_free(e.x.vectors);
  lam_free(e.y.vectors);
  return status;
}

lam_status lam_kl_eigenvalues(lam_context *ctx, const lam_kl *field, int32_t count, double *out) {
  lam_terms found = {0};
  lam_status status = LAM_OK;
  if (field->layers) status = lam_leading_terms(ctx, field->layers, field->root, count, 0, &found);
  if (status == LAM_OK)
    memcpy(out, field->layers ? found.values : field->eigenvalues, (size_t)count * sizeof *out);
  lam_free(found.values);
  lam_free(found.vectors);
  return status;
}

void lam_kl_free(lam_kl *field) {
  if (!field) return;
  lam_layers_free(field->layers);
  lam_free(field->root);
  lam_free(field->x.basis);
  lam_free(field->y.basis);
  lam_free(field->eigenvalues);
  lam_free(field->weight);
  lam_free(field->gain);
  lam_free(field);
}

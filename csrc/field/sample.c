/* A sample is Phi sqrt(Lambda) Phi^T w, for white noise w on the points. Phi^T w are the
 * independent normal coefficients of the expansion; taking them so makes the sample independent of
 * the signs that LAPACK gave the eigenvectors, and continuous in the correlation length. */
#include "field/sample.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "linalg/gemm.h"

/* Grid rows in one product with the x basis: enough to pay for reading it. */
enum { ROWS_AT_ONCE = 48 };

typedef struct {
  const lam_context *ctx;
  const lam_kl *field;
  const lam_draw *draw;
  float *out, *scratch;
  int64_t scratch_size; /* for each worker */
} sampling;

static double value_of(lam_per_sample p, int64_t sample) { return p.values[sample * p.stride]; }

static void multiply(const lam_context *ctx, const float *a, const float *b, float *c, int64_t rows,
                     int64_t depth, int64_t columns) {
  lam_gemm(ctx, &(lam_product){.rows = rows,
                               .columns = columns,
                               .depth = depth,
                               .a = a,
                               .a_row = depth,
                               .a_depth = 1,
                               .b = b,
                               .b_row = columns,
                               .c = c,
                               .c_row = columns});
}

/* For E = exp(mu + s g): s^2 = ln(1 + (std / mean)^2) and mu = ln(mean) - s^2 / 2. */
static void shape(const sampling *job, int64_t sample) {
  double shift = value_of(job->draw->mean, sample);
  double scale = value_of(job->draw->std, sample);
  if (job->draw->lognormal) {
    double variance = log1p(pow(scale / shift, 2));
    shift = log(shift) - variance / 2;
    scale = sqrt(variance);
  }
  int64_t points = job->field->points;
  LAM_DISPATCH(job->ctx, lam_kl_shape)
  (job->out + sample * points, job->field->gain, points, (float)shift, (float)scale,
   job->draw->lognormal);
}

static lam_stream stream_of(const sampling *job, int64_t sample) {
  return (lam_stream){job->draw->seed, (uint32_t)(job->draw->first + sample), job->field->purpose};
}

static void draw_layered(void *argument, int64_t begin, int64_t end, int worker) {
  const sampling *job = argument;
  for (int64_t s = begin; s < end; s++) {
    lam_layers_sample(job->ctx, job->field->layers, stream_of(job, s),
                      job->scratch + worker * job->scratch_size, job->out + s * job->field->points);
    shape(job, s);
  }
}

static void draw_samples(void *argument, int64_t begin, int64_t end, int worker) {
  const sampling *job = argument;
  const lam_context *ctx = job->ctx;
  const lam_kl *field = job->field;
  const lam_kl_axis *x = &field->x;
  const lam_kl_axis *y = &field->y;
  int64_t terms = (int64_t)y->modes * x->modes;
  int64_t rows = (end - begin) * y->points;
  float *coefficients = job->scratch + worker * job->scratch_size;
  float *along_x = coefficients + terms;

  for (int64_t s = begin; s < end; s++)
    lam_random_normal(ctx, stream_of(job, s), 0, field->points, job->out + s * field->points);
  float *out = job->out + begin * field->points;
  multiply(ctx, out, x->transposed, along_x, rows, x->points, x->modes);
  for (int64_t row = 0; row < rows; row += y->points) {
    float *sample = along_x + row * x->modes;
    multiply(ctx, y->basis, sample, coefficients, y->modes, y->points, x->modes);
    for (int64_t i = 0; i < terms; i++) coefficients[i] *= field->weight[i];
    multiply(ctx, y->transposed, coefficients, sample, y->points, y->modes, x->modes);
  }
  multiply(ctx, along_x, x->basis, out, rows, x->modes, x->points);
  for (int64_t s = begin; s < end; s++) shape(job, s);
}

static lam_status check_draw(lam_context *ctx, const lam_draw *draw) {
  const double reach = 1e20; /* keeps every value well inside f32 */
  if (draw->first < 0 || draw->first > (int64_t)UINT32_MAX + 1 - draw->count)
    return lam_fail(ctx, LAM_EINVAL, "samples are numbered from 1 to 2^32");
  for (int64_t s = 0; s < draw->count; s++) {
    double mean = value_of(draw->mean, s);
    double std = value_of(draw->std, s);
    if (isnan(mean) || isnan(std))
      return lam_fail(ctx, LAM_EINVAL, "the mean or std of sample %" PRId64 " is NaN", s + 1);
    if (draw->lognormal && mean <= 0)
      return lam_fail(ctx, LAM_EINVAL, "a lognormal field's mean must be positive, got %g", mean);
    if (std < 0) return lam_fail(ctx, LAM_EINVAL, "std cannot be negative, got %g", std);
    if (fabs(mean) > reach || std > reach || (draw->lognormal && mean < 1 / reach))
      return lam_fail(ctx, LAM_EINVAL, "mean %g and std %g are out of range for f32", mean, std);
  }
  return LAM_OK;
}

lam_status lam_kl_sample(lam_context *ctx, const lam_kl *field, const lam_draw *draw, float *out) {
  LAM_TRY(check_draw(ctx, draw));
  int64_t grain = field->layers ? 1 : lam_ceil_div(ROWS_AT_ONCE, field->y.points);
  sampling job = {.ctx = ctx, .field = field, .draw = draw, .out = out};
  job.scratch_size = field->layers ? field->layers->scratch_size
                                   : (field->y.modes + grain * field->y.points) * field->x.modes;
  int workers = lam_parallel_workers(ctx, draw->count, grain);
  job.scratch = (field->layers ? lam_calloc : lam_alloc)(ctx, workers * job.scratch_size,
                                                         sizeof *job.scratch);
  if (!job.scratch) return LAM_ENOMEM;
  lam_parallel_for(ctx, draw->count, grain, field->layers ? draw_layered : draw_samples, &job);
  lam_free(job.scratch);
  return LAM_OK;
}

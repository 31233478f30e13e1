#include "image/trend.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/surface.h"

typedef struct {
  lam_surface surface;
  int64_t failed; /* the first frame that it could not fit, counted from 1, or 0 */
} fitter;

typedef struct {
  const lam_context *ctx;
  const lam_frames *frames;
  lam_trend trend;
  float *out;
  fitter *fitters; /* [worker] */
} trend_job;

static void fit_frames(void *data, int64_t begin, int64_t end, int worker) {
  const trend_job *job = data;
  fitter *own = &job->fitters[worker];
  for (int64_t frame = begin; frame < end && !own->failed; frame++)
    if (!LAM_DISPATCH(job->ctx, lam_surface_fit)(&own->surface, lam_frame(job->frames, frame),
                                                 job->trend.mask, job->trend.residual,
                                                 job->out + frame * lam_frame_size(job->frames)))
      own->failed = frame + 1;
}

static lam_status fit_all(lam_context *ctx, trend_job *job, int workers, int64_t grain) {
  const lam_frames *frames = job->frames;
  int64_t degree = job->trend.degree;
  for (int i = 0; i < workers; i++)
    LAM_TRY(lam_surface_init(ctx, &job->fitters[i].surface, frames->rows, frames->columns, degree));
  lam_parallel_for(ctx, frames->count, grain, fit_frames, job);
  int64_t failed = INT64_MAX;
  for (int i = 0; i < workers; i++)
    if (job->fitters[i].failed) failed = lam_min(failed, job->fitters[i].failed);
  if (failed == INT64_MAX) return LAM_OK;
  if (degree > LAM_MAX_GAPPED_DEGREE)
    return lam_fail(ctx, LAM_EINVAL,
                    "with a mask or missing pixels the degree must be at most %d, got %" PRId64,
                    LAM_MAX_GAPPED_DEGREE, degree);
  return lam_fail(ctx, LAM_ENUMERIC,
                  "the usable pixels of frame %" PRId64
                  " do not determine a polynomial of degree %" PRId64
                  "; lower the degree or use more pixels",
                  failed, degree);
}

lam_status lam_image_trend(lam_context *ctx, const lam_frames *frames, lam_trend trend,
                           float *out) {
  int64_t highest = lam_min(LAM_MAX_DEGREE, lam_max(frames->rows, frames->columns) - 1);
  if (trend.degree < 0 || trend.degree > highest)
    return lam_fail(ctx, LAM_EINVAL,
                    "degree must be in 0..%" PRId64 " for %" PRId64 " x %" PRId64
                    " pixels, got %" PRId64,
                    highest, frames->rows, frames->columns, trend.degree);
  int64_t grain = lam_ceil_div(LAM_PIXEL_GRAIN, lam_frame_size(frames));
  int workers = lam_parallel_workers(ctx, frames->count, grain);
  trend_job job = {ctx, frames, trend, out, lam_calloc(ctx, workers, sizeof(fitter))};
  if (!job.fitters) return LAM_ENOMEM;
  lam_status status = fit_all(ctx, &job, workers, grain);
  for (int i = 0; i < workers; i++) lam_surface_release(&job.fitters[i].surface);
  lam_free(job.fitters);
  return status;
}

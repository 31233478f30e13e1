#include "dic/warp.h"

#include <math.h>

#include "base/parallel.h"
#include "dic/spline.h"

enum { ROW_GRAIN = 8 };

typedef struct {
  const lam_warping *warp;
  lam_spline spline;
  float *out;
} warp_job;

/* Brings a coordinate into the picture. NaN if nothing is there. */
static double fold(double position, int64_t length, bool mirrored) {
  if (position >= -0.5 && position <= (double)length - 0.5) return position;
  return mirrored ? fabs(remainder(position + 0.5, 2 * (double)length)) - 0.5 : NAN;
}

static double shift_at(const lam_array *shift, int64_t row, int64_t column) {
  return ((const float *)shift->data)[row * shift->stride[0] + column * shift->stride[1]];
}

static void warp_rows(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const warp_job *job = data;
  const lam_warping *warp = job->warp;
  int64_t rows = warp->u->shape[0], columns = warp->u->shape[1];
  for (int64_t row = begin; row < end; row++)
    for (int64_t column = 0; column < columns; column++) {
      double x = fold((double)column - shift_at(warp->u, row, column), columns, warp->mirrored);
      double y = fold((double)row - shift_at(warp->v, row, column), rows, warp->mirrored);
      job->out[row * columns + column] =
          isnan(x + y) ? warp->background : (float)lam_spline_at(&job->spline, x, y);
    }
}

lam_status lam_warp_picture(lam_context *ctx, const lam_array *picture, const lam_warping *warp,
                            float *out) {
  warp_job job = {.warp = warp};
  job.out = out;
  lam_status status = lam_spline_init(ctx, picture, &job.spline);
  if (status == LAM_OK) lam_parallel_for(ctx, picture->shape[0], ROW_GRAIN, warp_rows, &job);
  lam_photo_release(&job.spline);
  return status;
}

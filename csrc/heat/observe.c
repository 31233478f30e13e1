#include "heat/observe.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

static int64_t pixel_count(const lam_heat *heat) {
  return (int64_t)heat->plate.rows * heat->plate.columns;
}

/* Counts them, and lists them if there is room. The front node's own face is not seen. */
static int64_t list_glimpses(const lam_heat *heat, lam_glimpse *out) {
  int64_t count = 0;
  for (int32_t pixel = 0; pixel < pixel_count(heat); pixel++)
    for (int32_t k = 0; heat->body.column_of[pixel] && k < heat->plate.layers; k++) {
      double share = lam_body_column(&heat->body, pixel)[k].open - (k == 0);
      if (share > 0 && out) out[count] = (lam_glimpse){pixel, k, (float)share};
      count += share > 0;
    }
  return count;
}

lam_status lam_heat_find_glimpses(lam_context *ctx, lam_heat *heat) {
  heat->glimpses = lam_alloc(ctx, list_glimpses(heat, NULL), sizeof *heat->glimpses);
  if (!heat->glimpses) return LAM_ENOMEM;
  heat->glimpse_count = list_glimpses(heat, heat->glimpses);
  return LAM_OK;
}

void lam_heat_take_snapshot(lam_heat *heat, double least_gap) {
  bool crowded =
      heat->snapshot_count > 1 && heat->snapshot_time[0] - heat->snapshot_time[1] < least_gap;
  int replaced = crowded ? 0 : LAM_SNAPSHOTS - 1;
  float *front = heat->snapshot[replaced];
  float *rear = front + pixel_count(heat);
  for (int i = replaced; i > 0; i--) {
    heat->snapshot[i] = heat->snapshot[i - 1];
    heat->snapshot_time[i] = heat->snapshot_time[i - 1];
  }
  heat->snapshot[0] = front;
  heat->snapshot_time[0] = heat->time;
  if (!crowded && heat->snapshot_count < LAM_SNAPSHOTS) heat->snapshot_count++;
  int32_t columns = heat->plate.columns;
  for (int32_t first = 0; first < pixel_count(heat); first += columns) {
    const float *rise = heat->field[0] + lam_heat_index(heat, first, 0);
    memcpy(front + first, rise, (size_t)columns * sizeof *rise);
    memcpy(rear + first, rise + heat->plate.layers * heat->stencil.pitch,
           (size_t)columns * sizeof *rise);
  }
  for (const lam_glimpse *g = heat->glimpses; g < heat->glimpses + heat->glimpse_count; g++) {
    const float *rise = heat->field[0] + lam_heat_index(heat, g->pixel, 0);
    int64_t pitch = heat->stencil.pitch;
    rear[g->pixel] += g->share * (rise[g->node * pitch] - rise[heat->plate.layers * pitch]);
  }
}

/* Lagrange's weights; 0 for the snapshots not yet taken. */
static void weigh_snapshots(const lam_heat *heat, double time, float weight[LAM_SNAPSHOTS]) {
  const double *at = heat->snapshot_time;
  for (int i = 0; i < LAM_SNAPSHOTS; i++) {
    double product = i < heat->snapshot_count;
    for (int j = 0; j < heat->snapshot_count && product != 0; j++)
      if (j != i) product *= (time - at[j]) / (at[i] - at[j]);
    weight[i] = (float)product;
  }
}

typedef struct {
  const lam_context *ctx;
  const lam_heat *heat;
  const lam_exposure *exposure;
  float *out;
} filming;

static void film(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const filming *job = argument;
  int64_t pixels = pixel_count(job->heat);
  float ambient = job->heat->stencil.ambient;
  float noise = (float)job->exposure->noise;
  const float *past[LAM_SNAPSHOTS];
  for (int i = 0; i < LAM_SNAPSHOTS; i++)
    past[i] = job->heat->snapshot[i] + job->exposure->face * pixels;
  for (int64_t frame = begin; frame < end; frame++) {
    float *restrict out = job->out + frame * pixels;
    float weight[LAM_SNAPSHOTS];
    weigh_snapshots(job->heat, job->exposure->times[frame], weight);
    lam_stream stream = job->exposure->stream;
    stream.sample += (uint32_t)frame;
    if (noise > 0) lam_random_normal(job->ctx, stream, 0, pixels, out);
    for (int64_t p = 0; p < pixels; p++) {
      float rise = noise > 0 ? noise * out[p] : 0;
      for (int i = 0; i < LAM_SNAPSHOTS; i++) rise += weight[i] * past[i][p];
      out[p] = ambient + rise;
    }
  }
}

lam_status lam_heat_frames(lam_context *ctx, const lam_heat *heat, const lam_exposure *exposure,
                           float *out) {
  double earliest = heat->snapshot_time[heat->snapshot_count > 1];
  double slack = 1e-9 * heat->time;
  for (const double *t = exposure->times; t < exposure->times + exposure->count; t++)
    if (!(*t >= earliest - slack && *t <= heat->time + slack))
      return lam_fail(ctx, LAM_EINVAL, "%g s is outside the last step, %g to %g s", *t, earliest,
                      heat->time);
  filming job = {ctx, heat, exposure, out};
  lam_parallel_for(ctx, exposure->count, lam_ceil_div(1 << 15, pixel_count(heat)), film, &job);
  return LAM_OK;
}

void lam_heat_volume(const lam_heat *heat, float *out) {
  for (int32_t k = 0; k < heat->body.nodes; k++)
    for (int32_t pixel = 0; pixel < pixel_count(heat); pixel++)
      *out++ = lam_body_column(&heat->body, pixel)[k].capacity > 0
                   ? heat->stencil.ambient + heat->field[0][lam_heat_index(heat, pixel, k)]
                   : NAN;
}

double lam_heat_energy(const lam_heat *heat) {
  double sum = 0;
  for (int32_t pixel = 0; pixel < pixel_count(heat); pixel++) {
    const lam_node *column = lam_body_column(&heat->body, pixel);
    const float *rise = heat->field[0] + lam_heat_index(heat, pixel, 0);
    for (int32_t k = 0; k < heat->body.nodes; k++)
      sum += column[k].capacity * rise[k * heat->stencil.pitch];
  }
  lam_point size = lam_plate_pixel(&heat->plate);
  return sum * size.x * size.y * 1e-6;
}

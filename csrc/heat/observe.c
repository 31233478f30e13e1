#include "heat/observe.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

/* A share that adds less than f32 can hold. The late stages have such in the early snapshots. */
static const float NEGLIGIBLE = 1e-8F;

static int64_t pixel_count(const lam_heat *heat) {
  return (int64_t)heat->plate.rows * heat->plate.columns;
}

/* Counts them, and lists them if there is room. The front node's own face is not seen. */
static int64_t list_glimpses(const lam_heat *heat, lam_glimpse *out) {
  int64_t count = 0;
  for (int32_t pixel = 0; pixel < pixel_count(heat); pixel++)
    for (int32_t k = 0; heat->body.column_of[pixel] && k < heat->plate.layers; k++) {
      double share = lam_body_column(&heat->body, pixel)[k].open - (k == 0);
      if (share > 0 && out)
        out[count] = (lam_glimpse){pixel / heat->plate.columns, pixel % heat->plate.columns, k,
                                   (float)share};
      count += share > 0;
    }
  return count;
}

lam_status lam_heat_find_glimpses(lam_context *ctx, lam_heat *heat) {
  int64_t count = list_glimpses(heat, NULL);
  heat->glimpses = lam_alloc(ctx, count, sizeof *heat->glimpses);
  heat->first_glimpse = lam_calloc(ctx, heat->plate.rows + 1, sizeof *heat->first_glimpse);
  if (!heat->glimpses || !heat->first_glimpse) return LAM_ENOMEM;
  list_glimpses(heat, heat->glimpses);
  for (int64_t g = 0; g < count; g++) heat->first_glimpse[heat->glimpses[g].row + 1]++;
  for (int32_t row = 0; row < heat->plate.rows; row++)
    heat->first_glimpse[row + 1] += heat->first_glimpse[row];
  return LAM_OK;
}

static float *snapshot_line(const lam_heat *heat, int64_t row, int snapshot) {
  return heat->snapshots + (row * LAM_SNAPSHOTS + snapshot) * heat->stencil.pitch;
}

/* From the start of a row of a field. */
static int64_t face_offset(const lam_heat *heat, lam_face face) {
  return face == LAM_REAR ? heat->plate.layers * heat->stencil.pitch : 0;
}

/* Where the camera sees a floor, it replaces its share of the rear face. */
static void add_floors(const lam_heat *heat, int64_t row, lam_share share, const float *now,
                       const float *before, float *seen) {
  for (int64_t g = heat->first_glimpse[row]; g < heat->first_glimpse[row + 1]; g++) {
    lam_glimpse glimpse = heat->glimpses[g];
    int64_t floor = glimpse.node * heat->stencil.pitch + glimpse.column;
    int64_t rear = face_offset(heat, LAM_REAR) + glimpse.column;
    seen[glimpse.column] += glimpse.share * (share.of_now * (now[floor] - now[rear]) +
                                             share.of_before * (before[floor] - before[rear]));
  }
}

void lam_heat_add_to_snapshots(const lam_context *ctx, const lam_heat *heat, lam_face face,
                               const lam_stage *stage, const lam_snapshot_shares *shares,
                               int64_t row) {
  int64_t pitch = heat->stencil.pitch;
  int64_t offset = face_offset(heat, face);
  const float *now = stage->now + row * heat->stencil.plane;
  const float *before = stage->before + row * heat->stencil.plane;
  if (stage->kind == LAM_FIRST_STAGE)
    memset(snapshot_line(heat, row, 0), 0, sizeof(float) * LAM_SNAPSHOTS * (size_t)pitch);
  for (int i = 0; i < LAM_SNAPSHOTS; i++) {
    lam_share share = shares->of[i];
    if (fabsf(share.of_now) + fabsf(share.of_before) < NEGLIGIBLE) continue;
    float *seen = snapshot_line(heat, row, i);
    LAM_DISPATCH(ctx, lam_snapshot_add)(seen, share, now + offset, before + offset, pitch);
    if (face == LAM_REAR) add_floors(heat, row, share, now, before, seen);
  }
}

/* Lagrange's weights for the changes. The first snapshot, from which they count, has 1. */
static void weigh_snapshots(const lam_heat *heat, double time, float weight[LAM_SNAPSHOTS]) {
  double moment = fmin(fmax(1 - (heat->time - time) / heat->step, 0), 1);
  double at[LAM_SNAPSHOTS];
  for (int i = 0; i < LAM_SNAPSHOTS; i++) at[i] = lam_snapshot_moment(i);
  for (int i = 0; i < LAM_SNAPSHOTS; i++) {
    double product = 1;
    for (int j = 0; j < LAM_SNAPSHOTS && i > 0; j++)
      if (j != i) product *= (moment - at[j]) / (at[i] - at[j]);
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
  const lam_heat *heat = job->heat;
  lam_snapshot_mix mix = {.ambient = heat->stencil.ambient, .noise = (float)job->exposure->noise};
  int64_t pitch = heat->stencil.pitch;
  for (int64_t frame = begin; frame < end; frame++) {
    float *out = job->out + frame * pixel_count(heat);
    weigh_snapshots(heat, job->exposure->times[frame], mix.weight);
    lam_stream stream = job->exposure->stream;
    stream.sample += (uint32_t)frame;
    if (mix.noise > 0) lam_random_normal(job->ctx, stream, 0, pixel_count(heat), out);
    for (int32_t row = 0; row < heat->plate.rows; row++, out += heat->plate.columns) {
      const float *lines = snapshot_line(heat, row, 0);
      LAM_DISPATCH(job->ctx, lam_snapshot_film)(out, &mix, lines, pitch, heat->plate.columns);
    }
  }
}

lam_status lam_heat_frames(lam_context *ctx, const lam_heat *heat, const lam_exposure *exposure,
                           float *out) {
  if (heat->filmed == LAM_NO_FACE) return lam_fail(ctx, LAM_EINVAL, "the last step was not filmed");
  double earliest = heat->time - heat->step;
  double slack = 1e-9 * heat->time;
  for (const double *t = exposure->times; t < exposure->times + exposure->count; t++)
    if (!(*t >= earliest - slack && *t <= heat->time + slack))
      return lam_fail(ctx, LAM_EINVAL, "%g s is outside the last step, %g to %g s", *t, earliest,
                      heat->time);
  filming job = {ctx, heat, exposure, out};
  lam_parallel_for(ctx, exposure->count, lam_ceil_div(1 << 15, pixel_count(heat)), film, &job);
  return LAM_OK;
}

void lam_heat_face(const lam_heat *heat, lam_face face, float *out) {
  int32_t columns = heat->plate.columns;
  for (int32_t row = 0; row < heat->plate.rows; row++, out += columns) {
    const float *rise = heat->field[0] + row * heat->stencil.plane;
    memcpy(out, rise + face_offset(heat, face), (size_t)columns * sizeof *out);
    if (face == LAM_REAR) add_floors(heat, row, (lam_share){1, 0}, rise, rise, out);
    for (int32_t column = 0; column < columns; column++) out[column] += heat->stencil.ambient;
  }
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

/* Carries values between the lattices and the points. Stencils are padded with zeros to one length,
 * so that their loops vectorise. */
#include <math.h>
#include <string.h>

#include "field/layers.h"

typedef struct {
  int64_t corner; /* its first node */
  const float *x, *y;
} stencil;

static inline stencil stencil_of(const lam_field_layers *layers, const lam_field_layer *layer,
                                 int32_t point) {
  int step[2];
  int64_t column = lam_layers_locate(layers, layer, point, 0, &step[0]);
  int64_t row = lam_layers_locate(layers, layer, point, 1, &step[1]);
  return (stencil){row * layer->size[0] + column, layers->stencil[0][step[0]],
                   layers->stencil[1][step[1]]};
}

static void gather(const lam_field_layers *layers, const lam_field_layer *layer, const float *nodes,
                   float scale, float *out) {
  for (int32_t point = 0; point < layers->points; point++) {
    stencil s = stencil_of(layers, layer, point);
    float columns[LAM_STENCIL_ROOM] = {0};
    for (int j = 0; j < layers->width; j++)
      for (int i = 0; i < LAM_STENCIL_ROOM; i++)
        columns[i] += s.y[j] * nodes[s.corner + j * layer->size[0] + i];
    float sum = 0;
    for (int i = 0; i < LAM_STENCIL_ROOM; i++) sum += s.x[i] * columns[i];
    out[point] += scale * sum;
  }
}

static void scatter(const lam_field_layers *layers, const lam_field_layer *layer, const float *x,
                    float *restrict nodes) {
  memset(nodes, 0, (size_t)(layer->size[0] * layer->size[1]) * sizeof *nodes);
  for (int32_t point = 0; point < layers->points; point++) {
    stencil s = stencil_of(layers, layer, point);
    for (int j = 0; j < layers->width; j++) {
      float value = x[point] * s.y[j];
      for (int i = 0; i < LAM_STENCIL_ROOM; i++)
        nodes[s.corner + j * layer->size[0] + i] += value * s.x[i];
    }
  }
}

/* L, of g[k] = rho g[k - 1] + sqrt(1 - rho^2) w[k] with g[0] = w[0], or L L^T. Each of the `count`
 * steps is a run of `run` values. */
static void recur(float *values, int64_t count, int64_t run, float rho, float fresh, bool squared) {
  for (int64_t i = (count - 1) * run - 1; squared && i >= 0; i--)
    values[i] += rho * values[i + run];
  if (squared) fresh *= fresh;
  for (int64_t i = run; i < count * run; i++) values[i] = rho * values[i - run] + fresh * values[i];
}

static void correlate(const lam_field_layer *layer, float *nodes, bool squared) {
  float rho[2];
  float fresh[2];
  for (int axis = 0; axis < 2; axis++) {
    rho[axis] = (float)exp(-layer->spacing[axis]);
    fresh[axis] = (float)sqrt(1 - (double)rho[axis] * rho[axis]);
  }
  for (int64_t row = 0; row < layer->size[1]; row++)
    recur(nodes + row * layer->size[0], layer->size[0], 1, rho[0], fresh[0], squared);
  recur(nodes, layer->size[1], layer->size[0], rho[1], fresh[1], squared);
}

void lam_layers_sample(const lam_context *ctx, const lam_field_layers *layers, lam_stream stream,
                       float *scratch, float *out) {
  lam_random_normal(ctx, stream, 0, layers->points, out);
  for (int32_t point = 0; point < layers->points; point++) out[point] *= layers->own[point];
  for (int i = 0; i < layers->count; i++) {
    const lam_field_layer *layer = &layers->layer[i];
    lam_random_normal(ctx, stream, (i + 1ULL) << 32, layer->size[0] * layer->size[1], scratch);
    if (layers->markov) correlate(layer, scratch, false);
    gather(layers, layer, scratch, (float)sqrt(layer->variance), out);
  }
}

void lam_layers_multiply(const lam_field_layers *layers, const float *x, float *scratch,
                         float *out) {
  for (int32_t point = 0; point < layers->points; point++)
    out[point] = layers->own[point] * layers->own[point] * x[point];
  for (int i = 0; i < layers->count; i++) {
    const lam_field_layer *layer = &layers->layer[i];
    scatter(layers, layer, x, scratch);
    if (layers->markov) correlate(layer, scratch, true);
    gather(layers, layer, scratch, (float)layer->variance, out);
  }
}

/* Chooses the lattices and their stencils. */
#include "field/layers.h"

#include <math.h>

#include "base/memory.h"

enum { MOST_NODES = 1 << 25, GAUSSIAN_WIDTH = LAM_STENCIL_ROOM };

/* In lengths of a Gaussian layer. Sampling the blur, and cutting it off, each cost about 0.0001. */
static const double GAUSSIAN_SPACING = 0.5;

/* The trapezoid rule in ln s for the radial kernel, whose error is then about 0.0004. */
static const double WIDEST_SCALE = 4.6, SCALE_RATIO = 1.75;

typedef struct {
  double extent[2]; /* in correlation lengths */
  double grain;     /* the root of the smallest element's area, in the longer correlation length */
} spread;

static spread place_points(const lam_mesh *mesh, const lam_kl_options *options,
                           lam_field_layers *layers) {
  spread found = {.grain = INFINITY};
  for (int32_t i = 0; i < layers->points; i++)
    found.grain = fmin(found.grain, mesh->area[lam_kl_element(options, i)]);
  found.grain = sqrt(found.grain) / fmax(options->length[0], options->length[1]);
  for (int axis = 0; axis < 2; axis++) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int32_t i = 0; i < layers->points; i++) {
      double x = layers->at[i][axis] = mesh->centre[lam_kl_element(options, i)][axis];
      low = fmin(low, x);
      high = fmax(high, x);
    }
    double length = fmax(options->length[axis], 1e-15 * (high - low)); /* or the next overflows */
    found.extent[axis] = (high - low) / length;
    for (int32_t i = 0; i < layers->points; i++)
      layers->at[i][axis] = (layers->at[i][axis] - low) / length;
  }
  return found;
}

/* Returns the number of nodes. */
static double cover(lam_field_layer *layer, const spread *points, int width) {
  for (int axis = 0; axis < 2; axis++)
    layer->size[axis] = (int64_t)(points->extent[axis] / layer->spacing[axis]) + width;
  return (double)layer->size[0] * (double)layer->size[1];
}

/* A layer too fine to correlate two elements, or to be held, is left to the points' own noise. */
static void add_gaussian(lam_field_layers *layers, const spread *points, double length,
                         double variance) {
  double spacing = GAUSSIAN_SPACING * length;
  lam_field_layer layer = {.spacing = {spacing, spacing}, .variance = variance};
  double closest = 0.6 * points->grain / length; /* as between the centres of two triangles */
  if (variance * exp(-closest * closest) > 0.002 &&
      cover(&layer, points, GAUSSIAN_WIDTH) <= MOST_NODES)
    layers->layer[layers->count++] = layer;
}

static void fill_gaussian_stencil(float weights[], double place) {
  double raw[GAUSSIAN_WIDTH];
  double squares = 0;
  for (int i = 0; i < GAUSSIAN_WIDTH; i++) {
    double distance = GAUSSIAN_SPACING * (i + 1 - GAUSSIAN_WIDTH / 2.0 - place);
    raw[i] = exp(-2 * distance * distance);
    squares += raw[i] * raw[i];
  }
  for (int i = 0; i < GAUSSIAN_WIDTH; i++) weights[i] = (float)(raw[i] / sqrt(squares));
}

static void plan_gaussian(lam_field_layers *layers, const spread *points, bool radial) {
  layers->width = GAUSSIAN_WIDTH;
  if (!radial) add_gaussian(layers, points, 1, 1);
  for (int i = 0; radial && i < LAM_MAX_LAYERS; i++) {
    double s = WIDEST_SCALE / pow(SCALE_RATIO, i);
    add_gaussian(layers, points, s, log(SCALE_RATIO) * s * exp(-s * s / 4) / sqrt(M_PI));
  }
  for (int axis = 0; axis < 2; axis++)
    for (int step = 0; step <= LAM_STENCIL_STEPS; step++)
      fill_gaussian_stencil(layers->stencil[axis][step], (double)step / LAM_STENCIL_STEPS);
  double rest = 1;
  for (int i = 0; i < layers->count; i++) rest -= layers->layer[i].variance;
  for (int32_t i = 0; i < layers->points; i++) layers->own[i] = (float)sqrt(rest);
}

/* sinh((1 - place) h) / sinh(h), for nodes h apart. */
static double markov_weight(double place, double h) {
  return exp(-place * h) * expm1(-2 * (1 - place) * h) / expm1(-2 * h);
}

/* Points of different cells have their exact correlation along an axis; within one cell it is low
 * by at most half the spacing. */
static void plan_markov(lam_field_layers *layers, const spread *points) {
  lam_field_layer *layer = &layers->layer[layers->count++];
  layers->markov = true;
  layers->width = 2;
  layer->variance = 1;
  for (int axis = 0; axis < 2; axis++)
    layer->spacing[axis] = fmax(fmin(points->extent[axis] / 64, 1.0 / 32), 1e-9);
  double budget = fmin(MOST_NODES, 256.0 * layers->points);
  while (cover(layer, points, 2) > budget) layer->spacing[layer->size[1] > layer->size[0]] *= 1.05;
  double explained[2][LAM_STENCIL_STEPS + 1];
  for (int axis = 0; axis < 2; axis++)
    for (int step = 0; step <= LAM_STENCIL_STEPS; step++) {
      double place = (double)step / LAM_STENCIL_STEPS;
      double h = layer->spacing[axis];
      float *weights = layers->stencil[axis][step];
      weights[0] = (float)markov_weight(place, h);
      weights[1] = (float)markov_weight(1 - place, h);
      explained[axis][step] = weights[0] * exp(-place * h) + weights[1] * exp((place - 1) * h);
    }
  for (int32_t i = 0; i < layers->points; i++) {
    int step[2];
    for (int axis = 0; axis < 2; axis++) lam_layers_locate(layers, layer, i, axis, &step[axis]);
    layers->own[i] = (float)sqrt(fmax(1 - explained[0][step[0]] * explained[1][step[1]], 0));
  }
}

lam_status lam_layers_create(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                             lam_field_layers **out) {
  lam_field_layers *layers = *out = lam_calloc(ctx, 1, sizeof *layers);
  if (!layers) return LAM_ENOMEM;
  layers->points = lam_kl_points(mesh, options);
  layers->at = lam_alloc(ctx, layers->points, sizeof *layers->at);
  layers->own = lam_alloc(ctx, layers->points, sizeof *layers->own);
  if (!layers->at || !layers->own) return LAM_ENOMEM;
  spread points = place_points(mesh, options, layers);
  if (options->kernel == LAM_EXPONENTIAL) plan_markov(layers, &points);
  else plan_gaussian(layers, &points, options->kernel == LAM_RADIAL_EXPONENTIAL);
  for (int i = 0; i < layers->count; i++) {
    const int64_t *size = layers->layer[i].size;
    layers->scratch_size = lam_max(layers->scratch_size, size[0] * size[1] + LAM_STENCIL_ROOM);
  }
  return LAM_OK;
}

void lam_layers_free(lam_field_layers *layers) {
  if (!layers) return;
  lam_free(layers->at);
  lam_free(layers->own);
  lam_free(layers);
}

/* A field on many scattered points, as a sum of layers. Each layer is noise on a regular lattice,
 * which a small stencil carries to the points; what variance they leave is each point's own.
 * So the correlation matrix is P = F F^T + D, and a sample or a product with P takes linear time.
 *
 * - Noise blurred by exp(-2 r^2) has the correlation exp(-r^2): one layer.
 * - exp(-r) is the mean of exp(-r^2 / s^2) over a half-normal s: one such layer for each s.
 * - exp(-|a| - |b|) is Markov along each axis: a recursion gives it exactly on the lattice, and a
 *   point takes its mean given the four nodes around it. */
#ifndef LAM_LAYERS_H
#define LAM_LAYERS_H

#include "base/random.h"
#include "field/options.h"

enum { LAM_MAX_LAYERS = 11, LAM_STENCIL_ROOM = 8, LAM_STENCIL_STEPS = 512 };

typedef struct {
  int64_t size[2];   /* nodes along x and y */
  double spacing[2]; /* in correlation lengths */
  double variance;
} lam_field_layer;

typedef struct {
  int32_t points;
  double (*at)[2]; /* [point], in correlation lengths from the lower left of them all */
  float *own;      /* [point]: the standard deviation that no layer carries */
  bool markov;
  int count, width; /* of layers; of the stencil */
  lam_field_layer layer[LAM_MAX_LAYERS];
  int64_t scratch_size; /* in floats, for the two functions below; it starts cleared */
  float stencil[2][LAM_STENCIL_STEPS + 1][LAM_STENCIL_ROOM]; /* [axis][place within a cell] */
} lam_field_layers;

/* Release *out with lam_layers_free, after a failure too. */
lam_status lam_layers_create(lam_context *ctx, const lam_mesh *mesh, const lam_kl_options *options,
                             lam_field_layers **out);

void lam_layers_free(lam_field_layers *layers); /* accepts NULL */

/* Writes one standard normal sample to out[point]. */
void lam_layers_sample(const lam_context *ctx, const lam_field_layers *layers, lam_stream stream,
                       float *scratch, float *out);

/* out = P x */
void lam_layers_multiply(const lam_field_layers *layers, const float *x, float *scratch,
                         float *out);

/* The first node of a point's stencil along one axis. *step picks the stencil's weights. */
static inline int64_t lam_layers_locate(const lam_field_layers *layers,
                                        const lam_field_layer *layer, int32_t point, int axis,
                                        int *step) {
  double place = layers->at[point][axis] / layer->spacing[axis];
  int64_t node = (int64_t)place;
  *step = (int)((place - (double)node) * LAM_STENCIL_STEPS + 0.5);
  return node;
}

#endif

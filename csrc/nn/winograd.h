/* A 3 x 3 convolution with a quarter of the multiplications: F(4 x 4, 3 x 3) of "Fast Algorithms
 * for Convolutional Neural Networks". Both counts of channels must be at least LAM_CONV_LANES. The
 * bits of a result do not depend on the rows that a call covers, if they start at a multiple of 4.
 */
#ifndef LAM_WINOGRAD_H
#define LAM_WINOGRAD_H

#include "nn/conv.h"

enum {
  LAM_WINOGRAD_SIDE = 4,    /* of a tile of the output */
  LAM_WINOGRAD_POINTS = 36, /* in its transform */
  LAM_WINOGRAD_TILES = 24,  /* that are transformed together, and stay in the second cache */
};

/* The floats from one point to the next, of a filter and of a group of tiles. The excess keeps the
 * points from competing for one set of the cache. */
static inline int64_t lam_winograd_matrix(const lam_convolution *conv) {
  return lam_round_up(conv->inputs * conv->outputs, 2 * (int64_t)LAM_CONV_LANES) + LAM_CONV_LANES;
}

static inline int64_t lam_winograd_plane(int64_t channels) {
  return LAM_WINOGRAD_TILES * channels + LAM_CONV_LANES;
}

static inline int64_t lam_winograd_filter_size(const lam_convolution *conv) {
  return LAM_WINOGRAD_POINTS * lam_winograd_matrix(conv);
}

static inline int64_t lam_winograd_scratch_size(const lam_convolution *conv, bool training) {
  int64_t planes = lam_winograd_plane(conv->inputs) + lam_winograd_plane(conv->outputs);
  return LAM_WINOGRAD_POINTS * planes + (training ? lam_winograd_filter_size(conv) : 0);
}

/* As lam_conv_pack and lam_conv_apply. */
LAM_KERNEL_DECLARE(void, lam_winograd_pack,
                   (const lam_convolution *conv, const float *weights, bool adjoint,
                    float *filter));
LAM_KERNEL_DECLARE(void, lam_winograd_apply,
                   (const lam_convolution *conv, const float *filter, const float *bias,
                    float *output));

/* Given the adjoint convolution, its filter and the layer's input, writes the gradient of the
 * weights, and that of the input unless `dx` is NULL. */
LAM_KERNEL_DECLARE(void, lam_winograd_backward,
                   (const lam_convolution *adjoint, const float *filter, const float *x, float *dx,
                    float *dw));

#endif

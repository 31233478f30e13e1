/* The kernels of the convolution layer. Images are [row][col][channel], and zero beyond their
 * edges. Each sum has a fixed order, so its bits do not depend on the rows that a call covers. */
#ifndef LAM_CONV_H
#define LAM_CONV_H

#include "base/dispatch.h"

enum { LAM_CONV_LANES = 16 }; /* floats in the widest vector of any build */

typedef struct {
  int64_t size, inputs, outputs;
  int64_t rows, cols;
  int64_t above, below; /* rows of the image that lie beyond these, and that `input` also holds */
  const float *input;
  float *scratch; /* for the kernels of winograd.h */
} lam_convolution;

/* The floats in a packed filter: its weights, then one pixel of zeros to stand for the padding. */
static inline int64_t lam_conv_filter_size(int64_t size, int64_t inputs, int64_t outputs) {
  return size * size * inputs * lam_round_up(outputs, LAM_CONV_LANES) +
         lam_round_up(inputs, LAM_CONV_LANES);
}

/* Packs weights of [size][size][inputs][outputs]. If `adjoint`, their last two axes come in the
 * other order, and the filter is turned by half a circle. */
LAM_KERNEL_DECLARE(void, lam_conv_pack,
                   (const lam_convolution *conv, const float *weights, bool adjoint,
                    float *filter));

/* `bias` may be NULL. */
LAM_KERNEL_DECLARE(void, lam_conv_apply,
                   (const lam_convolution *conv, const float *filter, const float *bias,
                    float *output));

/* Each overwrites a gradient with that of one whole image. */
LAM_KERNEL_DECLARE(void, lam_conv_weight_gradient,
                   (const lam_convolution *conv, const float *dy, float *dw));
LAM_KERNEL_DECLARE(void, lam_conv_bias_gradient,
                   (const lam_convolution *conv, const float *dy, float *db));

#endif

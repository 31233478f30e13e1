/* Adam and stochastic gradient descent. Each step is one pass over a network's weights. */
#ifndef LAM_OPTIMISER_H
#define LAM_OPTIMISER_H

#include "nn/network.h"

typedef struct {
  enum { LAM_ADAM, LAM_SGD } method;
  double rate, weight_decay;
  double clip;           /* the longest that the vector of all gradients may be; may be infinite */
  double momentum;       /* Adam's beta 1 */
  double beta2, epsilon; /* Adam only */
} lam_optimiser_options;

typedef struct {
  lam_optimiser_options options;
  int64_t steps;
  float scale;            /* that clipping gives the gradients of this step */
  float *means, *squares; /* running averages for each weight; SGD keeps its velocity in `means` */
} lam_optimiser;

/* The caller owns *out, which may step any network of the same size as `net`. */
lam_status lam_optimiser_create(lam_context *ctx, const lam_network *net,
                                lam_optimiser_options options, lam_optimiser **out);

/* Accepts NULL. */
void lam_optimiser_free(lam_optimiser *optimiser);

lam_status lam_optimiser_set_rate(lam_context *ctx, lam_optimiser *optimiser, double rate);

void lam_optimiser_step(lam_context *ctx, lam_optimiser *optimiser, lam_network *net);

/* The sum of the squares of all gradients. */
LAM_KERNEL_DECLARE(double, lam_gradient_squares, (const lam_network *net));

/* Both ends of the range are multiples of LAM_WEIGHT_GROUP. */
LAM_KERNEL_DECLARE(void, lam_optimiser_update,
                   (const lam_optimiser *optimiser, lam_network *net, int64_t begin, int64_t end));

#endif

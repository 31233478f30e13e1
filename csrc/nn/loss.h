/* Losses: how far a batch of predictions is from its targets. */
#ifndef LAM_LOSS_H
#define LAM_LOSS_H

#include "base/array.h"

/* Takes contiguous f32 arrays. Writes the mean loss and, unless `gradient` is NULL, its derivative
 * with respect to each item of the prediction. */
typedef lam_status lam_loss(lam_context *ctx, const lam_array *prediction, const lam_array *target,
                            double *value, float *gradient);

/* The mean of (prediction - target)^2 over all items. */
lam_loss lam_loss_mse;

/* Each row of the prediction is k centres, then the logarithms of k scales, for a row of k targets.
 * The mean of -ln of the logistic density with that centre and scale, at the target. */
lam_loss lam_loss_likelihood;

/* The mean of -ln softmax(prediction)[target] along the last axis. Classes count from 1. */
lam_loss lam_loss_cross_entropy;

#endif

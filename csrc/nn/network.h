/* A chain of layers. Batches are arrays whose first axis counts the samples. For one seed and one
 * instruction set, every result has the same bytes on any number of threads. */
#ifndef LAM_NETWORK_H
#define LAM_NETWORK_H

#include "nn/layer.h"

enum {
  LAM_MAX_LAYERS = 1000,
  LAM_WEIGHT_GROUP = 32, /* each parameter is padded with zeros to a multiple of this */
};

typedef struct lam_tape lam_tape;

typedef struct {
  int64_t size;               /* floats in each of the next two, with padding between parameters */
  float *weights, *gradients; /* borrowed */
  lam_stream stream;          /* for training; each layer takes its index as the sample */
  uint64_t batches;           /* trained on so far; keeps dropout from repeating itself */
  lam_tape *tape;             /* of the last training batch */
  bool recorded; /* whether that batch went through, so that a backward pass can follow */
  int threads;   /* how many that batch was worth */
  int layer_count;
  lam_layer layers[];
} lam_network;

/* Copies the layers and lays out their parameters. The caller owns *out, and goes on to call
 * lam_network_initialise. */
lam_status lam_network_create(lam_context *ctx, const lam_layer layers[], int64_t count,
                              lam_network **out);

/* Lends the network two buffers of `size` floats, draws the weights and clears the gradients. */
void lam_network_initialise(const lam_context *ctx, lam_network *net, uint64_t seed, float *weights,
                            float *gradients);

/* Accepts NULL. */
void lam_network_free(lam_network *net);

/* Describes, without data, the f32 array that the network makes of `input`. */
lam_status lam_network_output(lam_context *ctx, const lam_network *net, const lam_array *input,
                              lam_array *output);

/* In the next two, `input` has any type and strides; `output` is as lam_network_output gives it. */

/* Training mode. Keeps a copy of all that the backward pass needs. */
lam_status lam_network_forward(lam_context *ctx, lam_network *net, const lam_array *input,
                               float *output);

/* Evaluation mode, a block of samples at a time. Leaves the network as it was. */
lam_status lam_network_predict(lam_context *ctx, const lam_network *net, const lam_array *input,
                               float *output);

/* Overwrites the gradients, given that of the loss with respect to the last forward's output.
 * That uses up what the forward pass kept. */
lam_status lam_network_backward(lam_context *ctx, lam_network *net, const lam_array *gradient);

#endif

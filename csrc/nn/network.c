#include "nn/network.h"

#include <string.h>

#include "base/memory.h"
#include "nn/tape.h"

static lam_status lay_out(lam_context *ctx, lam_network *net) {
  for (int i = 0; i < net->layer_count; i++)
    for (int j = 0; j < net->layers[i].parameter_count; j++) {
      lam_parameter *parameter = &net->layers[i].parameters[j];
      parameter->offset = net->size;
      net->size += lam_round_up(lam_shape_count(&parameter->shape), LAM_WEIGHT_GROUP);
      LAM_TRY(lam_memory_check(ctx, 2.0 * sizeof(float) * (double)net->size));
    }
  return LAM_OK;
}

lam_status lam_network_create(lam_context *ctx, const lam_layer layers[], int64_t count,
                              lam_network **out) {
  *out = NULL;
  if (count < 1 || count > LAM_MAX_LAYERS)
    return lam_fail(ctx, LAM_EINVAL, "a network has 1 to %d layers, got %" PRId64, LAM_MAX_LAYERS,
                    count);
  for (int i = 0; i < count; i++)
    if (lam_layer_branch(&layers[i]) > i)
      return lam_fail(ctx, LAM_EINVAL, "layer %d, %s: reaches back past the first layer", i + 1,
                      lam_layer_describe(&layers[i]).text);
  lam_network *net = lam_calloc(ctx, 1, sizeof *net + (size_t)count * sizeof *layers);
  if (!net) return LAM_ENOMEM;
  net->layer_count = (int)count;
  net->threads = 1;
  memcpy(net->layers, layers, (size_t)count * sizeof *layers);
  net->tape = lam_tape_create(ctx, net);
  lam_status status = net->tape ? lay_out(ctx, net) : LAM_ENOMEM;
  if (status == LAM_OK) *out = net;
  else lam_network_free(net);
  return status;
}

static void draw(const lam_context *ctx, lam_stream stream, const lam_parameter *parameter,
                 float *weights) {
  double uniform[LAM_RANDOM_PAGE];
  int64_t count = lam_shape_count(&parameter->shape);
  for (int64_t first = 0; first < count; first += LAM_RANDOM_PAGE) {
    int64_t taken = lam_min(count - first, LAM_RANDOM_PAGE);
    lam_random_uniform(ctx, stream, (uint64_t)first, taken, uniform);
    for (int64_t i = 0; i < taken; i++)
      weights[first + i] = (float)((2 * uniform[i] - 1) * parameter->spread);
  }
}

void lam_network_initialise(const lam_context *ctx, lam_network *net, uint64_t seed, float *weights,
                            float *gradients) {
  net->stream = (lam_stream){.seed = seed, .purpose = lam_random_purpose("nn.training")};
  net->weights = memset(weights, 0, (size_t)net->size * sizeof *weights);
  net->gradients = memset(gradients, 0, (size_t)net->size * sizeof *gradients);
  lam_stream stream = {.seed = seed, .purpose = lam_random_purpose("nn.weights")};
  for (int i = 0; i < net->layer_count; i++) {
    const lam_layer *layer = &net->layers[i];
    for (int j = 0; j < layer->parameter_count; j++, stream.sample++)
      draw(ctx, stream, &layer->parameters[j], weights + layer->parameters[j].offset);
    if (layer->kind->initialise) layer->kind->initialise(layer, weights);
  }
}

void lam_network_free(lam_network *net) {
  if (!net) return;
  lam_tape_free(net->tape);
  lam_free(net);
}

lam_status lam_network_output(lam_context *ctx, const lam_network *net, const lam_array *input,
                              lam_array *output) {
  lam_tape *tape = lam_tape_create(ctx, net);
  if (!tape) return LAM_ENOMEM;
  lam_status status = lam_tape_plan(ctx, tape, input, false);
  if (status == LAM_OK) *output = lam_tape_view(tape, net->layer_count, 0, input->shape[0]);
  lam_tape_free(tape);
  return status;
}

/* The backward pass, in two parallel loops. The first divides the samples and carries the gradient
 * back through the layers. The second divides the parameters, and sums each over the whole batch:
 * there are no partial sums to merge, and so no trace of the thread count. */
#include <string.h>

#include "base/parallel.h"
#include "nn/finite.h"
#include "nn/tape.h"

typedef struct {
  const lam_context *ctx;
  const lam_network *net;
  int first_trained; /* the first layer with parameters */
} backward_job;

static void backward_range(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const backward_job *job = argument;
  for (int i = job->net->layer_count - 1; i >= job->first_trained; i--) {
    lam_pass pass = lam_tape_pass(job->ctx, job->net->tape, i, begin, end - begin);
    if (i == job->first_trained) pass.input_gradient = NULL;
    pass.layer->kind->backward(&pass);
  }
}

static void differentiate_parts(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const backward_job *job = argument;
  const lam_network *net = job->net;
  for (int i = job->first_trained; i < net->layer_count; i++) {
    if (!net->layers[i].kind->differentiate) continue;
    lam_pass pass = lam_tape_pass(job->ctx, net->tape, i, 0, net->tape->samples);
    for (int64_t part = begin; part < end; part++)
      pass.layer->kind->differentiate(&pass, (int)part, net->threads);
  }
}

static lam_status receive(lam_context *ctx, const lam_network *net, const lam_array *gradient) {
  const lam_stage *last = &net->tape->stages[net->layer_count];
  lam_array to = lam_tape_view(net->tape, net->layer_count, 0, net->tape->samples);
  to.data = last->gradients;
  if (gradient->rank != to.rank ||
      memcmp(gradient->shape, to.shape, (size_t)to.rank * sizeof *to.shape) != 0)
    return lam_fail(ctx, LAM_EINVAL, "the gradient must have the last output's shape, %s, got %s",
                    lam_array_shape_text(&to).text, lam_array_shape_text(gradient).text);
  lam_array_copy(ctx, gradient, &to);
  return lam_check_finite(ctx, "the gradient", last->gradients, to.shape[0], last->width);
}

lam_status lam_network_backward(lam_context *ctx, lam_network *net, const lam_array *gradient) {
  if (!net->recorded) return lam_fail(ctx, LAM_EINVAL, "backward needs a call of forward first");
  LAM_TRY(receive(ctx, net, gradient));
  net->recorded = false; /* layers write their gradients over what they had kept */
  backward_job job = {.ctx = ctx, .net = net};
  while (job.first_trained < net->layer_count && !net->layers[job.first_trained].parameter_count)
    job.first_trained++;
  int64_t samples = net->tape->samples;
  lam_parallel_for(ctx, samples, lam_ceil_div(samples, net->threads), backward_range, &job);
  lam_parallel_for(ctx, net->threads, 1, differentiate_parts, &job);
  return LAM_OK;
}

/* The backward pass, in two parallel loops. The first divides the samples and carries the gradient
 * back through the layers. The second divides the parameters, and sums each over the whole batch:
 * there are no partial sums to merge, and so no trace of the thread count. */
#include "base/array_view.h"
#include "base/parallel.h"
#include "nn/finite.h"
#include "nn/tape.h"

typedef struct {
  const lam_context *ctx;
  const lam_network *net;
  int first_trained; /* the first layer with parameters */
} backward_job;

/* Adds the gradients that come round the branches which start at a layer. */
static void close_skips(const backward_job *job, int layer, int64_t first, int64_t count,
                        int worker) {
  for (int i = layer + 1; i < job->net->layer_count; i++) {
    if (i - lam_layer_branch(&job->net->layers[i]) != layer) continue;
    lam_pass pass = lam_tape_pass(job->ctx, job->net->tape, i, first, count, worker);
    pass.layer->kind->backward_skipped(&pass);
  }
}

static void backward_range(void *argument, int64_t begin, int64_t end, int worker) {
  const backward_job *job = argument;
  for (int i = job->net->layer_count - 1; i >= job->first_trained; i--) {
    lam_pass pass = lam_tape_pass(job->ctx, job->net->tape, i, begin, end - begin, worker);
    if (i == job->first_trained) pass.input_gradient = NULL;
    pass.layer->kind->backward(&pass);
    if (pass.input_gradient) close_skips(job, i, begin, end - begin, worker);
  }
}

static void differentiate_parts(void *argument, int64_t begin, int64_t end, int worker) {
  const backward_job *job = argument;
  const lam_network *net = job->net;
  for (int i = job->first_trained; i < net->layer_count; i++) {
    if (!net->layers[i].kind->differentiate) continue;
    lam_pass pass = lam_tape_pass(job->ctx, net->tape, i, 0, net->tape->samples, worker);
    for (int64_t part = begin; part < end; part++)
      pass.layer->kind->differentiate(&pass, (int)part, net->threads);
  }
}

/* Puts the rows of the gradient that belong to the tape's samples on its last stage. */
static lam_status receive(lam_context *ctx, const lam_tape *tape, const lam_array *gradient) {
  const lam_stage *last = &tape->stages[tape->net->layer_count];
  lam_array from = lam_array_narrow(gradient, 0, tape->first, tape->samples, 1);
  lam_array to = lam_array_over(last->gradients, LAM_F32, from.rank, from.shape);
  lam_array_copy(ctx, &from, &to);
  int64_t bad = lam_find_nonfinite(last->gradients, tape->samples * last->width);
  if (bad < 0) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "the gradient is not finite in row %" PRId64,
                  tape->first + bad / last->width + 1);
}

lam_status lam_network_backward(lam_context *ctx, lam_network *net, const lam_array *gradient) {
  if (!net->recorded) return lam_fail(ctx, LAM_EINVAL, "backward needs a call of forward first");
  lam_tape *tape = net->tape;
  lam_array output = lam_tape_view(tape, net->layer_count, 0, tape->batch);
  if (!lam_array_same_shape(gradient, &output))
    return lam_fail(ctx, LAM_EINVAL, "the gradient must have the last output's shape, %s, got %s",
                    lam_array_shape_text(&output).text, lam_array_shape_text(gradient).text);
  backward_job job = {.ctx = ctx, .net = net};
  while (job.first_trained < net->layer_count && !net->layers[job.first_trained].parameter_count)
    job.first_trained++;
  for (int64_t first = 0; first < tape->batch; first += tape->room) {
    lam_tape_seek(tape, first);
    LAM_TRY(receive(ctx, tape, gradient));
    net->recorded = false; /* layers write their gradients over what they had kept */
    if (first > 0) lam_tape_replay(ctx, tape);
    lam_parallel_for(ctx, tape->samples, lam_tape_grain(tape), backward_range, &job);
    lam_parallel_for(ctx, net->threads, 1, differentiate_parts, &job);
  }
  return LAM_OK;
}

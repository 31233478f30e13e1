#include "nn/optimiser.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"

static lam_status check_size(lam_context *ctx, const char *name, double value) {
  if (value >= 0 && value <= FLT_MAX) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%s must be finite and not negative, got %g", name, value);
}

static lam_status check_fraction(lam_context *ctx, const char *name, double value) {
  if (value >= 0 && value < 1) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%s must be at least 0 and below 1, got %g", name, value);
}

static lam_status check_options(lam_context *ctx, const lam_optimiser_options *options) {
  LAM_TRY(check_size(ctx, "rate", options->rate));
  LAM_TRY(check_size(ctx, "weight_decay", options->weight_decay));
  if (!(options->clip > 0))
    return lam_fail(ctx, LAM_EINVAL, "clip must be positive, got %g", options->clip);
  if (options->method == LAM_SGD) return check_fraction(ctx, "momentum", options->momentum);
  LAM_TRY(check_fraction(ctx, "betas", options->momentum));
  LAM_TRY(check_fraction(ctx, "betas", options->beta2));
  /* Weights without gradient divide by the square of epsilon, which f32 must hold. */
  if (options->epsilon >= 1e-12 && options->epsilon <= 1) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "epsilon must be in 1e-12..1, got %g", options->epsilon);
}

lam_status lam_optimiser_create(lam_context *ctx, const lam_network *net,
                                lam_optimiser_options options, lam_optimiser **out) {
  *out = NULL;
  LAM_TRY(check_options(ctx, &options));
  lam_optimiser *optimiser = lam_calloc(ctx, 1, sizeof *optimiser);
  if (!optimiser) return LAM_ENOMEM;
  bool is_adam = options.method == LAM_ADAM;
  optimiser->options = options;
  optimiser->means = lam_calloc(ctx, (is_adam ? 2 : 1) * net->size, sizeof(float));
  if (!optimiser->means) {
    lam_optimiser_free(optimiser);
    return LAM_ENOMEM;
  }
  if (is_adam) optimiser->squares = optimiser->means + net->size;
  *out = optimiser;
  return LAM_OK;
}

void lam_optimiser_free(lam_optimiser *optimiser) {
  if (!optimiser) return;
  lam_free(optimiser->means);
  lam_free(optimiser);
}

lam_status lam_optimiser_set_rate(lam_context *ctx, lam_optimiser *optimiser, double rate) {
  LAM_TRY(check_size(ctx, "rate", rate));
  optimiser->options.rate = rate;
  return LAM_OK;
}

typedef struct {
  const lam_context *ctx;
  const lam_optimiser *optimiser;
  lam_network *net;
} step_job;

static void step_groups(void *argument, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const step_job *job = argument;
  LAM_DISPATCH(job->ctx, lam_optimiser_update)
  (job->optimiser, job->net, begin * LAM_WEIGHT_GROUP, end * LAM_WEIGHT_GROUP);
}

/* As many threads as the batch took: after a small batch the gradients are in one core's cache. */
void lam_optimiser_step(lam_context *ctx, lam_optimiser *optimiser, lam_network *net) {
  optimiser->steps++;
  double clip = optimiser->options.clip;
  double norm = isinf(clip) ? 0 : sqrt(LAM_DISPATCH(ctx, lam_gradient_squares)(net));
  optimiser->scale = norm > clip ? (float)(clip / norm) : 1;
  int64_t groups = net->size / LAM_WEIGHT_GROUP;
  step_job job = {ctx, optimiser, net};
  lam_parallel_for(ctx, groups, lam_max(1, lam_ceil_div(groups, net->threads)), step_groups, &job);
}

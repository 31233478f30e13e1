#include "nn/optimiser.h"

#include <math.h>

#include "base/simd_math.h"

/* w -= rate (m / c1) / (sqrt(v / c2) + epsilon), where c = 1 - beta^steps undoes the averages'
 * start at 0. The decay is decoupled from the averages, as in AdamW.
 *
 * Roots and divisions set the pace. So the corrections fold into two scalars, and two vectors share
 * one division: 1 / a = b / (a b). */
static void update_adam(const lam_optimiser *optimiser, lam_network *net, int64_t begin,
                        int64_t end) {
  const lam_optimiser_options *o = &optimiser->options;
  double first_correction = 1 - pow(o->momentum, (double)optimiser->steps);
  double second_correction = sqrt(1 - pow(o->beta2, (double)optimiser->steps));
  float rate = (float)(o->rate * second_correction / first_correction);
  float epsilon = (float)(o->epsilon * second_correction);
  float kept = (float)(1 - o->rate * o->weight_decay);
  float mean_gain = (float)(1 - o->momentum);
  float square_gain = (float)(1 - o->beta2);
  float scale = optimiser->scale;
  const float *gradients = net->gradients;
  float *weights = net->weights;
  float *means = optimiser->means;
  float *squares = optimiser->squares;
  for (int64_t pair = begin; pair < end; pair += 2 * (int64_t)LAM_F32_LANES) {
    lam_vf32 mean[2];
    lam_vf32 divisor[2];
    for (int j = 0; j < 2; j++) {
      int64_t i = pair + j * LAM_F32_LANES;
      lam_vf32 gradient = scale * lam_load(gradients + i);
      lam_vf32 square = lam_load(squares + i);
      mean[j] = lam_load(means + i);
      mean[j] += mean_gain * (gradient - mean[j]);
      square += square_gain * (gradient * gradient - square);
      lam_store(means + i, mean[j]);
      lam_store(squares + i, square);
      divisor[j] = lam_sqrt(square) + epsilon;
    }
    lam_vf32 shared = 1.0F / (divisor[0] * divisor[1]);
    for (int j = 0; j < 2; j++) {
      float *weight = weights + pair + j * LAM_F32_LANES;
      lam_store(weight, kept * lam_load(weight) - (rate * mean[j]) * (divisor[1 - j] * shared));
    }
  }
}

/* v = momentum v + g + decay w;  w -= rate v */
static void update_sgd(const lam_optimiser *optimiser, lam_network *net, int64_t begin,
                       int64_t end) {
  float rate = (float)optimiser->options.rate;
  float momentum = (float)optimiser->options.momentum;
  float decay = (float)optimiser->options.weight_decay;
  float scale = optimiser->scale;
  const float *gradients = net->gradients;
  float *weights = net->weights;
  float *velocities = optimiser->means;
  for (int64_t i = begin; i < end; i += LAM_F32_LANES) {
    lam_vf32 weight = lam_load(weights + i);
    lam_vf32 gradient = scale * lam_load(gradients + i) + decay * weight;
    lam_vf32 velocity = momentum * lam_load(velocities + i) + gradient;
    lam_store(velocities + i, velocity);
    lam_store(weights + i, weight - rate * velocity);
  }
}

/* In f64, since the gradients that most need clipping have squares beyond f32. */
double LAM_KERNEL(lam_gradient_squares)(const lam_network *net) {
  double sums[LAM_WEIGHT_GROUP] = {0};
  for (const float *g = net->gradients; g < net->gradients + net->size; g += LAM_WEIGHT_GROUP)
    for (int i = 0; i < LAM_WEIGHT_GROUP; i++) sums[i] += (double)g[i] * g[i];
  for (int i = 1; i < LAM_WEIGHT_GROUP; i++) sums[0] += sums[i];
  return sums[0];
}

/* The averages of a unit that has stopped firing decay through the denormal numbers. */
void LAM_KERNEL(lam_optimiser_update)(const lam_optimiser *optimiser, lam_network *net,
                                      int64_t begin, int64_t end) {
  uint64_t denormals = lam_denormals_flush();
  if (optimiser->options.method == LAM_ADAM) update_adam(optimiser, net, begin, end);
  else update_sgd(optimiser, net, begin, end);
  lam_denormals_restore(denormals);
}

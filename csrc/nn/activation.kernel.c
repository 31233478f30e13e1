#include "nn/activation.h"

#include "base/simd_math.h"

LAM_INLINE lam_vf32 sigmoid(lam_vf32 x) { return 1.0F / (1.0F + lam_exp(-x)); }

/* Near 0 the closed form loses its digits to cancellation, and the series takes over. */
LAM_INLINE lam_vf32 hyperbolic_tangent(lam_vf32 x) {
  lam_vf32 z = x * x;
  lam_vf32 series =
      (((z * (62.0F / 2835) - 17.0F / 315) * z + 2.0F / 15) * z - 1.0F / 3) * z + 1.0F;
  return lam_select(z < 0.09F, x * series, 2.0F * sigmoid(2.0F * x) - 1.0F);
}

/* Each passes NaN on, so that the check of the network's output sees it. */
LAM_INLINE lam_vf32 apply(lam_activation function, lam_vf32 x) {
  switch (function) {
  case LAM_RELU: return lam_select(x < 0.0F, lam_splat(0), x);
  case LAM_TANH: return hyperbolic_tangent(x);
  case LAM_SIGMOID: return sigmoid(x);
  default: return x * sigmoid(x);
  }
}

/* dy/dx, where y = apply(x). */
LAM_INLINE lam_vf32 slope(lam_activation function, lam_vf32 x, lam_vf32 y) {
  switch (function) {
  case LAM_RELU: return lam_select(y > 0.0F, lam_splat(1), lam_splat(0));
  case LAM_TANH: return 1.0F - y * y;
  case LAM_SIGMOID: return y * (1.0F - y);
  default: return y + sigmoid(x) * (1.0F - y);
  }
}

LAM_INLINE void map_vector(lam_activation function, bool backward, const lam_pass *pass, int64_t at,
                           int64_t count) {
  lam_vf32 x = lam_load_some(pass->input + at, count);
  if (backward) {
    lam_vf32 y = lam_load_some(pass->output + at, count);
    lam_vf32 gradient = lam_load_some(pass->output_gradient + at, count);
    lam_store_some(pass->input_gradient + at, gradient * slope(function, x, y), count);
  } else {
    lam_store_some(pass->output + at, apply(function, x), count);
  }
}

LAM_INLINE void map(lam_activation function, bool backward, lam_pass pass) {
  int64_t count = pass.samples * lam_shape_count(&pass.plan->input);
  int64_t at = 0;
  for (; at + LAM_F32_LANES <= count; at += LAM_F32_LANES)
    map_vector(function, backward, &pass, at, LAM_F32_LANES);
  map_vector(function, backward, &pass, at, count - at);
}

/* ReLU does so little that choosing the function inside the loop would double its cost. */
LAM_INLINE void run(lam_activation function, bool backward, const lam_pass *pass) {
  uint64_t denormals = lam_denormals_flush();
  if (function == LAM_RELU) map(LAM_RELU, backward, *pass);
  else map(function, backward, *pass);
  lam_denormals_restore(denormals);
}

void LAM_KERNEL(lam_activation_forward)(lam_activation function, const lam_pass *pass) {
  run(function, false, pass);
}

void LAM_KERNEL(lam_activation_backward)(lam_activation function, const lam_pass *pass) {
  run(function, true, pass);
}

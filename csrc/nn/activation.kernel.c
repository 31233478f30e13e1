#include "nn/activation.h"

#include "base/simd_math.h"

LAM_INLINE lam_vf32 sigmoid(lam_vf32 x) { return 1.0F / (1.0F + lam_exp(-x)); }

/* Near 0 the closed form loses its digits to cancellation, and the series takes over. */
LAM_INLINE lam_vf32 hyperbolic_tangent(lam_vf32 x) {
  lam_vf32 z = x * x;
  lam_vf32 series = (((z * (62.0F / 2835) - 17.0F / 315) * z + 2.0F / 15) * z - 1.0F / 3) * z + 1.0F;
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

void LAM_KERNEL(lam_activation_forward)(lam_activation function, const lam_pass *pass) {
  uint64_t denormals = lam_denormals_flush();
  const lam_pass p = *pass;
  int64_t count = p.samples * lam_shape_count(&p.plan->input);
  for (int64_t i = 0; i < count; i += LAM_F32_LANES)
    lam_store_some(p.output + i, apply(function, lam_load_some(p.input + i, count - i)), count - i);
  lam_denormals_restore(denormals);
}

void LAM_KERNEL(lam_activation_backward)(lam_activation function, const lam_pass *pass) {
  uint64_t denormals = lam_denormals_flush();
  const lam_pass p = *pass;
  int64_t count = p.samples * lam_shape_count(&p.plan->input);
  for (int64_t i = 0; i < count; i += LAM_F32_LANES) {
    int64_t left = count - i;
    lam_vf32 x = lam_load_some(p.input + i, left);
    lam_vf32 y = lam_load_some(p.output + i, left);
    lam_vf32 gradient = lam_load_some(p.output_gradient + i, left);
    lam_store_some(p.input_gradient + i, gradient * slope(function, x, y), left);
  }
  lam_denormals_restore(denormals);
}

#include "field/sample.h"

#include "base/simd_math.h"

void LAM_KERNEL(lam_kl_shape)(float *x, const float *gain, int64_t count, float shift, float scale,
                              bool exponentiate) {
  for (int64_t i = 0; i < count; i += LAM_F32_LANES) {
    lam_vf32 standard = lam_load_some(gain + i, count - i) * lam_load_some(x + i, count - i);
    lam_vf32 value = shift + scale * standard;
    lam_store_some(x + i, exponentiate ? lam_exp(value) : value, count - i);
  }
}

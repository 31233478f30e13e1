/* The logistic function for the LSTM's kernels, in half the operations that lam_exp would take. */
#ifndef LAM_LOGISTIC_H
#define LAM_LOGISTIC_H

#include "base/simd.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { LAM_LOGISTIC_MOST = 6 };

/* x = *whole + the result, which is within 1/2. Only lam_scale_plus_one can read *whole. */
LAM_INLINE lam_vf32 lam_split(lam_vf32 x, lam_vf32 *whole) {
#if LAM_VECTOR_BYTES == 64
  lam_vf32 fraction = _mm512_reduce_ps(x, _MM_FROUND_TO_NEAREST_INT);
  *whole = x - fraction;
  return fraction;
#else
  const float rounder = 0x1.8p23F + 127; /* adding it leaves the exponent of 2^x in the low bits */
  lam_vf32 limit = lam_splat(64);
#if LAM_VECTOR_BYTES == 32
  x = _mm256_min_ps(limit, _mm256_max_ps(-limit, x));
#else
  x = lam_select(x > limit, limit, lam_select(x < -limit, -limit, x));
#endif
  *whole = x + rounder;
  return x - (*whole - rounder);
#endif
}

/* y 2^whole + 1 */
LAM_INLINE lam_vf32 lam_scale_plus_one(lam_vf32 y, lam_vf32 whole) {
#if LAM_VECTOR_BYTES == 64
  return _mm512_scalef_ps(y, whole) + 1.0F;
#else
  return y * (lam_vf32)((lam_vu32)whole << 23) + 1.0F;
#endif
}

/* x = 1 / (1 + 2^x) within 2e-7; NaN stays NaN. `count` is a constant. The vectors advance
 * abreast, since one alone is a chain that leaves the processor waiting. */
LAM_INLINE void lam_logistic(lam_vf32 x[], int count) {
  static const float series[] = {0.0013218672F, 0.0096716979F, 0.05550893F,
                                 0.24022238F,   0.69314686F,   1};
  lam_vf32 whole[LAM_LOGISTIC_MOST];
  lam_vf32 power[LAM_LOGISTIC_MOST];
  LAM_UNROLL
  for (int i = 0; i < count; i++) {
    x[i] = lam_split(x[i], &whole[i]);
    power[i] = lam_splat(series[0]);
  }
  LAM_UNROLL
  for (int term = 1; term < 6; term++) {
    LAM_UNROLL
    for (int i = 0; i < count; i++) power[i] = power[i] * x[i] + series[term];
  }
  LAM_UNROLL
  for (int i = 0; i < count; i++) x[i] = 1.0F / lam_scale_plus_one(power[i], whole[i]);
}

#endif

/* Elementary functions on f32 vectors, within a few units of the last place. */
#ifndef LAM_SIMD_MATH_H
#define LAM_SIMD_MATH_H

#include "base/simd.h"

LAM_INLINE lam_vf32 lam_sqrt(lam_vf32 x) {
  for (int i = 0; i < LAM_F32_LANES; i++) x[i] = __builtin_sqrtf(x[i]);
  return x;
}

/* e^x = 2^n e^r with |r| <= ln(2) / 2. Saturates outside [-87, 88]; NaN stays NaN. */
LAM_INLINE lam_vf32 lam_exp(lam_vf32 x) {
  const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
  x = lam_select(x < -87.0F, lam_splat(-87.0F), x);
  x = lam_select(x > 88.0F, lam_splat(88.0F), x);
  lam_vf32 shifted = x * 1.44269504F + rounder;
  lam_vf32 n = shifted - rounder;
  lam_vf32 r = x - n * 0.693359375F + n * 2.12194440e-4F; /* ln 2 in two parts */
  lam_vf32 series = r * (1.0F / 5040) + 1.0F / 720;
  series = ((series * r + 1.0F / 120) * r + 1.0F / 24) * r + 1.0F / 6;
  series = ((series * r + 0.5F) * r + 1.0F) * r + 1.0F;
  return series * (lam_vf32)(((lam_vu32)shifted + 127) << 23);
}

/* ln x = n ln 2 + 2 atanh((m - 1) / (m + 1)) with m near 1. For positive normal x only. */
LAM_INLINE lam_vf32 lam_log(lam_vf32 x) {
  const int32_t root_half = 0x3f3504f3;
  lam_vi32 offset = (lam_vi32)x - root_half;
  lam_vf32 n = __builtin_convertvector(offset >> 23, lam_vf32);
  lam_vf32 m = (lam_vf32)((offset & 0x7fffff) + root_half);
  lam_vf32 s = (m - 1.0F) / (m + 1.0F);
  lam_vf32 z = s * s;
  lam_vf32 series = (((z * (2.0F / 9) + 2.0F / 7) * z + 2.0F / 5) * z + 2.0F / 3) * z + 2.0F;
  return n * 0.693147181F + s * series;
}

#endif

/* Loads and stores of vectors of doubles, which need no alignment. For kernels only. */
#ifndef LAM_SIMD_F64_H
#define LAM_SIMD_F64_H

#include "base/simd.h"

LAM_INLINE lam_vf64 lam_load_f64(const double *from) {
  lam_vf64 v;
  memcpy(&v, from, sizeof v);
  return v;
}

LAM_INLINE void lam_store_f64(double *to, lam_vf64 v) { memcpy(to, &v, sizeof v); }

#endif

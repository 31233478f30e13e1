/* Vector types at the native width of the build that includes this. For kernels only. */
#ifndef LAM_SIMD_H
#define LAM_SIMD_H

#include <string.h>

#include "base/dispatch.h"

#if defined(__AVX512F__)
#define LAM_VECTOR_BYTES 64
#define LAM_VECTOR_REGISTERS 32
#elif defined(__AVX2__)
#define LAM_VECTOR_BYTES 32
#define LAM_VECTOR_REGISTERS 16
#elif defined(__aarch64__)
#define LAM_VECTOR_BYTES 16
#define LAM_VECTOR_REGISTERS 32
#else
#define LAM_VECTOR_BYTES 16
#define LAM_VECTOR_REGISTERS 16
#endif

#define LAM_INLINE static inline __attribute__((always_inline))

/* Before a loop over registers: its counter must be a constant in each round. */
#define LAM_UNROLL _Pragma("GCC unroll 32")

/* Runs `call` with `name` as the least constant among `most`, `most - step`, .. that covers
 * `wanted`, or as `most`. `step` is a power of two. */
#define LAM_WITH_CONSTANT(name, most, step, wanted, call)                                          \
  LAM_UNROLL                                                                                       \
  for (int(name) = (most); (name) > 0; (name) -= (step))                                           \
    if ((name) == lam_min(((wanted) + (step)-1) & -(step), most)) call

/* GCC would rather load a value again in each product that uses it, and then loads set the pace. */
#define LAM_LOAD_ONCE(from) (*(const volatile __typeof__(*(from)) *)(from))

typedef float lam_vf32 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef double lam_vf64 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef int32_t lam_vi32 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef uint32_t lam_vu32 __attribute__((vector_size(LAM_VECTOR_BYTES)));

enum { LAM_F32_LANES = LAM_VECTOR_BYTES / 4, LAM_F64_LANES = LAM_VECTOR_BYTES / 8 };

LAM_INLINE lam_vf32 lam_splat(float x) { return x - (lam_vf32){0}; }

/* Loads and stores need no alignment. */
LAM_INLINE lam_vf32 lam_load(const float *from) {
  lam_vf32 v;
  memcpy(&v, from, sizeof v);
  return v;
}

LAM_INLINE void lam_store(float *to, lam_vf32 v) { memcpy(to, &v, sizeof v); }

/* The first min(count, lanes) values, and zeros after them. */
LAM_INLINE lam_vf32 lam_load_some(const float *from, int64_t count) {
  if (count >= LAM_F32_LANES) return lam_load(from);
  lam_vf32 v = {0};
  for (int i = 0; i < count; i++) v[i] = from[i];
  return v;
}

LAM_INLINE void lam_store_some(float *to, lam_vf32 v, int64_t count) {
  if (count >= LAM_F32_LANES) lam_store(to, v);
  else
    for (int i = 0; i < count; i++) to[i] = v[i];
}

/* `mask` is the result of a vector comparison. */
LAM_INLINE lam_vf32 lam_select(lam_vi32 mask, lam_vf32 yes, lam_vf32 no) {
  return (lam_vf32)((mask & (lam_vi32)yes) | (~mask & (lam_vi32)no));
}

/* Bit i is set where lane i of a comparison's result is. */
LAM_INLINE unsigned lam_mask_bits(lam_vi32 mask) {
#if defined(__AVX512F__)
  return __builtin_ia32_cvtd2mask512(mask);
#elif defined(__AVX2__)
  return (unsigned)__builtin_ia32_movmskps256((lam_vf32)mask);
#else
  unsigned bits = 0;
  for (int i = 0; i < LAM_F32_LANES; i++) bits |= (unsigned)mask[i] & 1U << i;
  return bits;
#endif
}

/* Denormal operands cost a hundred cycles each. A kernel that may meet them flushes them to zero,
 * and hands the returned state to lam_denormals_restore before it returns. */
LAM_INLINE uint64_t lam_denormals_flush(void) {
  uint64_t state = 0;
#if defined(__x86_64__)
  state = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr((unsigned)state | 0x8040U);
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, fpcr" : "=r"(state));
  __asm__ volatile("msr fpcr, %0" : : "r"(state | 1U << 24));
#endif
  return state;
}

LAM_INLINE void lam_denormals_restore(uint64_t state) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr((unsigned)state);
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0" : : "r"(state));
#else
  (void)state;
#endif
}

#endif

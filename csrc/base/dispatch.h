/* Run-time choice among the builds of a kernel. The Makefile compiles each `*.kernel.c` once per
 * instruction set, and each build exports its functions under its own suffix:
 *
 *   header:          LAM_KERNEL_DECLARE(void, lam_scale, (float *x, int64_t n));
 *   scale.kernel.c:  void LAM_KERNEL(lam_scale)(float *x, int64_t n) { ... }
 *   caller:          LAM_DISPATCH(ctx, lam_scale)(x, n);
 */
#ifndef LAM_DISPATCH_H
#define LAM_DISPATCH_H

#include "base/context.h"

#ifndef LAM_ISA
#define LAM_ISA baseline
#endif

#define LAM_PASTE(name, suffix) name##_##suffix
#define LAM_SUFFIX(name, suffix) LAM_PASTE(name, suffix)

/* The name of this build's copy. */
#define LAM_KERNEL(name) LAM_SUFFIX(name, LAM_ISA)

#if defined(__x86_64__) && !defined(LAM_BASELINE_ONLY)
#define LAM_KERNEL_DECLARE(result, name, parameters)                                               \
  result name##_baseline parameters, name##_avx2 parameters, name##_avx512 parameters
#define LAM_DISPATCH(ctx, name)                                                                    \
  ((ctx)->isa == LAM_AVX512 ? name##_avx512                                                        \
   : (ctx)->isa == LAM_AVX2 ? name##_avx2                                                          \
                            : name##_baseline)
#else
#define LAM_KERNEL_DECLARE(result, name, parameters) result name##_baseline parameters
#define LAM_DISPATCH(ctx, name) ((void)(ctx), name##_baseline)
#endif

#endif

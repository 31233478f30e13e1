#include "base/context.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/allowance.h"
#include "base/parallel.h"

/* The affinity mask, not the machine's core count: a cluster job is granted only some cores. */
static int usable_cores(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return (int)lam_min(CPU_COUNT(&cores), LAM_MAX_THREADS);
}

lam_isa lam_best_isa(void) {
#if defined(__x86_64__) && !defined(LAM_BASELINE_ONLY)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return LAM_BASELINE;
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? LAM_AVX512 : LAM_AVX2;
#else
  return LAM_BASELINE;
#endif
}

void lam_context_init(lam_context *ctx) {
  *ctx = (lam_context){
      .memory_limit = lam_memory_allowance(),
      .isa = lam_best_isa(),
      .threads = usable_cores(),
  };
}

void lam_context_release(lam_context *ctx) {
  lam_pool_free(ctx->pool);
  ctx->pool = NULL;
  ctx->threads = 1; /* a late finaliser must not start threads that nobody will join */
}

void lam_explain(lam_context *ctx, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(ctx->message, sizeof ctx->message, format, arguments);
  va_end(arguments);
}

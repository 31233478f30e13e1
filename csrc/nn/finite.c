#include "nn/finite.h"

#include <float.h>
#include <math.h>

int64_t lam_find_nonfinite(const float *values, int64_t count) {
  int found = 0; /* a loop with no early exit takes whole vectors */
  for (int64_t i = 0; i < count; i++) found |= !(fabsf(values[i]) <= FLT_MAX);
  if (!found) return -1;
  int64_t first = 0;
  while (isfinite(values[first])) first++;
  return first;
}

lam_status lam_check_finite(lam_context *ctx, const char *what, const float *values, int64_t rows,
                            int64_t width) {
  int64_t at = lam_find_nonfinite(values, rows * width);
  if (at < 0) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL, "%s is not finite in row %" PRId64, what, at / width + 1);
}

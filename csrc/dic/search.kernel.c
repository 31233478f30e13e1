#include "dic/search.h"

#include "base/simd_math.h"

lam_candidate LAM_KERNEL(lam_search_run)(const lam_probes *probes, const float *first,
                                         int32_t count) {
  enum { TOGETHER = 2 };
  float scores[LAM_SEARCH_RUN];
  for (int32_t at = 0; at < count; at += TOGETHER * LAM_F32_LANES) {
    lam_vf32 level[TOGETHER];
    lam_vf32 sum[TOGETHER] = {0};
    lam_vf32 squares[TOGETHER] = {0};
    lam_vf32 product[TOGETHER] = {0};
    for (int k = 0; k < TOGETHER; k++)
      level[k] = lam_load(first + at + k * LAM_F32_LANES + probes->offset[0]);
    for (int32_t p = 0; p < probes->count; p++) {
      LAM_UNROLL
      for (int k = 0; k < TOGETHER; k++) {
        lam_vf32 g = lam_load(first + at + k * LAM_F32_LANES + probes->offset[p]) - level[k];
        sum[k] += g;
        squares[k] += g * g;
        product[k] += g * probes->value[p];
      }
    }
    for (int k = 0; k < TOGETHER; k++) {
      lam_vf32 spread = squares[k] - sum[k] * sum[k] / (float)probes->count;
      lam_vf32 score =
          lam_select(spread > probes->least_spread, product[k] / lam_sqrt(spread), lam_splat(0));
      lam_store(scores + at + k * LAM_F32_LANES, score);
    }
  }
  lam_candidate best = {0};
  for (int32_t i = 0; i < count; i++)
    if (scores[i] > best.score) best = (lam_candidate){.u = i, .score = scores[i]};
  return best;
}

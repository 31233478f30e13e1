#include "heat/stencil.h"

#include "base/simd.h"

/* `loses` is a constant wherever this is inlined. */
LAM_INLINE void advance_run(const lam_stage *stage, lam_run run, int64_t at, bool loses) {
  const lam_stencil *stencil = stage->stencil;
  const int64_t reach[] = {-1, 1, -stencil->plane, stencil->plane, -stencil->pitch, stencil->pitch};
  const float *block = stencil->weights + (int64_t)run.weights * LAM_WEIGHTS * LAM_F32_LANES;
  const float *light = run.light < 0 ? NULL : stencil->light + (int64_t)run.light * LAM_F32_LANES;
  const float *now = stage->now + at;
  const float *before = stage->before + at;
  float *out = stage->out + at;
  const float ambient = stencil->ambient;
  const float keep = stage->keep;
  const float gain = stage->gain;
  const float level = stage->level;
  lam_vf32 weight[LAM_WEIGHTS];
  LAM_UNROLL
  for (int w = 0; w < LAM_WEIGHTS; w++) weight[w] = lam_load(block + w * LAM_F32_LANES);

  for (int64_t i = 0; i < (int64_t)run.vectors * LAM_F32_LANES; i += LAM_F32_LANES) {
    lam_vf32 t = lam_load(now + i);
    lam_vf32 rate = weight[0] * (lam_load(now + i + reach[0]) - t);
    LAM_UNROLL
    for (int w = 1; w < LAM_CONVECT; w++) rate += weight[w] * (lam_load(now + i + reach[w]) - t);
    if (loses)
      rate -= weight[LAM_CONVECT] * t + weight[LAM_RADIATE] * LAM_FOURTH_POWER_RISE(ambient, t);
    if (light) rate += level * lam_load(light + i);
    lam_vf32 old = lam_load(before + i);
    lam_store(out + i, old + (keep * (t - old) + gain * rate));
  }
}

static void advance_rows(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const lam_stage stage = *(lam_stage *)job;
  const lam_stencil *stencil = stage.stencil;
  uint64_t denormals = lam_denormals_flush();
  int64_t at = begin * stencil->plane;
  for (int64_t r = stencil->first_run[begin]; r < stencil->first_run[end]; r++) {
    lam_run run = stencil->runs[r];
    if (stage.level == 0) run.light = -1;
    if (run.loses) advance_run(&stage, run, at, true);
    else advance_run(&stage, run, at, false);
    at += (int64_t)run.vectors * LAM_F32_LANES;
  }
  lam_denormals_restore(denormals);
}

lam_stencil_kernel LAM_KERNEL(lam_stencil_kernel_for)(void) {
  return (lam_stencil_kernel){LAM_F32_LANES, advance_rows};
}

#include "heat/stencil.h"

#include "base/simd.h"

/* `first` and `on_surface` are constants wherever these are inlined. */

LAM_INLINE void advance_run(const lam_stencil *stencil, const lam_stage *stage, lam_run run,
                            int64_t at, bool first, bool on_surface) {
  const int64_t reach[] = {-1, 1, -stencil->plane, stencil->plane, -stencil->pitch, stencil->pitch};
  const float *block = stencil->weights + (int64_t)run.weights * LAM_WEIGHTS * LAM_F32_LANES;
  const float *field = first ? stage->start : stage->now;
  lam_vf32 weight[LAM_WEIGHTS];
  LAM_UNROLL
  for (int w = 0; w < LAM_WEIGHTS; w++) weight[w] = lam_load(block + w * LAM_F32_LANES);

  for (int64_t v = 0, i = at; v < run.vectors; v++, i += LAM_F32_LANES) {
    lam_vf32 t = lam_load(field + i);
    lam_vf32 along[3]; /* three short sums overlap better than one long one */
    LAM_UNROLL
    for (int w = 0; w < LAM_CONVECT; w += 2)
      along[w / 2] = weight[w] * (lam_load(field + i + reach[w]) - t) +
                     weight[w + 1] * (lam_load(field + i + reach[w + 1]) - t);
    if (!first) along[0] += lam_load(stage->drive + i);
    lam_vf32 rate = along[0] + (along[1] + along[2]);
    if (on_surface) rate -= weight[LAM_CONVECT] * t;
    if (first && run.light >= 0)
      rate += stage->level * lam_load(stencil->light + (run.light + v) * LAM_F32_LANES);
    if (first) lam_store(stage->drive + i, rate);
    if (on_surface) {
      lam_vf32 rise = first ? t : t + lam_load(stage->start + i);
      rate -= weight[LAM_RADIATE] * LAM_FOURTH_POWER_RISE(stencil->ambient, rise);
    }
    lam_vf32 change = stage->gain * rate;
    if (!first) change += stage->of_now * t + stage->of_before * lam_load(stage->before + i);
    lam_store(stage->out + i, change);
  }
}

LAM_INLINE void advance_line(const lam_stencil *stencil, const lam_stage *stage, int64_t line,
                             bool first) {
  int64_t at = line * stencil->pitch;
  for (int64_t r = stencil->first_run[line], end = stencil->first_run[line + 1]; r < end; r++) {
    lam_run run = stencil->runs[r];
    if (run.loses) advance_run(stencil, stage, run, at, first, true);
    else advance_run(stencil, stage, run, at, first, false);
    at += (int64_t)run.vectors * LAM_F32_LANES;
  }
}

/* The bits of a float's magnitude rise with it, and those of NaN are the highest. */
LAM_INLINE lam_vi32 blend_line(const lam_stage *stage, int64_t begin, int64_t end,
                               lam_vi32 largest) {
  for (int64_t i = begin; i < end; i += LAM_F32_LANES) {
    lam_vf32 blended = lam_load(stage->start + i) + stage->of_now * lam_load(stage->now + i);
    lam_store(stage->out + i, blended);
    lam_vi32 size = (lam_vi32)blended & INT32_MAX;
    largest = (lam_vi32)lam_select(size > largest, (lam_vf32)size, (lam_vf32)largest);
  }
  return largest;
}

/* The stages take turns line by line, so each finds in the nearest cache what the last one wrote.
 */
static float advance(const lam_stencil *shared, const lam_stage *stages, int count, int64_t row) {
  const lam_stencil stencil = *shared; /* a copy, which no store to a field can alias */
  const int64_t nodes = stencil.plane / stencil.pitch;
  uint64_t denormals = lam_denormals_flush();
  lam_vi32 largest = {0};
  for (int64_t node = 0; node < nodes; node++)
    for (int depth = 0; depth < count; depth++) {
      const lam_stage stage = stages[depth];
      int64_t line = (row - depth) * nodes + node;
      if (stage.kind == LAM_NEXT_STAGE) advance_line(&stencil, &stage, line, false);
      else if (stage.kind == LAM_FIRST_STAGE) advance_line(&stencil, &stage, line, true);
      else largest = blend_line(&stage, line * stencil.pitch, (line + 1) * stencil.pitch, largest);
    }
  lam_denormals_restore(denormals);
  for (int lane = 1; lane < LAM_F32_LANES; lane++)
    largest[0] = (int32_t)lam_max(largest[0], largest[lane]);
  return ((lam_vf32)largest)[0];
}

lam_stencil_kernel LAM_KERNEL(lam_stencil_kernel_for)(void) {
  return (lam_stencil_kernel){LAM_F32_LANES, advance};
}

#include "heat/stencil.h"

#include "base/simd.h"

/* The flags of these functions are constants wherever they are inlined. */

LAM_INLINE void load_weights(const lam_stencil *stencil, lam_run run, lam_vf32 *weight) {
  const float *block = stencil->weights + (int64_t)run.weights * LAM_WEIGHTS * LAM_F32_LANES;
  LAM_UNROLL
  for (int w = 0; w < LAM_WEIGHTS; w++) weight[w] = lam_load(block + w * LAM_F32_LANES);
}

LAM_INLINE lam_vf32 neighbour(const lam_stencil *stencil, const float *node, int side) {
  const int64_t reach[] = {-1, 1, -stencil->plane, stencil->plane, -stencil->pitch, stencil->pitch};
  return lam_load(node + reach[side]);
}

/* The temperature is large beside its differences, so they are taken first. */
LAM_INLINE void start_run(const lam_stencil *stencil, const lam_stage *stage, lam_run run,
                          int64_t at) {
  lam_vf32 weight[LAM_WEIGHTS];
  load_weights(stencil, run, weight);
  for (int64_t v = 0, i = at; v < run.vectors; v++, i += LAM_F32_LANES) {
    lam_vf32 t = lam_load(stage->start + i);
    lam_vf32 linear = -weight[LAM_CONVECT] * t;
    LAM_UNROLL
    for (int w = 0; w < LAM_CONVECT; w++)
      linear += weight[w] * (neighbour(stencil, stage->start + i, w) - t);
    if (run.light >= 0)
      linear += stage->level * lam_load(stencil->light + (run.light + v) * LAM_F32_LANES);
    lam_vf32 rate = linear - weight[LAM_RADIATE] * LAM_FOURTH_POWER_RISE(stencil->ambient, t);
    lam_store(stage->drive + i, linear - stage->held * rate);
    lam_store(stage->out + i, stage->gain * (1 - stage->held) * rate);
    lam_store(stage->sum + i, lam_splat(0));
  }
}

/* A change needs no such care: the plain sum rounds it no more than storing it does. */
LAM_INLINE void advance_run(const lam_stencil *stencil, const lam_stage *stage, lam_run run,
                            int64_t at, bool summing, bool radiating) {
  lam_vf32 weight[LAM_WEIGHTS];
  load_weights(stencil, run, weight);
  for (int64_t v = 0, i = at; v < run.vectors; v++, i += LAM_F32_LANES) {
    lam_vf32 t = lam_load(stage->now + i);
    lam_vf32 before = lam_load(stage->before + i);
    lam_vf32 half[] = {lam_load(stage->drive + i), weight[LAM_OWN] * t}; /* two sums overlap */
    LAM_UNROLL
    for (int w = 0; w < LAM_CONVECT; w++)
      half[w % 2] += weight[w] * neighbour(stencil, stage->now + i, w);
    lam_vf32 rate = half[0] + half[1];
    if (radiating) {
      /* Few nodes read the start, too few for the processor to foresee; the next row's are alike.
       */
      __builtin_prefetch(stage->start + i + stencil->plane, 0, 2);
      lam_vf32 rise = t + lam_load(stage->start + i);
      rate -= weight[LAM_RADIATE] * LAM_FOURTH_POWER_RISE(stencil->ambient, rise);
    }
    if (summing)
      lam_store(stage->sum + i, LAM_ADD_SHARE(lam_load(stage->sum + i), stage->summed, t, before));
    lam_vf32 kept = stage->kept.of_now * t + stage->kept.of_before * before;
    lam_store(stage->out + i, kept + stage->gain * rate);
  }
}

LAM_INLINE void advance_row(const lam_stencil *stencil, const lam_stage *stage, int64_t row,
                            bool first, bool summing) {
  int64_t at = row * stencil->plane;
  for (int64_t r = stencil->first_run[row], end = stencil->first_run[row + 1]; r < end; r++) {
    lam_run run = stencil->runs[r];
    if (first) start_run(stencil, stage, run, at);
    else if (run.radiates) advance_run(stencil, stage, run, at, summing, true);
    else advance_run(stencil, stage, run, at, summing, false);
    at += (int64_t)run.vectors * LAM_F32_LANES;
  }
}

/* The bits of a float's magnitude rise with it, and those of NaN are the highest. */
LAM_INLINE float finish_row(const lam_stencil *stencil, const lam_stage *stage, int64_t row) {
  lam_vi32 largest = {0};
  for (int64_t i = row * stencil->plane; i < (row + 1) * stencil->plane; i += LAM_F32_LANES) {
    lam_vf32 change = LAM_ADD_SHARE(lam_load(stage->sum + i), stage->summed,
                                    lam_load(stage->now + i), lam_load(stage->before + i));
    lam_vf32 rise = lam_load(stage->start + i) + change;
    lam_store(stage->sum + i, rise);
    lam_vi32 size = (lam_vi32)rise & INT32_MAX;
    largest = (lam_vi32)lam_select(size > largest, (lam_vf32)size, (lam_vf32)largest);
  }
  for (int lane = 1; lane < LAM_F32_LANES; lane++)
    largest[0] = (int32_t)lam_max(largest[0], largest[lane]);
  return ((lam_vf32)largest)[0];
}

static float advance(const lam_stencil *shared, const lam_stage *listed, int64_t row) {
  const lam_stencil stencil = *shared; /* copies, which no store to a field can alias */
  const lam_stage stage = *listed;
  uint64_t denormals = lam_denormals_flush();
  float largest = 0;
  if (stage.kind == LAM_FIRST_STAGE) advance_row(&stencil, &stage, row, true, false);
  else if (stage.kind == LAM_NEXT_STAGE) advance_row(&stencil, &stage, row, false, false);
  else if (stage.kind == LAM_SUMMING_STAGE) advance_row(&stencil, &stage, row, false, true);
  else largest = finish_row(&stencil, &stage, row);
  lam_denormals_restore(denormals);
  return largest;
}

lam_stencil_kernel LAM_KERNEL(lam_stencil_kernel_for)(void) {
  return (lam_stencil_kernel){LAM_F32_LANES, advance};
}

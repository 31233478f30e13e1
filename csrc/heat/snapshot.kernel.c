#include "heat/snapshot.h"

#include "base/simd.h"

void LAM_KERNEL(lam_snapshot_add)(float *sum, lam_share share, const float *now,
                                  const float *before, int64_t count) {
  for (int64_t i = 0; i < count; i += LAM_F32_LANES)
    lam_store(sum + i,
              LAM_ADD_SHARE(lam_load(sum + i), share, lam_load(now + i), lam_load(before + i)));
}

void LAM_KERNEL(lam_snapshot_film)(float *restrict out, const lam_snapshot_mix *mix,
                                   const float *lines, int64_t pitch, int64_t count) {
  for (int64_t c = 0; c < count; c += LAM_F32_LANES) {
    lam_vf32 rise = mix->noise > 0 ? mix->noise * lam_load_some(out + c, count - c) : lam_splat(0);
    LAM_UNROLL
    for (int i = 0; i < LAM_SNAPSHOTS; i++)
      rise += mix->weight[i] * lam_load(lines + i * pitch + c);
    lam_store_some(out + c, mix->ambient + rise, count - c);
  }
}

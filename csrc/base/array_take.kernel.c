#include "base/array_take.h"

#include "base/simd_items.h"

/* Bit i is set where mask[i] is not 0, for as many items as a vector has lanes of 32 bits. */
LAM_INLINE unsigned marked(const uint8_t mask[]) {
#if defined(__AVX512F__)
  return lam_mask_bits((lam_vi32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)mask)) > 0);
#elif defined(__AVX2__)
  return lam_mask_bits((lam_vi32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)mask)) > 0);
#else
  unsigned bits = 0;
  for (int i = 0; i < LAM_F32_LANES; i++) bits |= (unsigned)(mask[i] != 0) << i;
  return bits;
#endif
}

/* Writing every candidate and keeping the good ones avoids a branch that cannot be predicted. */
void LAM_KERNEL(lam_mask_find)(const uint8_t mask[], int64_t size, int64_t count,
                               int32_t positions[]) {
  enum { LANES = LAM_F32_LANES };
  int64_t i = 0;
  int64_t found = 0;
  for (; i + LANES <= size; i += LANES) {
    unsigned chosen = marked(mask + i);
    lam_items packed = lam_items_pack(lam_lane_numbers() + (int32_t)(i + 1), chosen);
    int taken = __builtin_popcount(chosen);
    if (found + LANES <= count) lam_items_store(positions, LAM_I32, found, packed);
    else
      for (int lane = 0; lane < taken; lane++) positions[found + lane] = packed[lane];
    found += taken;
  }
  for (; i < size && found < count; i++) {
    positions[found] = (int32_t)(i + 1);
    found += mask[i] != 0;
  }
}

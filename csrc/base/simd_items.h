/* Vectors of an array's items. They travel as plain bits, and each function takes their type, which
 * must be a constant. So one kernel source serves every type. For kernels only. */
#ifndef LAM_SIMD_ITEMS_H
#define LAM_SIMD_ITEMS_H

#include "base/array.h"
#include "base/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef lam_vi32 lam_items;
typedef long long lam_vi64 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef uint64_t lam_vu64 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef uint16_t lam_vu16 __attribute__((vector_size(LAM_VECTOR_BYTES)));
typedef uint8_t lam_vu8 __attribute__((vector_size(LAM_VECTOR_BYTES)));

/* The name of an x86 intrinsic at this width. */
#if LAM_VECTOR_BYTES == 64
#define LAM_X86(name) _mm512_##name
#elif LAM_VECTOR_BYTES == 32
#define LAM_X86(name) _mm256_##name
#elif defined(__x86_64__)
#define LAM_X86(name) _mm_##name
#endif

LAM_INLINE int lam_lanes_of(lam_dtype dtype) {
  return LAM_VECTOR_BYTES / (int)lam_dtype_size(dtype);
}

LAM_INLINE lam_items lam_items_load(const void *data, lam_dtype dtype, int64_t offset) {
  lam_items v;
  memcpy(&v, (const char *)data + offset * (int64_t)lam_dtype_size(dtype), sizeof v);
  return v;
}

LAM_INLINE void lam_items_store(void *data, lam_dtype dtype, int64_t offset, lam_items v) {
  memcpy((char *)data + offset * (int64_t)lam_dtype_size(dtype), &v, sizeof v);
}

/* Converts as lam_item_store does. */
LAM_INLINE lam_items lam_items_splat(double value, lam_dtype dtype) {
  switch (dtype) {
  case LAM_F32: return (lam_items)lam_splat((float)value);
  case LAM_F64: return (lam_items)(value - (lam_vf64){0});
  case LAM_I32: return (lam_items){0} + lam_saturate(value, INT32_MIN, INT32_MAX);
  case LAM_U16: return (lam_items)((lam_vu16){0} + (uint16_t)lam_saturate(value, 0, UINT16_MAX));
  default: return (lam_items)((lam_vu8){0} + (uint8_t)lam_saturate(value, 0, UINT8_MAX));
  }
}

LAM_INLINE double lam_items_first(lam_items v, lam_dtype dtype) {
  switch (dtype) {
  case LAM_F32: return ((lam_vf32)v)[0];
  case LAM_F64: return ((lam_vf64)v)[0];
  case LAM_I32: return v[0];
  case LAM_U16: return ((lam_vu16)v)[0];
  default: return ((lam_vu8)v)[0];
  }
}

/* Sets all the bits of each item for which `a relation b` holds. */
#define LAM_ITEMS_TEST(a, relation, b, dtype)                                                      \
  ((dtype) == LAM_F32   ? (lam_items)((lam_vf32)(a)relation(lam_vf32)(b))                          \
   : (dtype) == LAM_F64 ? (lam_items)((lam_vf64)(a)relation(lam_vf64)(b))                          \
   : (dtype) == LAM_I32 ? (lam_items)((lam_vi32)(a)relation(lam_vi32)(b))                          \
   : (dtype) == LAM_U16 ? (lam_items)((lam_vu16)(a)relation(lam_vu16)(b))                          \
                        : (lam_items)((lam_vu8)(a)relation(lam_vu8)(b)))

LAM_INLINE lam_items lam_items_nan(lam_items v, lam_dtype dtype) {
  lam_items same = v;
  return LAM_ITEMS_TEST(v, !=, same, dtype);
}

LAM_INLINE lam_items lam_items_select(lam_items mask, lam_items yes, lam_items no) {
  return (mask & yes) | (~mask & no);
}

/* The greater or the lesser of each pair: `b` where they are equal, or one is NaN. */
LAM_INLINE lam_items lam_items_extreme(bool greater, lam_items a, lam_items b, lam_dtype dtype) {
#ifdef LAM_X86
#define LAM_EXTREME(kind, type)                                                                    \
  (lam_items)(greater ? LAM_X86(max_##kind)((type)a, (type)b)                                      \
                      : LAM_X86(min_##kind)((type)a, (type)b))
  if (dtype == LAM_F32) return LAM_EXTREME(ps, lam_vf32);
  if (dtype == LAM_F64) return LAM_EXTREME(pd, lam_vf64);
#ifdef __AVX2__
  if (dtype == LAM_I32) return LAM_EXTREME(epi32, lam_vi64);
  return dtype == LAM_U16 ? LAM_EXTREME(epu16, lam_vi64) : LAM_EXTREME(epu8, lam_vi64);
#endif
#endif
  return lam_items_select(greater ? LAM_ITEMS_TEST(a, >, b, dtype) : LAM_ITEMS_TEST(a, <, b, dtype),
                          a, b);
}

/* 0, 1, 2, ... in the lanes of 32 bits. */
LAM_INLINE lam_vi32 lam_lane_numbers(void) {
#if LAM_VECTOR_BYTES == 64
  return (lam_vi32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#elif LAM_VECTOR_BYTES == 32
  return (lam_vi32){0, 1, 2, 3, 4, 5, 6, 7};
#else
  return (lam_vi32){0, 1, 2, 3};
#endif
}

/* Lane i of 32 bits takes lane from[i] of `a` followed by `b`. A constant `from` costs least. */
LAM_INLINE lam_items lam_shuffle(lam_items a, lam_items b, lam_vi32 from) {
#ifdef __clang__
  for (int i = 0; i < LAM_F32_LANES; i++)
    from[i] = (from[i] & LAM_F32_LANES ? b : a)[from[i] % LAM_F32_LANES];
  return from;
#else
  /* GCC finds cheaper instructions for floats than for integers. */
  return (lam_items)__builtin_shuffle((lam_vf32)a, (lam_vf32)b, from);
#endif
}

/* For each choice among eight lanes, the lane that each place takes, in four bits. */
extern const uint32_t lam_pack_orders[256];

/* Moves the lanes of 32 bits whose bit is set in `chosen` ahead of the others. Each group keeps its
 * order, so items of 64 bits stay whole. */
LAM_INLINE lam_items lam_items_pack(lam_items v, unsigned chosen) {
#if LAM_VECTOR_BYTES == 64 && defined(__AVX512F__)
  __m512i rest = _mm512_maskz_compress_epi32((__mmask16)~chosen, (__m512i)v);
  return (lam_items)_mm512_mask_expand_epi32(
      _mm512_maskz_compress_epi32((__mmask16)chosen, (__m512i)v),
      (__mmask16)(0xffffU << __builtin_popcount(chosen)), rest);
#elif LAM_VECTOR_BYTES == 32
  return (lam_items)_mm256_permutevar8x32_epi32(
      (__m256i)v,
      (__m256i)(((lam_vu32){0} + lam_pack_orders[chosen]) >> (lam_vu32)(4 * lam_lane_numbers())));
#else
  lam_items packed = v;
  for (int i = 0, ahead = 0, behind = __builtin_popcount(chosen); i < LAM_F32_LANES; i++) {
    int is_chosen = (int)(chosen >> i & 1);
    packed[is_chosen ? ahead : behind] = v[i];
    ahead += is_chosen;
    behind += 1 - is_chosen;
  }
  return packed;
#endif
}

/* Transposes a square of items of 4 or 8 bytes. Each round trades one bit of the row's index for
 * one bit of the column's. */
LAM_INLINE void lam_items_transpose(lam_items square[], lam_dtype dtype) {
  int rows = lam_lanes_of(dtype);
  int words = LAM_F32_LANES / rows;
  lam_vi32 lane = lam_lane_numbers();
  LAM_UNROLL
  for (int round = 1; round <= __builtin_ctz((unsigned)rows); round++) {
    int bit = rows >> round;
    /* Interleaving whole quads of lanes, or the items within each quad, is one instruction. */
    int unit = bit * words >= 4 ? 4 : words;
    int group = unit == 4 ? LAM_F32_LANES : 4;
    lam_vi32 from = lane / group * group + lane % group / (2 * unit) * unit + lane % unit +
                    lane / unit % 2 * LAM_F32_LANES;
    LAM_UNROLL
    for (int i = 0; i < rows; i++) {
      if (i & bit) continue;
      lam_items a = square[i];
      square[i] = lam_shuffle(a, square[i + bit], from);
      square[i + bit] = lam_shuffle(a, square[i + bit], from + group / 2);
    }
  }
}

#endif

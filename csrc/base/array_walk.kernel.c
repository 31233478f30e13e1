/* One conversion loop. The switches hand it constant types, so each pair gets its own code. */
#include "base/array_walk.h"

#include "base/simd_items.h"

/* A vector holds twice as many floats as doubles, and they serve wherever they are exact. */
LAM_INLINE void convert_item(const void *from, lam_dtype source, int64_t i, void *to,
                             lam_dtype target, int64_t k) {
  if (source == LAM_F64 || target == LAM_F64 || target == LAM_I32)
    return lam_item_store(to, target, k, lam_item_load(from, source, i));
  float value = source == LAM_F32   ? ((const float *)from)[i]
                : source == LAM_I32 ? (float)((const int32_t *)from)[i]
                : source == LAM_U16 ? (float)((const uint16_t *)from)[i]
                                    : (float)((const uint8_t *)from)[i];
  float top = target == LAM_U16 ? UINT16_MAX : UINT8_MAX;
  float low = value > 0 ? value : 0;
  union {
    float sum;
    uint32_t bits;
  } whole = {(low < top ? low : top) + 0x1p23F}; /* leaves the nearest integer in the low bits */
  if (target == LAM_F32) ((float *)to)[k] = value;
  else if (target == LAM_U16) ((uint16_t *)to)[k] = (uint16_t)whole.bits;
  else ((uint8_t *)to)[k] = (uint8_t)whole.bits;
}

LAM_INLINE void copy_items(const void *restrict from, lam_dtype source, int64_t from_stride,
                           void *restrict to, lam_dtype target, int64_t to_stride, int64_t count) {
  size_t size = lam_dtype_size(source);
  for (int64_t i = 0; i < count; i++) {
    if (source == target)
      memcpy((char *)to + i * to_stride * (int64_t)size,
             (const char *)from + i * from_stride * (int64_t)size, size);
    else convert_item(from, source, i * from_stride, to, target, i * to_stride);
  }
}

/* The commonest strides are constants too, and then vectorise. */
LAM_INLINE void copy_pair(lam_run from, lam_dtype source, lam_run to, lam_dtype target,
                          int64_t count) {
  if (to.stride == 1 && from.stride == 1)
    copy_items(from.data, source, 1, to.data, target, 1, count);
  else if (to.stride == 1 && from.stride == 0 && source == target)
    copy_items(from.data, source, 0, to.data, target, 1, count);
  else if (to.stride == 1 && from.stride == -1 && source == target)
    copy_items(from.data, source, -1, to.data, target, 1, count);
  else if (to.stride == 1 && from.stride == 2 && source == target)
    copy_items(from.data, source, 2, to.data, target, 1, count);
  else if (to.stride == 1 && source == target)
    copy_items(from.data, source, from.stride, to.data, target, 1, count);
  else copy_items(from.data, source, from.stride, to.data, target, to.stride, count);
}

void LAM_KERNEL(lam_run_copy)(const lam_run *from, const lam_run *to, int64_t count) {
  LAM_FOR_DTYPE(from->dtype, source,
                LAM_FOR_DTYPE(to->dtype, target, copy_pair(*from, source, *to, target, count)));
}

/* The last square of each side steps back to end with it. */
LAM_INLINE bool transpose(lam_run from, lam_dtype dtype, void *to, int64_t step, int64_t width,
                          int64_t height) {
  int side = lam_lanes_of(dtype);
  if (width < side || height < side) return false;
  for (int64_t down = 0; down < height; down += side)
    for (int64_t across = 0; across < width; across += side) {
      int64_t row = lam_min(down, height - side);
      int64_t column = lam_min(across, width - side);
      lam_items square[LAM_F32_LANES];
      LAM_UNROLL
      for (int i = 0; i < side; i++)
        square[i] = lam_items_load(from.data, dtype, (column + i) * from.stride + row);
      lam_items_transpose(square, dtype);
      LAM_UNROLL
      for (int i = 0; i < side; i++)
        lam_items_store(to, dtype, (row + i) * step + column, square[i]);
    }
  return true;
}

bool LAM_KERNEL(lam_run_transpose)(const lam_run *from, void *to, int64_t step, int64_t width,
                                   int64_t height) {
  if (from->dtype == LAM_F64) return transpose(*from, LAM_F64, to, step, width, height);
  return lam_dtype_size(from->dtype) == 4 && transpose(*from, LAM_F32, to, step, width, height);
}

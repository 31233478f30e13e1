/* One conversion loop. The switches hand it constant types, so each pair gets its own code. */
#include "base/array_walk.h"

#include "base/simd.h"

LAM_INLINE void copy_items(const void *restrict from, lam_dtype source, int64_t from_stride,
                           void *restrict to, lam_dtype target, int64_t to_stride, int64_t count) {
  size_t size = lam_dtype_size(source);
  for (int64_t i = 0; i < count; i++) {
    if (source == target)
      memcpy((char *)to + i * to_stride * (int64_t)size,
             (const char *)from + i * from_stride * (int64_t)size, size);
    else lam_item_store(to, target, i * to_stride, lam_item_load(from, source, i * from_stride));
  }
}

LAM_INLINE void copy_pair(lam_run from, lam_dtype source, lam_run to, lam_dtype target,
                          int64_t count) {
  if (to.stride == 1 && from.stride == 1)
    copy_items(from.data, source, 1, to.data, target, 1, count);
  else if (to.stride == 1 && from.stride == 0 && source == target)
    copy_items(from.data, source, 0, to.data, target, 1, count);
  else if (to.stride == 1 && source == target)
    copy_items(from.data, source, from.stride, to.data, target, 1, count);
  else copy_items(from.data, source, from.stride, to.data, target, to.stride, count);
}

LAM_INLINE void copy_from(lam_run from, lam_dtype source, lam_run to, int64_t count) {
  switch (to.dtype) {
  case LAM_F32: copy_pair(from, source, to, LAM_F32, count); break;
  case LAM_F64: copy_pair(from, source, to, LAM_F64, count); break;
  case LAM_I32: copy_pair(from, source, to, LAM_I32, count); break;
  case LAM_U16: copy_pair(from, source, to, LAM_U16, count); break;
  case LAM_U8: copy_pair(from, source, to, LAM_U8, count); break;
  }
}

void LAM_KERNEL(lam_run_copy)(const lam_run *from, const lam_run *to, int64_t count) {
  switch (from->dtype) {
  case LAM_F32: copy_from(*from, LAM_F32, *to, count); break;
  case LAM_F64: copy_from(*from, LAM_F64, *to, count); break;
  case LAM_I32: copy_from(*from, LAM_I32, *to, count); break;
  case LAM_U16: copy_from(*from, LAM_U16, *to, count); break;
  case LAM_U8: copy_from(*from, LAM_U8, *to, count); break;
  }
}

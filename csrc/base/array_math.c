#include "base/array_math.h"

#include "base/array_view.h"

lam_dtype lam_dtype_common(lam_dtype a, lam_dtype b) {
  lam_dtype first = a < b ? a : b;
  lam_dtype second = a < b ? b : a;
  return first == LAM_F32 && (second == LAM_F64 || second == LAM_I32) ? LAM_F64 : first;
}

lam_dtype lam_op_dtype(lam_op op, lam_dtype common) {
  if (lam_op_is_test(op)) return LAM_U8;
  return op >= LAM_OP_MINIMUM || common == LAM_F32 ? common : LAM_F64;
}

void lam_array_map(lam_context *ctx, lam_op op, int count, const lam_array inputs[],
                   const lam_array *out) {
  lam_array arrays[LAM_WALK_ARRAYS];
  arrays[0] = *out;
  lam_map map = {.op = op, .inputs = count, .work = out->dtype};
  if (!lam_op_is_test(op) && out->dtype != LAM_F64) map.work = LAM_F32;
  for (int i = 0; i < count; i++) {
    arrays[i + 1] = lam_array_broadcast(&inputs[i], out);
    map.work = lam_dtype_common(map.work, inputs[i].dtype);
  }
  lam_array_walk(ctx, count + 1, arrays, LAM_WALK_GRAIN, LAM_DISPATCH(ctx, lam_map_run), &map);
}

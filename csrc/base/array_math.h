/* Item-by-item arithmetic. */
#ifndef LAM_ARRAY_MATH_H
#define LAM_ARRAY_MATH_H

#include "base/array_walk.h"

typedef enum {
  LAM_OP_NEGATE,
  LAM_OP_ABS,
  LAM_OP_SQRT,
  LAM_OP_EXP,
  LAM_OP_LOG,
  LAM_OP_SIN,
  LAM_OP_COS,
  LAM_OP_TANH,
  LAM_OP_FLOOR,
  LAM_OP_CEIL,
  LAM_OP_ROUND, /* halves go to the even neighbour */
  LAM_OP_ADD,
  LAM_OP_SUBTRACT,
  LAM_OP_MULTIPLY,
  LAM_OP_DIVIDE,
  LAM_OP_POWER,
  LAM_OP_MODULO, /* has the divisor's sign, as in Lua */
  /* From here on, the result is one of the inputs. */
  LAM_OP_MINIMUM,
  LAM_OP_MAXIMUM,
  LAM_OP_CLIP,  /* value, low, high */
  LAM_OP_WHERE, /* mask, yes, no */
  /* From here on, the result is 0 or 1. */
  LAM_OP_LESS,
  LAM_OP_LESS_EQUAL,
  LAM_OP_GREATER,
  LAM_OP_GREATER_EQUAL,
  LAM_OP_EQUAL,
  LAM_OP_NOT_EQUAL,
  LAM_OP_IS_NAN,
  LAM_OP_IS_FINITE,
} lam_op;

static inline bool lam_op_is_test(lam_op op) { return op >= LAM_OP_LESS; }

/* The smallest type that holds every value of both. */
lam_dtype lam_dtype_common(lam_dtype a, lam_dtype b);

/* The type that `op` gives for inputs of type `common`. Arithmetic on integers gives f64, which
 * neither wraps nor saturates. */
lam_dtype lam_op_dtype(lam_op op, lam_dtype common);

/* out = op(inputs). The `count` inputs must broadcast to `out`, and must not overlap it. */
void lam_array_map(lam_context *ctx, lam_op op, int count, const lam_array inputs[],
                   const lam_array *out);

typedef struct {
  lam_op op;
  int inputs;
  lam_dtype work; /* f32 or f64, except in a test */
} lam_map;

/* A lam_visitor whose job is a lam_map. The first run is the result. */
LAM_KERNEL_DECLARE(void, lam_map_run, (void *job, const lam_run runs[], int64_t count, int part));

#endif

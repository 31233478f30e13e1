/* Each formula is written once, in double. Where the items are f32, the compiler narrows those
 * that it can without changing the result. */
#include "base/array_math.h"

#include <math.h>

#include "base/simd.h"

typedef union {
  double value;
  uint64_t bits;
} word;

static const double LN2_HIGH = 0x1.62e42feep-1; /* its product with an exponent is exact */
static const double LN2_LOW = 0x1.a39ef35793c76p-33;
static const double ROUNDER = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */

LAM_INLINE double power_of_two(double n) {
  return (word){.bits = ((word){n + ROUNDER}.bits + 1023) << 52}.value;
}

LAM_INLINE double nearest(double x) { return (x + ROUNDER) - ROUNDER; }

/* Passes a NaN on. */
LAM_INLINE double confine(double x, double limit) {
  x = x < -limit ? -limit : x;
  return x > limit ? limit : x;
}

/* e^r - 1 for r = x - n ln 2, which must be within ln(2) / 2 of 0. */
LAM_INLINE double exponential_rest(double x, double n, lam_dtype precision) {
  double r = x - n * LN2_HIGH - n * LN2_LOW;
  int degree = precision == LAM_F32 ? 7 : 13;
  double factorial = precision == LAM_F32 ? 5040 : 6227020800;
  double series = 0;
  LAM_UNROLL
  for (int k = degree; k > 1; factorial /= k--)
    series = k == degree ? 1 / factorial : series * r + 1 / factorial;
  return r + r * r * series;
}

/* e^x = 2^n e^r. Unlike libm's functions, these have no branches, so they vectorise. */
LAM_INLINE double exponential(double x, lam_dtype precision) {
  x = confine(x, precision == LAM_F32 ? 150 : 750);
  double n = nearest(x * M_LOG2E);
  double factor = 1 + exponential_rest(x, n, precision);
  if (precision == LAM_F32) return factor * power_of_two(n);
  double half = nearest(0.5 * n); /* two steps reach denormals and infinity */
  return factor * power_of_two(half) * power_of_two(n - half);
}

/* tanh x = m / (m + 2) with m = e^(2x) - 1, which is formed without cancellation. */
LAM_INLINE double hyperbolic_tangent(double x, lam_dtype precision) {
  double twice = confine(2 * x, 40);
  double n = nearest(twice * M_LOG2E);
  double m = power_of_two(n) * exponential_rest(twice, n, precision) + (power_of_two(n) - 1);
  return m / (m + 2);
}

/* ln x = n ln 2 + 2 atanh(s), with x = 2^n (1 + f) and s = f / (2 + f); 2s = f - sf. */
LAM_INLINE double logarithm(double x, lam_dtype precision) {
  const uint64_t one = (word){1}.bits;
  const uint64_t root_half = (word){M_SQRT1_2}.bits;
  uint64_t bits = (word){x < 0x1p-1022 ? x * 0x1p54 : x}.bits + (one - root_half);
  double n = (word){.bits = (word){ROUNDER}.bits + (bits >> 52)}.value - (ROUNDER + 1023);
  n -= x < 0x1p-1022 ? 54 : 0;
  double f = (word){.bits = (bits & 0xfffffffffffffU) + root_half}.value - 1;
  double s = f / (2 + f);
  double series = 0;
  LAM_UNROLL
  for (int k = precision == LAM_F32 ? 9 : 21; k > 1; k -= 2) series = (series + 2.0 / k) * (s * s);
  double result = n * LN2_HIGH + (f - (s * (f - series) - n * LN2_LOW));
  result = x < INFINITY ? result : x;
  result = x == 0 ? -INFINITY : result;
  return x < 0 ? NAN : result;
}

/* sin(x + turns pi / 2), from r = x - n pi / 2. The first two parts of pi / 2 have 33 bits, so
 * their products with n are exact up to SINE_REACH. */
static const double SINE_REACH = 1e6;

LAM_INLINE double sine(double x, uint64_t turns, lam_dtype precision) {
  double shifted = x * M_2_PI + ROUNDER;
  double n = shifted - ROUNDER;
  double r = x - n * 0x1.921fb544p0 - n * 0x1.0b4611a6p-34 - n * 0x1.3198a2e037073p-69;
  uint64_t quadrant = (word){shifted}.bits + turns;
  double odd = 1;
  double even = 1;
  LAM_UNROLL
  for (int k = precision == LAM_F32 ? 10 : 18; k > 0; k -= 2) {
    odd = 1 - odd * (r * r) * (1.0 / (k * (k + 1)));
    even = 1 - even * (r * r) * (1.0 / (k * (k - 1)));
  }
  uint64_t swapped = 0 - (quadrant & 1);
  uint64_t bits = ((word){even}.bits & swapped) | ((word){r * odd}.bits & ~swapped);
  return (word){.bits = bits ^ (quadrant & 2) << 62}.value;
}

/* `rest` is x less a multiple of y, and smaller than y. */
LAM_INLINE double modulo(double rest, double x, double y) {
  double shifted = rest * copysign(1, y) < 0 ? rest + y : rest;
  return rest == 0 ? copysign(0, x) : shifted;
}

/* As fmod, or one y further if the quotient rounds up. Exact while that has a fractional bit. */
LAM_INLINE double remainder_of(double x, double y) { return fma(-trunc(x / y), y, x); }

/* Both pass a NaN on from either side. */
LAM_INLINE double smaller(double x, double y) { return (x < y) | isnan(x) ? x : y; }
LAM_INLINE double larger(double x, double y) { return (x > y) | isnan(x) ? x : y; }

LAM_INLINE double choose(double mask, double yes, double no) { return mask != 0 ? yes : no; }

#define X lam_item_load(x, work, i)
#define Y lam_item_load(y, work, i *y_step)
#define Z lam_item_load(z, work, i)
#define EACH(formula)                                                                              \
  for (int64_t i = 0; i < count; i++) lam_item_store(out, work, i, formula)
#define TEST(formula)                                                                              \
  for (int64_t i = 0; i < count; i++) ((uint8_t *)out)[i] = (formula)

/* Computes all items by a formula that vectorises, and again by libm those that it does not suit.
 */
#define MOSTLY(quick, suits, slow)                                                                 \
  do {                                                                                             \
    int64_t unsuited = 0;                                                                          \
    EACH(quick);                                                                                   \
    for (int64_t i = 0; i < count; i++) unsuited += !(suits);                                      \
    for (int64_t i = 0; unsuited && i < count; i++)                                                \
      if (!(suits)) lam_item_store(out, work, i, slow);                                            \
  } while (0)

LAM_INLINE void apply(lam_op op, lam_dtype work, const void *x, const void *y, const void *z,
                      void *restrict out, int64_t count) {
  const int64_t y_step = 1;
  switch (op) {
  case LAM_OP_NEGATE: EACH(-X); break;
  case LAM_OP_ABS: EACH(fabs(X)); break;
  case LAM_OP_SQRT: EACH(sqrt(X)); break;
  case LAM_OP_EXP: EACH(exponential(X, work)); break;
  case LAM_OP_LOG: EACH(logarithm(X, work)); break;
  case LAM_OP_SIN: MOSTLY(sine(X, 0, work), fabs(X) < SINE_REACH, sin(X)); break;
  case LAM_OP_COS: MOSTLY(sine(X, 1, work), fabs(X) < SINE_REACH, cos(X)); break;
  case LAM_OP_TANH: EACH(hyperbolic_tangent(X, work)); break;
  case LAM_OP_FLOOR: EACH(floor(X)); break;
  case LAM_OP_CEIL: EACH(ceil(X)); break;
  case LAM_OP_ROUND: EACH(rint(X)); break;
  case LAM_OP_POWER: /* only f32 can spare the digits that the logarithm loses */
    if (work != LAM_F32) {
      EACH(pow(X, Y));
    } else
      MOSTLY(exponential(Y * logarithm(X, LAM_F64), LAM_F64), X > 0 && X + fabs(Y) < INFINITY,
             pow(X, Y));
    break;
  case LAM_OP_MODULO:
    MOSTLY(modulo(remainder_of(X, Y), X, Y), fabs(X / 0x1p51) < fabs(Y) && fabs(Y) < INFINITY,
           modulo(fmod(X, Y), X, Y));
    break;
  case LAM_OP_MINIMUM: EACH(smaller(X, Y)); break;
  case LAM_OP_MAXIMUM: EACH(larger(X, Y)); break;
  case LAM_OP_CLIP: EACH(smaller(larger(X, Y), Z)); break;
  case LAM_OP_WHERE: EACH(choose(X, Y, Z)); break;
  default: break;
  }
}

/* These are so light that reading a repeated y from a buffer would slow them. */
static bool is_light(lam_op op) {
  return lam_op_is_test(op) || (op >= LAM_OP_ADD && op <= LAM_OP_DIVIDE);
}

LAM_INLINE void apply_light(lam_op op, lam_dtype work, const void *x, const void *y, int64_t y_step,
                            void *restrict out, int64_t count) {
  if (!lam_dtype_is_float(work) && !lam_op_is_test(op)) __builtin_unreachable();
  switch (op) {
  case LAM_OP_ADD: EACH(X + Y); break;
  case LAM_OP_SUBTRACT: EACH(X - Y); break;
  case LAM_OP_MULTIPLY: EACH(X * Y); break;
  case LAM_OP_DIVIDE: EACH(X / Y); break;
  case LAM_OP_LESS: TEST(X < Y); break;
  case LAM_OP_LESS_EQUAL: TEST(X <= Y); break;
  case LAM_OP_GREATER: TEST(X > Y); break;
  case LAM_OP_GREATER_EQUAL: TEST(X >= Y); break;
  case LAM_OP_EQUAL: TEST(X == Y); break;
  case LAM_OP_NOT_EQUAL: TEST(X != Y); break;
  case LAM_OP_IS_NAN: TEST(isnan(X) != 0); break;
  case LAM_OP_IS_FINITE: TEST(fabs(X) < INFINITY); break;
  default: break;
  }
}

static void map_dense(const lam_map *map, const lam_run dense[], int64_t count) {
  void *out = dense[0].data;
  const void *x = dense[1].data;
  const void *y = dense[2].data;
  if (dense[2].stride == 0)
    LAM_FOR_DTYPE(map->work, work, apply_light(map->op, work, x, y, 0, out, count));
  else if (is_light(map->op))
    LAM_FOR_DTYPE(map->work, work, apply_light(map->op, work, x, y, 1, out, count));
  else if (map->work == LAM_F32) apply(map->op, LAM_F32, x, y, dense[3].data, out, count);
  else apply(map->op, LAM_F64, x, y, dense[3].data, out, count);
}

/* A run that is not dense, or not of the working type, passes through a buffer. */
void LAM_KERNEL(lam_map_run)(void *job, const lam_run runs[], int64_t count, int part) {
  (void)part;
  const lam_map *map = job;
  _Alignas(LAM_VECTOR_BYTES) char buffers[LAM_WALK_ARRAYS][LAM_RUN_BLOCK * sizeof(double)];
  lam_run dense[LAM_WALK_ARRAYS];
  bool buffered[LAM_WALK_ARRAYS] = {false};
  int64_t block = count;
  for (int i = 0; i < LAM_WALK_ARRAYS; i++) {
    dense[i] = (lam_run){buffers[i], 1, i == 0 && lam_op_is_test(map->op) ? LAM_U8 : map->work};
    if (i > map->inputs) continue;
    if (i == 2 && is_light(map->op) && runs[i].stride == 0 && runs[i].dtype == map->work)
      dense[i].stride = 0;
    buffered[i] = runs[i].stride != dense[i].stride || runs[i].dtype != dense[i].dtype;
    if (buffered[i]) block = (int64_t)(sizeof *buffers / lam_dtype_size(map->work));
  }
  for (int64_t done = 0; done < count; done += block) {
    int64_t length = lam_min(block, count - done);
    for (int i = 0; i <= map->inputs; i++) {
      lam_run given = lam_run_skip(runs[i], done);
      if (!buffered[i]) dense[i].data = given.data;
      else if (i > 0 && (given.stride != 0 || done == 0))
        LAM_KERNEL(lam_run_copy)(&given, &dense[i], length);
    }
    map_dense(map, dense, length);
    lam_run result = lam_run_skip(runs[0], done);
    if (buffered[0]) LAM_KERNEL(lam_run_copy)(&dense[0], &result, length);
  }
}

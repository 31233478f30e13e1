/* One quicksort serves sorting and selection: it descends only where a wanted rank lies. Neither
 * its partition nor the network that ends it has a branch on a single value. */
#include "stats/order.h"

#include <math.h>

#include "base/simd_items.h"

enum {
  MOST_ROWS = 16, /* vectors in the largest network */
  BLOCK = 8,      /* vectors that the partition reads from one end at a time */
};

/* The types that are sorted. */
#define FOR_KEY(dtype, key, statement)                                                             \
  switch (dtype) {                                                                                 \
    LAM_DTYPE_CASE(LAM_F32, key, statement)                                                        \
    LAM_DTYPE_CASE(LAM_F64, key, statement)                                                        \
    LAM_DTYPE_CASE(LAM_I32, key, statement)                                                        \
  default: __builtin_unreachable();                                                                \
  }

/* Orders each item and its partner, whose place differs by the bits of `flip`. Places run down the
 * columns, so that most partners share a lane. The order of the operands keeps both of two zeros.
 */
LAM_INLINE void exchange(lam_items v[], int rows, int flip, lam_dtype key) {
  int lane_flip = flip / rows * (LAM_F32_LANES / lam_lanes_of(key));
  lam_vi32 lane = lam_lane_numbers();
  lam_vi32 is_upper = (lane ^ lane_flip) < lane;
  LAM_UNROLL
  for (int row = 0; row < rows; row++) {
    int partner = row ^ flip % rows;
    if (partner < row) continue;
    lam_items own = v[row];
    lam_items other = lam_shuffle(v[partner], v[partner], lane ^ lane_flip);
    lam_items low = lam_items_extreme(false, own, other, key);
    lam_items high = partner == row ? lam_items_extreme(true, own, other, key)
                                    : lam_items_extreme(true, other, own, key);
    other = lam_shuffle(high, low, lane + (is_upper & LAM_F32_LANES));
    v[partner] = lam_shuffle(other, other, lane ^ lane_flip);
    v[row] = lam_shuffle(low, high, lane + (is_upper & LAM_F32_LANES));
  }
}

/* Batcher's bitonic network, on at least as many vectors as each has lanes. */
LAM_INLINE void sort_vectors(void *values, int rows, lam_dtype key) {
  int lanes = lam_lanes_of(key);
  lam_items v[MOST_ROWS];
  LAM_UNROLL
  for (int row = 0; row < rows; row++) v[row] = lam_items_load(values, key, row * lanes);
  LAM_UNROLL
  for (int merge = 1; merge <= __builtin_ctz((unsigned)(rows * lanes)); merge++) {
    exchange(v, rows, (1 << merge) - 1, key);
    LAM_UNROLL
    for (int bit = 6; bit >= 0; bit--)
      if (bit < merge - 1) exchange(v, rows, 1 << bit, key);
  }
  LAM_UNROLL
  for (int first = 0; first < rows; first += lanes) {
    lam_items_transpose(v + first, key);
    LAM_UNROLL
    for (int i = 0; i < lanes; i++) lam_items_store(values, key, i * rows + first, v[first + i]);
  }
}

LAM_INLINE void sort_window_of(void *values, int64_t size, lam_dtype key) {
  int lanes = lam_lanes_of(key);
  if (lanes <= MOST_ROWS / 4 && size == MOST_ROWS / 4 * lanes)
    sort_vectors(values, MOST_ROWS / 4, key);
  else if (lanes <= MOST_ROWS / 2 && size == MOST_ROWS / 2 * lanes)
    sort_vectors(values, MOST_ROWS / 2, key);
  else sort_vectors(values, MOST_ROWS, key);
}

static void sort_window(void *values, int64_t size, lam_dtype dtype) {
  FOR_KEY(dtype, key, sort_window_of(values, size, key))
}

/* The fewest items, from `count` up, that a network takes. */
static int64_t window_size(int64_t count, int lanes) {
  int64_t size = lam_max(MOST_ROWS / 4, lanes) * lanes;
  size *= size < count ? 2 : 1;
  return size < count ? 2 * size : size;
}

/* The items before `low` are below the pivot, those from `high` on are not, and between them is
 * room. */
typedef struct {
  void *values;
  int64_t low, high;
} sides;

/* Writes the whole vector to both sides, each of which then keeps its own part. */
LAM_INLINE void deal(sides *s, lam_items v, lam_items pivot, lam_dtype key) {
  int lanes = lam_lanes_of(key);
  unsigned below = lam_mask_bits(LAM_ITEMS_TEST(v, <, pivot, key));
  int64_t count = __builtin_popcountll(below) >> (key == LAM_F64);
  v = lam_items_pack(v, below);
  lam_items_store(s->values, key, s->low, v);
  lam_items_store(s->values, key, s->high - lanes, v);
  s->low += count;
  s->high += count - lanes;
}

/* Returns how many items are below the pivot. Setting both ends aside makes room, and reading from
 * the side that has less of it keeps room on both. There must be two blocks or more. */
LAM_INLINE int64_t partition_of(void *values, int64_t count, double pivot, lam_dtype key) {
  int64_t lanes = lam_lanes_of(key);
  int64_t block = BLOCK * lanes;
  int64_t left = block;
  int64_t right = count - block - count % block;
  int64_t aside = left + count - right;
  char ends[3 * BLOCK * LAM_VECTOR_BYTES];
  char *bytes = values;
  size_t size = lam_dtype_size(key);
  memcpy(ends, bytes, BLOCK * LAM_VECTOR_BYTES);
  memcpy(ends + BLOCK * LAM_VECTOR_BYTES, bytes + (size_t)right * size,
         (size_t)(count - right) * size);
  sides s = {values, 0, count};
  lam_items pivots = lam_items_splat(pivot, key);
  while (left < right) {
    bool from_left = left - s.low <= s.high - right;
    int64_t first = from_left ? left : right - block;
    left += from_left ? block : 0;
    right -= from_left ? 0 : block;
    lam_items v[BLOCK];
    LAM_UNROLL
    for (int i = 0; i < BLOCK; i++) v[i] = lam_items_load(values, key, first + i * lanes);
    LAM_UNROLL
    for (int i = 0; i < BLOCK; i++) deal(&s, v[i], pivots, key);
  }
  /* The odd items come first, so that the room ends as one whole vector. Both sides agree on that.
   */
  int64_t odd = aside % lanes;
  for (int64_t i = 0; i < odd; i++) {
    union {
      float f32;
      double f64;
      int32_t i32;
    } item;
    memcpy(&item, ends + (size_t)i * size, size);
    memcpy(bytes + (size_t)s.low * size, &item, size);
    memcpy(bytes + (size_t)(s.high - 1) * size, &item, size);
    int64_t below = (key == LAM_F32 ? item.f32 : key == LAM_F64 ? item.f64 : item.i32) < pivot;
    s.low += below;
    s.high += below - 1;
  }
  for (int64_t i = odd; i < aside; i += lanes) deal(&s, lam_items_load(ends, key, i), pivots, key);
  return s.low;
}

typedef struct {
  char *values;
  lam_dtype dtype;
  int64_t length;
  int64_t finished; /* where the last window ended, unless a partition has followed it */
  uint64_t random;
} sorting;

static void *item_at(const sorting *s, int64_t i) {
  return s->values + (size_t)i * lam_dtype_size(s->dtype);
}

static int64_t partition(const sorting *s, int64_t begin, int64_t end, double pivot) {
  FOR_KEY(s->dtype, key, return begin + partition_of(item_at(s, begin), end - begin, pivot, key))
}

static double smaller(double a, double b) { return a < b ? a : b; }
static double larger(double a, double b) { return a > b ? a : b; }

/* The median of three values from scattered places, so that no natural order is a bad case. For a
 * longer range, each of the three is such a median itself.
 * NOLINTNEXTLINE(misc-no-recursion) */
static double choose_pivot(sorting *s, int64_t begin, int64_t count, int64_t effort) {
  double picks[3];
  for (int i = 0; i < 3; i++) {
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    int64_t place = begin + (int64_t)((unsigned __int128)s->random * (uint64_t)count >> 64);
    picks[i] = effort > 256 ? choose_pivot(s, begin, count, effort / 16)
                            : lam_item_load(s->values, s->dtype, place);
  }
  return larger(smaller(picks[0], picks[1]), smaller(larger(picks[0], picks[1]), picks[2]));
}

/* The next value of the type, or the same if there is none. */
static double successor(double value, lam_dtype dtype) {
  if (dtype == LAM_I32) return fmin(value + 1, INT32_MAX);
  return dtype == LAM_F32 ? nextafterf((float)value, INFINITY) : nextafter(value, INFINITY);
}

/* The network's window may reach into the ranges next door, whose items sorting leaves in them. */
static void sort_short(sorting *s, int64_t begin, int64_t end) {
  int64_t size = window_size(end - begin, lam_lanes_of(s->dtype));
  if (size <= s->length) {
    begin = lam_min(begin, s->length - size);
    s->finished = begin + size;
    return sort_window(item_at(s, begin), size, s->dtype);
  }
  _Alignas(LAM_VECTOR_BYTES) char padded[MOST_ROWS * LAM_VECTOR_BYTES];
  lam_items greatest = lam_items_splat(INFINITY, s->dtype);
  for (int row = 0; row < MOST_ROWS; row++)
    lam_items_store(padded, LAM_U8, row * LAM_VECTOR_BYTES, greatest);
  size_t bytes = (size_t)(end - begin) * lam_dtype_size(s->dtype);
  memcpy(padded, item_at(s, begin), bytes);
  sort_window(padded, size, s->dtype);
  memcpy(item_at(s, begin), padded, bytes);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is about the logarithm of the length */
static void arrange(sorting *s, int64_t begin, int64_t end, lam_ranks wanted) {
  while (end > s->finished && (!wanted.first || wanted.first < wanted.end)) {
    if (end - begin <= MOST_ROWS * lam_lanes_of(s->dtype)) return sort_short(s, begin, end);
    s->finished = 0;
    double pivot = choose_pivot(s, begin, end - begin, end - begin);
    int64_t split = partition(s, begin, end, pivot);
    bool least = split == begin; /* then its copies are split off, and are in order already */
    if (least && successor(pivot, s->dtype) == pivot) return;
    if (least) split = partition(s, begin, end, successor(pivot, s->dtype));
    lam_ranks below = {wanted.first, wanted.first};
    while (below.end && below.end < wanted.end && *below.end < (double)split) below.end++;
    if (!least) arrange(s, begin, split, below);
    wanted.first = below.end;
    begin = split;
  }
}

void LAM_KERNEL(lam_order_arrange)(void *values, lam_dtype dtype, int64_t length,
                                   lam_ranks wanted) {
  arrange(&(sorting){.values = values, .dtype = dtype, .length = length}, 0, length, wanted);
}

/* The pixels of a tile and its margin are sorted once. A window is then a set of ranks, one bit for
 * each: a step changes one side of it, and the median lies a short way from the one before. */
#include "image/median.h"
#include "base/simd.h"

enum { DIGITS = 256, SMALL_SIDE = 5 };

static const uint32_t SIGN = 0x80000000U, MISSING = UINT32_MAX;

typedef struct {
  const uint64_t *sorted; /* [rank]: the key above the pixel's place in the tile */
  const uint32_t *rank;   /* [place] */
  uint32_t present;       /* ranks from here on are those of missing pixels */
  uint64_t *bits;         /* the ranks in the window */
  uint32_t word;          /* of `bits`, where the last median was found */
  int32_t below, count;   /* the window's ranks before that word; its present pixels */
} window;

/* An integer in the order of the values, with the missing ones last. */
static uint32_t key_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  if (!lam_is_present(value)) return MISSING;
  return bits & SIGN ? ~bits : bits | SIGN;
}

static float value_of(uint64_t item) {
  uint32_t key = item >> 32;
  uint32_t bits = key & SIGN ? key ^ SIGN : ~key;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* A radix sort by key. It skips the bytes that all keys share, and returns either buffer. */
static const uint64_t *sort_items(uint64_t *items, uint64_t *spare, int64_t count) {
  uint64_t varying = 0;
  for (int64_t i = 0; i < count; i++) varying |= items[i] ^ items[0];
  for (int shift = 32; shift < 64; shift += 8) {
    if ((varying >> shift) % DIGITS == 0) continue;
    uint32_t start[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++) start[(items[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) start[digit + 1] += start[digit];
    for (int64_t i = 0; i < count; i++) spare[start[(items[i] >> shift) % DIGITS]++] = items[i];
    uint64_t *sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}

/* Copies the tile and its margin. */
static void read_tile(const lam_frames *frames, const lam_tile *tile, float *out) {
  int64_t first = tile->left - tile->radius;
  int64_t width = tile->columns + 2 * tile->radius;
  for (int64_t row = -tile->radius; row < tile->rows + tile->radius; row++, out += width) {
    const float *line = lam_frame(frames, tile->frame) +
                        lam_reflect(tile->top + row, frames->rows) * frames->columns;
    if (first >= 0 && first + width <= frames->columns)
      memcpy(out, line + first, (size_t)width * sizeof *out);
    else
      for (int64_t i = 0; i < width; i++) out[i] = line[lam_reflect(first + i, frames->columns)];
  }
}

static window empty_window(const float *values, int64_t count, uint64_t *room) {
  for (int64_t i = 0; i < count; i++) room[i] = (uint64_t)key_of(values[i]) << 32 | (uint64_t)i;
  uint32_t *rank = (uint32_t *)(room + 2 * count);
  window w = {sort_items(room, room + count, count), rank,
              .bits = room + 2 * count + count / 2 + 1};
  for (int64_t i = 0; i < count; i++) {
    rank[(uint32_t)w.sorted[i]] = (uint32_t)i;
    w.present += w.sorted[i] >> 32 != MISSING;
  }
  memset(w.bits, 0, (size_t)(count / 64 + 1) * sizeof *w.bits);
  return w;
}

/* Takes a line of pixels into the window, or with a `sign` of -1 out of it. */
static inline void toggle(window *w, int64_t place, int64_t stride, int64_t count, int sign) {
  for (int64_t i = 0; i < count; i++) {
    uint32_t rank = w->rank[place + i * stride];
    w->bits[rank / 64] ^= (uint64_t)1 << rank % 64;
    w->below += sign * (rank / 64 < w->word);
    w->count += sign * (rank < w->present);
  }
}

/* The value that has `index` of the window's values before it. */
static inline float select_value(window *w, int32_t index) {
  while (w->below > index) w->below -= __builtin_popcountll(w->bits[--w->word]);
  while (w->below + __builtin_popcountll(w->bits[w->word]) <= index)
    w->below += __builtin_popcountll(w->bits[w->word++]);
  uint64_t bits = w->bits[w->word];
  for (int32_t i = w->below; i < index; i++) bits &= bits - 1;
  return value_of(w->sorted[w->word * 64 + __builtin_ctzll(bits)]);
}

static inline float median(window *w) {
  float upper = select_value(w, w->count / 2);
  return w->count % 2 ? upper : upper / 2 + select_value(w, w->count / 2 - 1) / 2;
}

static inline int64_t line_start(const lam_frames *frames, const lam_tile *tile, int64_t row) {
  return (tile->frame * frames->rows + tile->top + row) * frames->columns + tile->left;
}

/* The window snakes through the tile. `corner` is the place of its first pixel. */
static void slide(const lam_frames *frames, const lam_tile *tile, window w, float *out) {
  int64_t side = 2 * tile->radius + 1;
  int64_t width = tile->columns + side - 1;
  for (int64_t row = 0; row < side - 1; row++) toggle(&w, row * width, 1, side, 1);
  for (int64_t row = 0, column = 0; row < tile->rows; row++) {
    int64_t step = row % 2 ? -1 : 1;
    int64_t line = line_start(frames, tile, row);
    toggle(&w, (row + side - 1) * width + column, 1, side, 1);
    for (;; column += step) {
      out[line + column] = lam_is_present(frames->data[line + column]) ? median(&w) : NAN;
      if (column + step < 0 || column + step == tile->columns) break;
      int64_t corner = row * width + column;
      toggle(&w, step > 0 ? corner : corner + side - 1, width, side, -1);
      toggle(&w, step > 0 ? corner + side : corner - 1, width, side, 1);
    }
    toggle(&w, row * width + column, 1, side, -1);
  }
}

LAM_INLINE void put_in_order(float *low, float *high) {
  float lesser = *low < *high ? *low : *high;
  *high = *low > *high ? *low : *high;
  *low = lesser;
}

/* A small window needs no ranks. Of two more than half of its values, neither the least nor the
 * greatest is the median; so both are dropped and the next value joins, until one is left. All the
 * inner loops unroll, and the outer one then takes a vector of pixels at a time. */
LAM_INLINE void select_medians(const float *restrict corner, int side, int64_t count,
                               float *restrict out) {
  int64_t width = count + side - 1;
  int last = side * side / 2 + 1;
  for (int64_t i = 0; i < count; i++) {
    float v[SMALL_SIDE * SMALL_SIDE];
    LAM_UNROLL
    for (int k = 0; k < side * side; k++) v[k] = corner[k / side * width + k % side + i];
    LAM_UNROLL
    for (int first = 0; first < last - 1; first++) {
      int size = last - first + 1;
      LAM_UNROLL
      for (int k = 0; k < size / 2; k++) put_in_order(&v[first + k], &v[last - k]);
      LAM_UNROLL
      for (int k = 1; k < (size + 1) / 2; k++) {
        put_in_order(&v[first], &v[first + k]);
        put_in_order(&v[last - k], &v[last]);
      }
      if (first < last - 2) v[last] = v[last + first + 1];
    }
    out[i] = v[last - 1];
  }
}

void LAM_KERNEL(lam_median_tile)(const lam_frames *frames, const lam_tile *tile, uint64_t *room,
                                 float *out) {
  int64_t side = 2 * tile->radius + 1;
  int64_t width = tile->columns + side - 1;
  int64_t count = (tile->rows + side - 1) * width;
  float *values = (float *)(room + 3 * count + 2);
  read_tile(frames, tile, values);
  int needs_ranks = side > SMALL_SIDE;
  for (int64_t i = 0; i < count; i++) needs_ranks |= !lam_is_present(values[i]);
  if (needs_ranks) slide(frames, tile, empty_window(values, count, room), out);
  for (int64_t row = 0; row < tile->rows && !needs_ranks; row++) {
    float *line = out + line_start(frames, tile, row);
    if (side == SMALL_SIDE) select_medians(values + row * width, SMALL_SIDE, tile->columns, line);
    else select_medians(values + row * width, 3, tile->columns, line);
  }
}

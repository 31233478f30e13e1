/* Lines are folded in their own type, either along each in turn or across many side by side. */
#include "base/array_reduce.h"

#include <math.h>

#include "base/simd_items.h"

enum {
  CHAINS = 4,           /* separate vectors of totals, to hide the latency of a step */
  ROWS = 4,             /* that are folded across for one load and store of the totals */
  WHOLE_ITEMS = 1 << 15 /* of 16 bits, whose sum fits in 32 */
};

typedef struct {
  _Alignas(LAM_VECTOR_BYTES) char bytes[LAM_FOLD_LINES * sizeof(double)];
} buffer;

/* The run's items side by side, as `dtype`. */
static inline const void *dense(lam_run run, lam_dtype dtype, int64_t count, void *spare) {
  if (run.dtype == dtype && run.stride == 1) return run.data;
  LAM_KERNEL(lam_run_copy)(&run, &(lam_run){spare, 1, dtype}, count);
  return spare;
}

/* The processor's own prefetching stops at each page, and whenever a line is read again. */
LAM_INLINE void read_ahead(const void *x, lam_dtype dtype, int64_t first, int count) {
  enum { CACHE_LINE = 64, DISTANCE = 4096 };
  int size = (int)lam_dtype_size(dtype);
  for (int byte = 0; byte < count * size; byte += CACHE_LINE)
    __builtin_prefetch((const char *)x + first * size + byte + DISTANCE);
}

LAM_INLINE bool is_extreme(lam_fold fold) { return fold == LAM_FOLD_MIN || fold == LAM_FOLD_MAX; }

LAM_INLINE double start_of(lam_fold fold) {
  return fold < LAM_FOLD_MIN ? 0 : fold == LAM_FOLD_MAX ? -INFINITY : INFINITY;
}

LAM_INLINE double absorb(lam_fold fold, double total, double x, double centre, double place) {
  switch (fold) {
  case LAM_FOLD_SUM: return total + x;
  case LAM_FOLD_NONZERO: return total + (x != 0 ? 1.0 : 0.0);
  case LAM_FOLD_SQUARES: return total + (x - centre) * (x - centre);
  case LAM_FOLD_MIN: return (x < total) | isnan(x) ? x : total;
  case LAM_FOLD_MAX: return (x > total) | isnan(x) ? x : total;
  default:
    place = (x == centre) | isnan(x) ? place : INFINITY;
    return place < total ? place : total;
  }
}

/* A NaN becomes all ones, which is a NaN too, and stays. */
LAM_INLINE lam_items absorb_extreme(lam_fold fold, lam_items total, lam_items x, lam_dtype dtype) {
  return lam_items_extreme(fold == LAM_FOLD_MAX, x, total, dtype) | lam_items_nan(x, dtype);
}

/* Needs a vector's worth of items. The last vector steps back to end with them. */
LAM_INLINE double extreme_along(lam_fold fold, const void *x, lam_dtype dtype, int64_t count) {
  int lanes = lam_lanes_of(dtype);
  lam_items chains[CHAINS];
  for (int c = 0; c < CHAINS; c++) chains[c] = lam_items_load(x, dtype, count - lanes);
  int64_t i = 0;
  for (; i + CHAINS * lanes <= count; i += CHAINS * lanes) {
    read_ahead(x, dtype, i, CHAINS * lanes);
    LAM_UNROLL
    for (int c = 0; c < CHAINS; c++)
      chains[c] = absorb_extreme(fold, chains[c], lam_items_load(x, dtype, i + c * lanes), dtype);
  }
  lam_items all = chains[0];
  for (int c = 1; c < CHAINS; c++) all = absorb_extreme(fold, all, chains[c], dtype);
  for (; i + lanes <= count; i += lanes)
    all = absorb_extreme(fold, all, lam_items_load(x, dtype, i), dtype);
  LAM_UNROLL
  for (int half = 1; half <= __builtin_ctz((unsigned)lanes); half++) {
    int bytes = LAM_VECTOR_BYTES >> half;
    lam_items other =
        bytes < 4 ? all >> 8 * bytes : lam_shuffle(all, all, lam_lane_numbers() ^ bytes / 4);
    all = absorb_extreme(fold, all, other, dtype);
  }
  return lam_items_first(all, dtype);
}

/* Sums small integers in lanes of 32 bits. An item that is not 0 counts 1 in each of its bytes. */
LAM_INLINE double count_along(lam_fold fold, const void *x, lam_dtype dtype, int64_t count) {
  bool nonzero = fold == LAM_FOLD_NONZERO;
  lam_vu32 sums = {0};
  int64_t i = 0;
  for (; i + lam_lanes_of(dtype) <= count; i += lam_lanes_of(dtype)) {
    lam_items items = lam_items_load(x, dtype, i);
    lam_vu32 v =
        (lam_vu32)(nonzero ? LAM_ITEMS_TEST(items, !=, (lam_items){0}, dtype) & 0x01010101 : items);
    if (nonzero || dtype == LAM_U8) v = (v & 0xff00ff) + (v >> 8 & 0xff00ff);
    sums += (v & 0xffff) + (v >> 16);
  }
  uint32_t whole = 0;
  for (int lane = 0; lane < LAM_F32_LANES; lane++) whole += sums[lane];
  double total = whole / (nonzero ? (double)lam_dtype_size(dtype) : 1);
  for (; i < count; i++) total = absorb(fold, total, lam_item_load(x, dtype, i), 0, 0);
  return total;
}

LAM_INLINE double sum_along(lam_fold fold, const void *x, lam_dtype dtype, int64_t count,
                            double centre) {
  enum { LANES = 32 }; /* the same at every width, and so is the rounding */
  double lanes[LANES] = {0};
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    read_ahead(x, dtype, i, LANES);
    for (int lane = 0; lane < LANES; lane++)
      lanes[lane] = absorb(fold, lanes[lane], lam_item_load(x, dtype, i + lane), centre, 0);
  }
  double rest = 0;
  for (; i < count; i++) rest = absorb(fold, rest, lam_item_load(x, dtype, i), centre, 0);
  LAM_UNROLL
  for (int half = LANES / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; lane++) lanes[lane] += lanes[lane + half];
  return lanes[0] + rest;
}

LAM_INLINE double place_along(const void *x, lam_dtype dtype, int64_t count, double centre) {
  lam_items wanted = lam_items_splat(centre, dtype);
  int64_t i = 0;
  for (; i + lam_lanes_of(dtype) <= count; i += lam_lanes_of(dtype)) {
    read_ahead(x, dtype, i + count, 1);
    lam_items v = lam_items_load(x, dtype, i);
    lam_items found = LAM_ITEMS_TEST(v, ==, wanted, dtype) | lam_items_nan(v, dtype);
    unsigned words = lam_mask_bits(lam_dtype_size(dtype) < 4 ? found != 0 : found);
    if (!words) continue;
    i += __builtin_ctz(words) * 4 / (int)lam_dtype_size(dtype);
    break;
  }
  for (; i < count; i++)
    if (absorb(LAM_FOLD_PLACE, 1, lam_item_load(x, dtype, i), centre, 0) == 0)
      return (double)(i + 1);
  return INFINITY;
}

LAM_INLINE double fold_dense(lam_fold fold, const void *x, lam_dtype dtype, int64_t count,
                             double centre) {
  if (fold == LAM_FOLD_PLACE) return place_along(x, dtype, count, centre);
  if (fold == LAM_FOLD_NONZERO || (fold == LAM_FOLD_SUM && dtype >= LAM_U16))
    return count_along(fold, x, dtype, count);
  if (!is_extreme(fold)) return sum_along(fold, x, dtype, count, centre);
  if (count >= lam_lanes_of(dtype)) return extreme_along(fold, x, dtype, count);
  double total = start_of(fold);
  for (int64_t i = 0; i < count; i++) total = absorb(fold, total, lam_item_load(x, dtype, i), 0, 0);
  return total;
}

LAM_INLINE double fold_along(lam_fold fold, lam_run line, lam_dtype dtype, int64_t length,
                             double centre, buffer *spare) {
  int64_t block = line.stride == 1 ? WHOLE_ITEMS : LAM_RUN_BLOCK;
  double total = start_of(fold);
  for (int64_t done = 0; done < length; done += block) {
    int64_t count = lam_min(block, length - done);
    double part = fold_dense(fold, dense(lam_run_skip(line, done), dtype, count, spare), dtype,
                             count, centre);
    if (fold == LAM_FOLD_PLACE && part < INFINITY) return (double)done + part;
    if (fold != LAM_FOLD_PLACE)
      total = absorb(is_extreme(fold) ? fold : LAM_FOLD_SUM, total, part, 0, 0);
  }
  return total;
}

/* Takes in the rows first, first + gap, ..., of which the first is at `x`. Extremes keep their
 * totals in the items' type, and may take an item in twice. */
LAM_INLINE void absorb_rows(lam_fold fold, const void *x, lam_dtype dtype, int64_t first, int rows,
                            int64_t gap, int64_t row_step, int64_t count, const double centres[],
                            void *restrict totals) {
  int lanes = lam_lanes_of(dtype);
  int64_t step = gap * row_step;
  if (is_extreme(fold) && count >= lanes) {
    for (int64_t next = 0; next < count; next += lanes) {
      int64_t i = lam_min(next, count - lanes);
      lam_items total = lam_items_load(totals, dtype, i);
      LAM_UNROLL
      for (int k = 0; k < rows; k++)
        total = absorb_extreme(fold, total, lam_items_load(x, dtype, k * step + i), dtype);
      lam_items_store(totals, dtype, i, total);
    }
    return;
  }
  lam_dtype kept = is_extreme(fold) ? dtype : LAM_F64;
  for (int64_t i = 0; i < count; i++) {
    double total = lam_item_load(totals, kept, i);
    double centre = fold == LAM_FOLD_SQUARES || fold == LAM_FOLD_PLACE ? centres[i] : 0;
    LAM_UNROLL
    for (int k = 0; k < rows; k++)
      total = absorb(fold, total, lam_item_load(x, dtype, k * step + i), centre,
                     (double)(first + k * gap + 1));
    lam_item_store(totals, kept, i, total);
  }
}

LAM_INLINE void fold_across(lam_fold fold, lam_lines lines, lam_dtype dtype, const double centres[],
                            double totals[], buffer spares[2]) {
  lam_run kept = is_extreme(fold) ? (lam_run){&spares[1], 1, dtype} : (lam_run){totals, 1, LAM_F64};
  for (int64_t i = 0; i < lines.count; i++)
    lam_item_store(kept.data, kept.dtype, i, start_of(fold));
  /* Rows from far apart make long streams in memory, which the processor can prefetch. */
  int64_t gap = lines.starts.stride == 1 ? lines.length / ROWS : 0;
  for (int64_t k = 0; k < gap; k++)
    absorb_rows(fold, lam_run_shift(lines.starts, k * lines.step).data, dtype, k, ROWS, gap,
                lines.step, lines.count, centres, kept.data);
  for (int64_t k = ROWS * gap; k < lines.length; k++)
    absorb_rows(fold,
                dense(lam_run_shift(lines.starts, k * lines.step), dtype, lines.count, spares),
                dtype, k, 1, 0, 0, lines.count, centres, kept.data);
  if (is_extreme(fold))
    LAM_KERNEL(lam_run_copy)(&kept, &(lam_run){totals, 1, LAM_F64}, lines.count);
}

static inline lam_run line_of(const lam_lines *lines, int64_t i) {
  return (lam_run){lam_run_skip(lines->starts, i).data, lines->step, lines->starts.dtype};
}

LAM_INLINE void fold_lines(lam_fold fold, const lam_lines *lines, lam_dtype dtype,
                           const double centres[], double totals[], buffer spares[2]) {
  if (!lam_lines_are_apart(lines)) return fold_across(fold, *lines, dtype, centres, totals, spares);
  for (int64_t i = 0; i < lines->count; i++)
    totals[i] =
        fold_along(fold, line_of(lines, i), dtype, lines->length, centres ? centres[i] : 0, spares);
}

#define FOLD_CASE(fold)                                                                            \
  case fold:                                                                                       \
    LAM_FOR_DTYPE(lines->starts.dtype, dtype,                                                      \
                  fold_lines(fold, lines, dtype, centres, totals, spares));                        \
    break

void LAM_KERNEL(lam_fold_lines)(lam_fold fold, const lam_lines *lines, const double centres[],
                                double totals[]) {
  buffer spares[2];
  switch (fold) {
    FOLD_CASE(LAM_FOLD_SUM);
    FOLD_CASE(LAM_FOLD_NONZERO);
    FOLD_CASE(LAM_FOLD_SQUARES);
    FOLD_CASE(LAM_FOLD_MIN);
    FOLD_CASE(LAM_FOLD_MAX);
    FOLD_CASE(LAM_FOLD_PLACE);
  }
}

static void accumulate_along(lam_run in, lam_run out, int64_t length) {
  double spare[LAM_RUN_BLOCK];
  double total = 0;
  for (int64_t done = 0; done < length; done += LAM_RUN_BLOCK) {
    int64_t count = lam_min(LAM_RUN_BLOCK, length - done);
    const double *x = dense(lam_run_skip(in, done), LAM_F64, count, spare);
    for (int64_t i = 0; i < count; i++) spare[i] = total += x[i];
    lam_run part = lam_run_skip(out, done);
    LAM_KERNEL(lam_run_copy)(&(lam_run){spare, 1, LAM_F64}, &part, count);
  }
}

void LAM_KERNEL(lam_accumulate_lines)(const lam_lines *in, const lam_lines *out) {
  if (lam_lines_are_apart(in)) {
    for (int64_t i = 0; i < in->count; i++)
      accumulate_along(line_of(in, i), line_of(out, i), in->length);
    return;
  }
  buffer spare;
  double totals[LAM_FOLD_LINES];
  for (int64_t i = 0; i < in->count; i++) totals[i] = 0;
  for (int64_t k = 0; k < in->length; k++) {
    const double *x = dense(lam_run_shift(in->starts, k * in->step), LAM_F64, in->count, &spare);
    for (int64_t i = 0; i < in->count; i++) totals[i] += x[i];
    lam_run row = lam_run_shift(out->starts, k * out->step);
    LAM_KERNEL(lam_run_copy)(&(lam_run){totals, 1, LAM_F64}, &row, in->count);
  }
}

/* Union-find over the runs of marked pixels in each row. */
#include "image/regions.h"

#include <string.h>

#include "base/memory.h"
#include "image/mask.h"

typedef struct {
  int32_t row, begin, end; /* columns [begin, end) */
  int32_t parent;          /* an earlier run of its region, or itself */
  int32_t area;            /* of the region, in its first run */
  int32_t label;
} run;

enum { WORD = LAM_MASK_WORD };

/* Marks each column where a run begins or ends, in `words` for each row. Returns the runs. */
static int32_t find_edges(const lam_labelling *input, int64_t words, uint64_t *edges) {
  int64_t count = 0;
  for (int64_t row = 0; row < input->rows; row++) {
    uint64_t carry = 0;
    for (int64_t column = 0; column < words * WORD; column += WORD, edges++) {
      uint64_t bits =
          lam_mask_word(input->mask + row * input->columns + column, input->columns - column);
      *edges = bits ^ (bits << 1 | carry);
      carry = bits >> (WORD - 1);
      count += __builtin_popcountll(*edges);
    }
  }
  return (int32_t)(count / 2);
}

static void list_runs(int64_t rows, int64_t words, const uint64_t *edges, run *runs) {
  int32_t count = 0;
  for (int32_t row = 0, begin = -1; row < rows; row++)
    for (int64_t word = 0; word < words; word++)
      for (uint64_t bits = *edges++; bits; bits &= bits - 1) {
        int32_t column = (int32_t)(word * WORD + __builtin_ctzll(bits));
        if (begin >= 0) {
          runs[count] = (run){row, begin, column, .parent = count, .area = column - begin};
          count++;
        }
        begin = begin < 0 ? column : -1;
      }
}

/* Returns NULL without memory. */
static run *find_runs(lam_context *ctx, const lam_labelling *input, int32_t *count) {
  int64_t words = input->columns / WORD + 1; /* a run may end past the last column */
  uint64_t *edges = lam_alloc(ctx, input->rows * words, sizeof *edges);
  if (!edges) return NULL;
  *count = find_edges(input, words, edges);
  run *runs = lam_alloc(ctx, *count, sizeof *runs);
  if (runs) list_runs(input->rows, words, edges, runs);
  lam_free(edges);
  return runs;
}

static int32_t root(run *runs, int32_t i) {
  while (runs[i].parent != i) i = runs[i].parent = runs[runs[i].parent].parent;
  return i;
}

static void join(run *runs, int32_t a, int32_t b) {
  a = root(runs, a);
  b = root(runs, b);
  if (a == b) return;
  int32_t first = a < b ? a : b;
  int32_t second = a < b ? b : a;
  runs[second].parent = first;
  runs[first].area += runs[second].area;
}

/* `above` trails behind as the first run that may touch run i from the row above. */
static void join_rows(run *runs, int32_t count, int reach) {
  for (int32_t i = 0, above = 0; i < count; i++) {
    int32_t row = runs[i].row - 1;
    while (runs[above].row < row ||
           (runs[above].row == row && runs[above].end <= runs[i].begin - reach))
      above++;
    for (int32_t k = above; runs[k].row == row && runs[k].begin - reach < runs[i].end; k++)
      join(runs, k, i);
  }
}

static int32_t number_regions(run *runs, int32_t count, int64_t least) {
  int32_t regions = 0;
  for (int32_t i = 0; i < count; i++)
    if (runs[i].parent != i) runs[i].label = runs[runs[i].parent].label;
    else if (runs[i].area >= least) runs[i].label = ++regions;
  return regions;
}

static void add_run(lam_region *region, const run *r) {
  if (region->area == 0) *region = (lam_region){.top = r->row, .left = r->begin};
  int32_t length = r->end - r->begin;
  region->area += length;
  region->row += (double)length * r->row;
  region->column += length * (r->begin + (length - 1) / 2.0);
  region->bottom = r->row;
  if (r->begin < region->left) region->left = r->begin;
  if (r->end - 1 > region->right) region->right = r->end - 1;
}

static void describe(const lam_labelling *input, const run *runs, int32_t count, int32_t *labels,
                     lam_regions *regions) {
  memset(labels, 0, (size_t)(input->rows * input->columns) * sizeof *labels);
  for (const run *r = runs; r < runs + count; r++) {
    if (r->label == 0) continue;
    add_run(&regions->items[r->label - 1], r);
    for (int32_t i = r->begin; i < r->end; i++) labels[r->row * input->columns + i] = r->label;
  }
  for (int32_t i = 0; i < regions->count; i++) {
    regions->items[i].row /= regions->items[i].area;
    regions->items[i].column /= regions->items[i].area;
  }
}

lam_status lam_image_regions(lam_context *ctx, const lam_labelling *input, int32_t *labels,
                             lam_regions **out) {
  *out = NULL;
  int32_t count = 0;
  run *runs = find_runs(ctx, input, &count);
  if (!runs) return LAM_ENOMEM;
  join_rows(runs, count, input->corners);
  int32_t regions = number_regions(runs, count, input->least);
  *out = lam_calloc(ctx, 1, sizeof **out + (size_t)regions * sizeof(lam_region));
  if (*out) {
    (*out)->count = regions;
    describe(input, runs, count, labels, *out);
  }
  lam_free(runs);
  return *out ? LAM_OK : LAM_ENOMEM;
}

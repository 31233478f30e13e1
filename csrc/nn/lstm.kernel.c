/* The LSTM's steps through time. A tile of a few samples by four vectors is summed in registers,
 * and goes through the cell's arithmetic while it is still in the first cache. */
#include "nn/lstm.h"

#include "nn/logistic.h"

enum {
  LANES = LAM_F32_LANES,
  PANEL = LAM_GATES * LANES,
  TILE_ROWS = 6,
  LINE = 16,               /* floats in a line of the cache */
  CACHED_WEIGHTS = 100000, /* as many stay in the second cache from one step to the next */
  SMALL_GROUP = 12,
  LARGE_GROUP = 96,
};

typedef lam_vf32 tile[TILE_ROWS][LAM_GATES];

/* A few samples that go through time together. */
typedef struct {
  lam_lstm_layout l;
  const lam_pass *pass;
  int64_t first, samples;
  float *records;
  int64_t stride; /* from one sample's records to the next's */
} group;

/* Hides a value's origin. Otherwise the compiler repeats a load in each of its uses, and is free to
 * fuse either product of a sum, so that tiles of different heights could round differently. */
LAM_INLINE lam_vf32 in_register(lam_vf32 x) {
#if defined(__x86_64__)
  __asm__("" : "+v"(x));
#elif defined(__aarch64__)
  __asm__("" : "+w"(x));
#endif
  return x;
}

LAM_INLINE int tile_rows(int64_t left) {
  return left >= TILE_ROWS ? TILE_ROWS : (int)lam_min(left, 3);
}

/* Rows of `a` times vectors [first, end) of a panel. The bounds are constants at each call. */
LAM_INLINE void multiply_vectors(int rows, int first, int end, const float *a, int64_t stride,
                                 const float *panel, int64_t depth, tile out) {
  tile sums = {0};
  for (int64_t k = 0; k < depth; k++) {
    lam_vf32 weights[LAM_GATES];
    LAM_UNROLL
    for (int v = first; v < end; v++)
      weights[v] = in_register(lam_load(panel + k * PANEL + (int64_t)v * LANES));
    LAM_UNROLL
    for (int i = 0; i < rows; i++) {
      lam_vf32 item = lam_splat(a[i * stride + k]);
      LAM_UNROLL
      for (int v = first; v < end; v++) sums[i][v] += item * weights[v];
    }
  }
  LAM_UNROLL
  for (int i = 0; i < rows; i++) {
    LAM_UNROLL
    for (int v = first; v < end; v++) out[i][v] = sums[i][v];
  }
}

/* In two halves where the sums, the weights and an item do not fit the registers. */
LAM_INLINE void multiply_fixed(int rows, int vectors, const float *a, int64_t stride,
                               const float *panel, int64_t depth, tile out) {
  int middle = (rows + 1) * vectors < LAM_VECTOR_REGISTERS ? vectors : 2;
  multiply_vectors(rows, 0, middle, a, stride, panel, depth, out);
  if (middle < vectors) multiply_vectors(rows, middle, vectors, a, stride, panel, depth, out);
}

LAM_INLINE void multiply_rows(int rows, int vectors, const float *a, int64_t stride,
                              const float *panel, int64_t depth, tile out) {
  if (rows == TILE_ROWS) multiply_fixed(TILE_ROWS, vectors, a, stride, panel, depth, out);
  else if (rows == 3) multiply_fixed(3, vectors, a, stride, panel, depth, out);
  else if (rows == 2) multiply_fixed(2, vectors, a, stride, panel, depth, out);
  else multiply_fixed(1, vectors, a, stride, panel, depth, out);
}

/* Out of line, so that nothing of the caller's competes with the sums for registers. */
__attribute__((noinline)) static void multiply(int rows, int vectors, const float *a,
                                               int64_t stride, const float *panel, int64_t depth,
                                               tile out) {
  if (vectors == 4) multiply_rows(rows, 4, a, stride, panel, depth, out);
  else if (vectors == 3) multiply_rows(rows, 3, a, stride, panel, depth, out);
  else if (vectors == 2) multiply_rows(rows, 2, a, stride, panel, depth, out);
  else multiply_rows(rows, 1, a, stride, panel, depth, out);
}

/* `count` is a constant. */
LAM_INLINE void hyperbolic_tangent(lam_vf32 x[], int count) {
  LAM_UNROLL
  for (int i = 0; i < count; i++) x[i] *= -2.88539008F; /* -2 / ln 2 */
  lam_logistic(x, count);
  LAM_UNROLL
  for (int i = 0; i < count; i++) x[i] = 2.0F * x[i] - 1.0F;
}

LAM_INLINE float *record_of(const group *g, int64_t step) {
  return g->records + (g->pass->plan->training ? step : step % 2) * g->l.record;
}

/* Asks for what one block of one record holds. The samples' records are too many streams for the
 * processor to foresee. */
LAM_INLINE void prefetch(const lam_lstm_layout *l, const float *record, int64_t unit) {
  for (int i = 0; i < PANEL; i += LINE) __builtin_prefetch(record + LAM_GATES * unit + i);
  __builtin_prefetch(record + l->cells + unit);
}

/* One block of units of `rows` samples, from the record `now` to `next`. `rows` is a constant. */
LAM_INLINE void advance_tile(const group *g, int rows, int64_t unit, float *now, float *next) {
  const lam_lstm_layout *l = &g->l;
  tile gates;
  lam_vf32 cells[TILE_ROWS];
  multiply(rows, LAM_GATES, now + l->operand, g->stride,
           g->pass->shared + LAM_GATES * unit * l->depth, l->depth, gates);
  LAM_UNROLL
  for (int i = 0; i < rows; i++) {
    lam_vf32 *gate = gates[i];
    float *record = now + i * g->stride;
    lam_logistic(gate, LAM_GATES);
    gate[LAM_GATE_CANDIDATE] = 2.0F * gate[LAM_GATE_CANDIDATE] - 1.0F;
    cells[i] = in_register(gate[LAM_GATE_INPUT] * gate[LAM_GATE_CANDIDATE]) +
               gate[LAM_GATE_FORGET] * lam_load(record + l->cells + unit);
    lam_store(next + i * g->stride + l->cells + unit, cells[i]);
    if (!g->pass->plan->training) continue;
    for (int64_t v = 0; v < LAM_GATES; v++)
      lam_store(record + LAM_GATES * unit + v * LANES, gate[v]);
    prefetch(l, record + 2 * l->record, unit);
    __builtin_prefetch(record + 2 * l->record + l->operand + unit);
  }
  hyperbolic_tangent(cells, rows);
  LAM_UNROLL
  for (int i = 0; i < rows; i++)
    lam_store(next + i * g->stride + l->operand + unit, gates[i][LAM_GATE_OUTPUT] * cells[i]);
}

/* The place of a step's output in a sample's, or a negative number if nobody reads it. */
LAM_INLINE int64_t output_place(const group *g, int64_t step) {
  return (step - g->l.steps + g->pass->plan->output.size[0]) * g->l.units;
}

LAM_INLINE int64_t output_width(const group *g) {
  return g->pass->plan->output.size[0] * g->l.units;
}

/* Completes z, over the padding of h. */
LAM_INLINE void read_inputs(const group *g, int64_t step) {
  const lam_lstm_layout *l = &g->l;
  for (int64_t i = 0; i < g->samples; i++) {
    const float *from = g->pass->input + ((g->first + i) * l->steps + step) * l->inputs;
    float *to = record_of(g, step) + i * g->stride + l->operand + l->units;
    if (l->inputs == 1) *to = *from;
    else memcpy(to, from, (size_t)l->inputs * sizeof *to);
    to[l->inputs] = 1;
  }
}

LAM_INLINE void step_forward(const group *g, int64_t step) {
  const lam_lstm_layout *l = &g->l;
  float *now = record_of(g, step);
  float *next = record_of(g, step + 1);
  read_inputs(g, step);
  for (int64_t unit = 0; unit < l->padded; unit += LANES) {
    for (int64_t i = 0, rows = 0; i < g->samples; i += rows) {
      int64_t at = i * g->stride;
      rows = tile_rows(g->samples - i);
      if (rows == TILE_ROWS) advance_tile(g, TILE_ROWS, unit, now + at, next + at);
      else if (rows == 3) advance_tile(g, 3, unit, now + at, next + at);
      else if (rows == 2) advance_tile(g, 2, unit, now + at, next + at);
      else advance_tile(g, 1, unit, now + at, next + at);
    }
  }
  int64_t place = output_place(g, step);
  for (int64_t i = 0; place >= 0 && i < g->samples; i++)
    memcpy(g->pass->output + (g->first + i) * output_width(g) + place,
           next + i * g->stride + l->operand, (size_t)l->units * sizeof(float));
}

/* Turns one block of a record's gates into the gradients of their arguments, given dh. `carried`
 * holds the part of dc that comes from later steps. */
LAM_INLINE void reverse_cells(const lam_lstm_layout *l, lam_vf32 dh, lam_vf32 squashed,
                              int64_t unit, float *record, float *carried) {
  lam_vf32 *gate = (lam_vf32 *)(record + LAM_GATES * unit);
  lam_vf32 input = gate[LAM_GATE_INPUT];
  lam_vf32 forget = gate[LAM_GATE_FORGET];
  lam_vf32 candidate = gate[LAM_GATE_CANDIDATE];
  lam_vf32 output = gate[LAM_GATE_OUTPUT];
  lam_vf32 before = lam_load(record + l->cells + unit);
  lam_vf32 dc = lam_load(carried + unit) + dh * output * (1.0F - squashed * squashed);
  gate[LAM_GATE_INPUT] = dc * input * (candidate - candidate * input);
  gate[LAM_GATE_FORGET] = dc * forget * (before - before * forget);
  gate[LAM_GATE_CANDIDATE] = dc * input * (1.0F - candidate * candidate);
  gate[LAM_GATE_OUTPUT] = dh * output * (squashed - squashed * output);
  lam_store(carried + unit, dc * forget);
  prefetch(l, record - 2 * l->record, unit);
}

/* dh = dy + d(i, f, g, o)' U^T for `vectors` blocks from `unit` on, and all that follows from it.
 */
LAM_INLINE void reverse_blocks(const group *g, int64_t step, int64_t unit, int vectors) {
  const lam_lstm_layout *l = &g->l;
  int64_t columns = LAM_GATES * l->padded;
  const float *panel = g->pass->shared + l->recurrent + unit / PANEL * PANEL * columns;
  int64_t place = output_place(g, step);
  for (int64_t first = 0; first < g->samples;) {
    tile dh;
    tile squashed;
    float *now = record_of(g, step) + first * g->stride;
    float *carried = record_of(g, l->steps) + first * g->stride + l->operand;
    int rows = tile_rows(g->samples - first);
    multiply(rows, vectors, now + l->record, g->stride, panel + unit % PANEL, columns, dh);
    for (int i = 0; i < rows; i++)
      for (int64_t v = 0, j = unit; v < vectors; v++, j += LANES) {
        squashed[i][v] = lam_load(now + i * g->stride + l->record + l->cells + j);
        if (place < 0) continue;
        const float *dy = g->pass->output_gradient + (g->first + first + i) * output_width(g);
        dh[i][v] += lam_load_some(dy + place + j, l->units - j);
      }
    for (int i = 0; i < rows; i++) hyperbolic_tangent(squashed[i], vectors);
    for (int i = 0; i < rows; i++)
      for (int64_t v = 0; v < vectors; v++)
        reverse_cells(l, dh[i][v], squashed[i][v], unit + v * LANES, now + i * g->stride,
                      carried + i * g->stride);
    first += rows;
  }
}

LAM_INLINE void step_backward(const group *g, int64_t step) {
  int64_t unit = 0;
  for (; unit + PANEL <= g->l.padded; unit += PANEL) reverse_blocks(g, step, unit, LAM_GATES);
  int64_t left = (g->l.padded - unit) / LANES;
  if (left == 3) reverse_blocks(g, step, unit, 3);
  else if (left == 2) reverse_blocks(g, step, unit, 2);
  else if (left == 1) reverse_blocks(g, step, unit, 1);
}

/* Clears floats [begin, end) of each sample's record. */
LAM_INLINE void clear(const group *g, int64_t step, int64_t begin, int64_t end) {
  for (int64_t i = 0; i < g->samples; i++)
    memset(record_of(g, step) + i * g->stride + begin, 0, (size_t)(end - begin) * sizeof(float));
}

static void run_forward(group g) {
  clear(&g, 0, g.l.cells, g.l.record);
  for (int64_t step = 0; step < g.l.steps; step++) step_forward(&g, step);
}

/* The last record has no step of its own, and lends its z to carry dc. */
static void run_backward(group g) {
  clear(&g, g.l.steps, 0, g.l.cells);
  clear(&g, g.l.steps, g.l.operand, g.l.record);
  for (int64_t step = g.l.steps - 1; step >= 0; step--) step_backward(&g, step);
}

/* Small groups keep their state in the first cache; large ones share each read of the weights. */
static void run_groups(const lam_lstm_layout *layout, const lam_pass *pass, void (*run)(group)) {
  uint64_t denormals = lam_denormals_flush();
  int64_t size = layout->recurrent <= CACHED_WEIGHTS ? SMALL_GROUP : LARGE_GROUP;
  group g = {.l = *layout, .pass = pass, .stride = pass->plan->workspace};
  for (; g.first < pass->samples; g.first += g.samples) {
    int64_t left = pass->samples - g.first;
    g.samples = left < size + size / 2 ? left : size;
    g.records = pass->workspace + g.first * g.stride;
    run(g);
  }
  lam_denormals_restore(denormals);
}

void LAM_KERNEL(lam_lstm_forward)(const lam_lstm_layout *layout, const lam_pass *pass) {
  run_groups(layout, pass, run_forward);
}

void LAM_KERNEL(lam_lstm_backward)(const lam_lstm_layout *layout, const lam_pass *pass) {
  run_groups(layout, pass, run_backward);
}

/* The product is cut into panels: a few vectors' width of B, short enough to stay in the first
 * cache while every row of A passes by. A tile of C stays in registers down the whole panel. */
#include "linalg/gemm.h"

#include "base/simd.h"

enum {
  LANES = LAM_F32_LANES,
  /* The sums, one row of the panel and one item of A fill the registers. */
  TILE_ROWS = LAM_VECTOR_REGISTERS == 32 ? 6 : 4,
  TILE_VECTORS = LAM_VECTOR_REGISTERS == 32 ? 4 : 3,
  TALL_ROWS = 8, /* a tile one vector wide needs this many sums to hide their latency */
  PAIR_ROWS = 6, /* and one two vectors wide has room for these */
  PANEL_WIDTH = TILE_VECTORS * LANES,
  PANEL_DEPTH = LANES == 16 ? 160 : 256,
  LONG_ROW = 256,
  MANY_ROWS = 48,
  BLOCK_ROWS = 384, /* of A, kept in the second cache from one panel to the next */
};

/* Where vector `v` of a panel starts. The last one steps back to end with the panel, so it repeats
 * some sums of its neighbour and needs no mask. Only a lone vector can be partly filled. */
LAM_INLINE int64_t column_of(int v, int vectors, int64_t columns) {
  return v > 0 && v == vectors - 1 ? columns - LANES : (int64_t)v * LANES;
}

/* Shuffles that interleave the lower (half 0) or upper (half 1) parts of two vectors: either their
 * quads of four items, or the items within each quad. Each is one instruction. */
#if LAM_VECTOR_BYTES == 64
#define EACH_QUAD(f, half) f(0, half), f(1, half), f(2, half), f(3, half)
#elif LAM_VECTOR_BYTES == 32
#define EACH_QUAD(f, half) f(0, half), f(1, half)
#else
#define EACH_QUAD(f, half) f(0, half)
#endif
#define RUN(i) (i), (i) + 1, (i) + 2, (i) + 3
#define ALTERNATE(i) (i), (i) + LANES, (i) + 1, (i) + 1 + LANES
#define QUADS(quad, half) RUN((quad) % 2 * LANES + (quad) / 2 * 4 + (half) * (LANES / 2))
#define ITEMS(quad, half) ALTERNATE(4 * (quad) + 2 * (half))
#define ZIP(a, b, unit, half) __builtin_shufflevector(a, b, EACH_QUAD(unit, half))

/* Each round trades one bit of the row's index for one bit of the column's. */
LAM_INLINE void transpose(lam_vf32 square[LANES]) {
  LAM_UNROLL
  for (int round = 1; round <= __builtin_ctz(LANES); round++) {
    int bit = LANES >> round;
    LAM_UNROLL
    for (int i = 0; i < LANES; i++) {
      if (i & bit) continue;
      lam_vf32 a = square[i];
      lam_vf32 b = square[i + bit];
      square[i] = bit >= 4 ? ZIP(a, b, QUADS, 0) : ZIP(a, b, ITEMS, 0);
      square[i + bit] = bit >= 4 ? ZIP(a, b, QUADS, 1) : ZIP(a, b, ITEMS, 1);
    }
  }
}

/* Copies one vector's width of a transposed B, from `column` on, into rows of `width`. */
LAM_INLINE void pack_transposed(const lam_product *p, int64_t column, int64_t width, float *panel) {
  const float *from = p->b + column * p->b_row;
  float *to = panel + column;
  for (int64_t next = 0; next < p->depth; next += LANES) {
    int64_t k = lam_min(next, p->depth - LANES);
    lam_vf32 square[LANES];
    LAM_UNROLL
    for (int j = 0; j < LANES; j++) square[j] = lam_load(from + j * p->b_row + k);
    transpose(square);
    LAM_UNROLL
    for (int j = 0; j < LANES; j++) lam_store(to + (k + j) * width, square[j]);
  }
}

/* For a panel too thin for whole vectors. */
LAM_INLINE void pack_items(const lam_product *p, int64_t width, float *panel) {
  int64_t depth_stride = p->b_transposed ? 1 : p->b_row;
  int64_t column_stride = p->b_transposed ? p->b_row : 1;
  if (p->columns < LANES) memset(panel, 0, (size_t)(p->depth * width) * sizeof *panel);
  for (int64_t j = 0; j < p->columns; j++)
    for (int64_t k = 0; k < p->depth; k++)
      panel[k * width + j] = p->b[k * depth_stride + j * column_stride];
}

/* Copies B into `panel`, and points the product at the copy. */
LAM_INLINE void pack(lam_product *p, int vectors, float *panel) {
  int64_t width = (int64_t)vectors * LANES;
  if (p->columns < LANES || (p->b_transposed && p->depth < LANES)) {
    pack_items(p, width, panel);
  } else if (p->b_transposed) {
    for (int v = 0; v < vectors; v++)
      pack_transposed(p, column_of(v, vectors, p->columns), width, panel);
  } else {
    for (int64_t k = 0; k < p->depth; k++) {
      LAM_UNROLL
      for (int v = 0; v < vectors; v++) {
        int64_t column = column_of(v, vectors, p->columns);
        lam_store(panel + k * width + column, lam_load(p->b + k * p->b_row + column));
      }
    }
  }
  p->b = panel;
  p->b_row = width;
}

/* B is read where it lies unless enough rows will reuse a copy. Long rows of B repay one soonest,
 * since they compete for the same sets of the cache. */
LAM_INLINE bool needs_packing(const lam_product *p) {
  if (p->b_transposed || p->columns < LANES) return true;
  return p->rows > (p->b_row < LONG_ROW ? MANY_ROWS : TILE_ROWS);
}

LAM_INLINE lam_vf32 load_vector(const float *row, int v, int vectors, int64_t columns) {
  return lam_load_some(row + column_of(v, vectors, columns), vectors > 1 ? LANES : columns);
}

/* `rows` and `vectors` are constants at each call, which lets the sums live in registers. */
LAM_INLINE void multiply_tile(const lam_product *p, int64_t first, int rows, int vectors) {
  const float *a = p->a + first * p->a_row;
  float *c = p->c + first * p->c_row;
  lam_vf32 sums[TALL_ROWS][TILE_VECTORS];
  LAM_UNROLL
  for (int i = 0; i < rows; i++) {
    const float *start = p->accumulate ? c + i * p->c_row : p->bias;
    LAM_UNROLL
    for (int v = 0; v < vectors; v++)
      sums[i][v] = start ? load_vector(start, v, vectors, p->columns) : lam_splat(0);
  }
  for (int64_t k = 0; k < p->depth; k++) {
    lam_vf32 b[TILE_VECTORS];
    LAM_UNROLL
    for (int v = 0; v < vectors; v++)
      b[v] = lam_load(p->b + k * p->b_row + column_of(v, vectors, p->columns));
    LAM_UNROLL
    for (int i = 0; i < rows; i++) {
      lam_vf32 item = lam_splat(a[i * p->a_row + k * p->a_depth]);
      LAM_UNROLL
      for (int v = 0; v < vectors; v++) sums[i][v] += item * b[v];
    }
  }
  LAM_UNROLL
  for (int i = 0; i < rows; i++) {
    LAM_UNROLL
    for (int v = 0; v < vectors; v++)
      lam_store_some(c + i * p->c_row + column_of(v, vectors, p->columns), sums[i][v],
                     vectors > 1 ? LANES : p->columns);
  }
}

LAM_INLINE void multiply_panel(lam_product p, int vectors, float *panel) {
  if (needs_packing(&p)) pack(&p, vectors, panel);
  int64_t row = 0;
  for (; vectors == 1 && row + TALL_ROWS <= p.rows; row += TALL_ROWS)
    multiply_tile(&p, row, TALL_ROWS, 1);
  /* Two rows left over would make a tile too small, so they wait to go as four and four. */
  for (; vectors == 2 && row + PAIR_ROWS <= p.rows && p.rows - row != PAIR_ROWS + 2;
       row += PAIR_ROWS)
    multiply_tile(&p, row, PAIR_ROWS, 2);
  for (; row + TILE_ROWS <= p.rows; row += TILE_ROWS) multiply_tile(&p, row, TILE_ROWS, vectors);
  for (; row + 2 <= p.rows; row += 2) multiply_tile(&p, row, 2, vectors);
  if (row < p.rows) multiply_tile(&p, row, 1, vectors);
}

/* Covers the columns with panels. The last two share what is left, so that neither is thin. */
static void multiply_block(const lam_product *block) {
  _Alignas(lam_vf32) float panel[PANEL_DEPTH * PANEL_WIDTH];
  lam_product p = *block;
  for (int64_t column = 0; column < block->columns; column += p.columns) {
    int64_t left = lam_ceil_div(block->columns - column, LANES);
    int64_t vectors = lam_min(left, TILE_VECTORS);
    if (left > TILE_VECTORS && left < 2 * (int64_t)TILE_VECTORS) vectors = left / 2;
    p.columns = lam_min(vectors * LANES, block->columns - column);
    p.b = block->b + column * (p.b_transposed ? p.b_row : 1);
    p.c = block->c + column;
    p.bias = block->bias ? block->bias + column : NULL;
    if (vectors == 1) multiply_panel(p, 1, panel);
    else if (vectors == 2) multiply_panel(p, 2, panel);
    else if (vectors == TILE_VECTORS) multiply_panel(p, TILE_VECTORS, panel);
    else multiply_panel(p, 3, panel);
  }
}

void LAM_KERNEL(lam_gemm)(const lam_product *product) {
  uint64_t denormals = lam_denormals_flush();
  int64_t slices = lam_max(1, lam_ceil_div(product->depth, PANEL_DEPTH));
  lam_product block = *product;
  for (int64_t row = 0; row < product->rows; row += BLOCK_ROWS) {
    block.rows = lam_min(BLOCK_ROWS, product->rows - row);
    block.c = product->c + row * block.c_row;
    for (int64_t slice = 0, k = 0; slice < slices; slice++, k += block.depth) {
      block.depth = (product->depth - k) / (slices - slice);
      block.a = product->a + row * block.a_row + k * block.a_depth;
      block.b = product->b + k * (block.b_transposed ? 1 : block.b_row);
      block.accumulate = product->accumulate || slice > 0;
      multiply_block(&block);
    }
  }
  lam_denormals_restore(denormals);
}

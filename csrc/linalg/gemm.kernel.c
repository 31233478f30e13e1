/* The product is cut into panels: a few vectors' width of B, short enough to stay in the first
 * cache while every row of A passes by. A tile of C stays in registers down the whole panel. */
#include "linalg/gemm.h"

#include "base/simd_items.h"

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

/* Copies one vector's width of a transposed B, from `column` on, into rows of `width`. */
LAM_INLINE void pack_transposed(const lam_product *p, int64_t column, int64_t width, float *panel) {
  const float *from = p->b + column * p->b_row;
  float *to = panel + column;
  for (int64_t next = 0; next < p->depth; next += LANES) {
    int64_t k = lam_min(next, p->depth - LANES);
    lam_items square[LANES];
    LAM_UNROLL
    for (int j = 0; j < LANES; j++) square[j] = lam_items_load(from, LAM_F32, j * p->b_row + k);
    lam_items_transpose(square, LAM_F32);
    LAM_UNROLL
    for (int j = 0; j < LANES; j++) lam_items_store(to, LAM_F32, (k + j) * width, square[j]);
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

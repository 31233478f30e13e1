/* Direct convolution. A tile's rows are consecutive pixels, which may run over the end of an
 * image's row. Each reads its neighbours through a pointer, so no padded copy of the image is made.
 */
#include "nn/conv.h"

#include "nn/conv_tile.h"

enum { LANES = LAM_F32_LANES };

/* One panel of the output channels. */
typedef struct {
  const float *filter, *zeros, *bias;
  float *output;
} panel;

static int64_t depth_of(const lam_convolution *conv) {
  return conv->size * conv->size * conv->inputs;
}

static void pack_panel(const lam_convolution *conv, const float *weights, bool adjoint,
                       int64_t first, lam_tile tile, float *to) {
  int64_t taps = conv->size * conv->size;
  int64_t input_stride = adjoint ? 1 : conv->outputs;
  int64_t output_stride = adjoint ? conv->inputs : 1;
  for (int64_t tap = 0; tap < taps; tap++) {
    const float *matrix = weights + (adjoint ? taps - 1 - tap : tap) * conv->inputs * conv->outputs;
    for (int64_t k = 0; k < conv->inputs; k++)
      for (int v = 0; v < tile.vectors; v++, to += LANES) {
        const float *from =
            matrix + k * input_stride + (first + lam_tile_channel(tile, v)) * output_stride;
        for (int j = 0; j < LANES; j++) to[j] = j < tile.width ? from[j * output_stride] : 0;
      }
  }
}

void LAM_KERNEL(lam_conv_pack)(const lam_convolution *conv, const float *weights, bool adjoint,
                               float *filter) {
  for (int64_t first = 0, width = 0; first < conv->outputs; first += width) {
    width = lam_panel_width(conv->outputs - first);
    pack_panel(conv, weights, adjoint, first, lam_tile_of((int)lam_ceil_div(width, LANES), width),
               filter + first * depth_of(conv));
  }
  memset(filter + depth_of(conv) * lam_round_up(conv->outputs, LANES), 0,
         (size_t)conv->inputs * sizeof *filter);
}

/* Adds `depth` items from each pixel, times as many rows of the filter. Returns its next row. */
LAM_INLINE const float *add_run(lam_tile tile, lam_tile_sums sums, const float *const pixels[],
                                int64_t depth, const float *filter) {
  _Pragma("GCC unroll 2") for (int64_t k = 0; k < depth; k++) {
    lam_vf32 weights[LAM_TILE_VECTORS];
    LAM_UNROLL
    for (int v = 0; v < tile.vectors; v++, filter += LANES) weights[v] = lam_load(filter);
    LAM_UNROLL
    for (int i = 0; i < tile.rows; i++) lam_tile_add(tile, sums[i], pixels[i][k], weights);
  }
  return filter;
}

LAM_INLINE bool has_row(const lam_convolution *conv, int64_t row) {
  return row >= -conv->above && row < conv->rows + conv->below;
}

/* Away from the sides, the taps of one row of the filter read one run of memory. */
LAM_INLINE void add_inside(const lam_convolution *conv, const panel *p, lam_tile tile,
                           lam_tile_sums sums, int64_t row, int64_t col) {
  int64_t reach = conv->size / 2;
  int64_t run = conv->size * conv->inputs;
  for (int64_t y = row - reach; y <= row + reach; y++) {
    if (!has_row(conv, y)) continue;
    const float *pixels[LAM_TILE_ROWS];
    LAM_UNROLL
    for (int i = 0; i < tile.rows; i++)
      pixels[i] = conv->input + (y * conv->cols + col + i - reach) * conv->inputs;
    add_run(tile, sums, pixels, run, p->filter + (y - row + reach) * run * tile.vectors * LANES);
  }
}

LAM_INLINE void add_at_side(const lam_convolution *conv, const panel *p, lam_tile tile,
                            lam_tile_sums sums, int64_t row, int64_t col) {
  int64_t reach = conv->size / 2;
  int64_t rows[LAM_TILE_ROWS];
  int64_t cols[LAM_TILE_ROWS];
  for (int i = 0; i < tile.rows; i++, col++) {
    if (col == conv->cols) col = 0, row++;
    rows[i] = row;
    cols[i] = col;
  }
  const float *filter = p->filter;
  for (int64_t down = -reach; down <= reach; down++)
    for (int64_t right = -reach; right <= reach; right++) {
      const float *pixels[LAM_TILE_ROWS];
      LAM_UNROLL
      for (int i = 0; i < tile.rows; i++) {
        int64_t y = rows[i] + down;
        int64_t x = cols[i] + right;
        bool inside = has_row(conv, y) && x >= 0 && x < conv->cols;
        pixels[i] = inside ? conv->input + (y * conv->cols + x) * conv->inputs : p->zeros;
      }
      filter = add_run(tile, sums, pixels, conv->inputs, filter);
    }
}

LAM_INLINE void apply_panel(const lam_convolution *conv, const panel *p, lam_tile tile) {
  int64_t reach = conv->size / 2;
  int64_t count = conv->rows * conv->cols;
  lam_vf32 bias[LAM_TILE_VECTORS] = {0};
  if (p->bias) lam_tile_load(tile, p->bias, bias);
  for (int64_t first = 0, row = 0, col = 0; first < count; first += tile.rows) {
    lam_tile_sums sums;
    LAM_UNROLL
    for (int i = 0; i < tile.rows; i++) {
      LAM_UNROLL
      for (int v = 0; v < tile.vectors; v++) sums[i][v] = bias[v];
    }
    if (col >= reach && col + tile.rows + reach <= conv->cols)
      add_inside(conv, p, tile, sums, row, col);
    else add_at_side(conv, p, tile, sums, row, col);
    LAM_UNROLL
    for (int i = 0; i < tile.rows; i++)
      if (first + i < count) lam_tile_store(tile, p->output + (first + i) * conv->outputs, sums[i]);
    for (col += tile.rows; col >= conv->cols; col -= conv->cols) row++;
  }
}

void LAM_KERNEL(lam_conv_apply)(const lam_convolution *conv, const float *filter, const float *bias,
                                float *output) {
  uint64_t denormals = lam_denormals_flush();
  for (int64_t first = 0, width = 0; first < conv->outputs; first += width) {
    width = lam_panel_width(conv->outputs - first);
    panel p = {.filter = filter + first * depth_of(conv),
               .zeros = filter + depth_of(conv) * lam_round_up(conv->outputs, LANES),
               .bias = bias ? bias + first : NULL,
               .output = output + first};
    int64_t vectors = lam_ceil_div(width, LANES);
    if (vectors == 1) apply_panel(conv, &p, lam_tile_of(1, width));
    else if (vectors == 2) apply_panel(conv, &p, lam_tile_of(2, width));
    else apply_panel(conv, &p, lam_tile_of(3, width));
  }
  lam_denormals_restore(denormals);
}

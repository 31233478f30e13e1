/* The gradient of a convolution's weights: for each tap, dW = x^T dy over the pixels whose
 * neighbour at that tap is inside the image. A tile's rows are input channels. */
#include "nn/conv.h"
#include "nn/conv_tile.h"

/* Of x and dy together. A strip of rows this large stays in the first cache for all the taps. */
enum { STRIP_FLOATS = 6144, SHORT_TILE = 4 };

/* A rectangle of pixels, and the matrix of the tap that pairs them. */
typedef struct {
  int64_t rows, cols;
  const float *x, *dy;
  float *dw;
} overlap;

LAM_INLINE void add_tile(const lam_convolution *conv, const overlap *o, lam_tile tile,
                         int64_t channel) {
  int64_t inputs = conv->inputs;
  int64_t outputs = conv->outputs;
  float *dw = o->dw + channel * outputs;
  lam_tile_sums sums;
  LAM_UNROLL
  for (int i = 0; i < tile.rows; i++) lam_tile_load(tile, dw + i * outputs, sums[i]);
  for (int64_t row = 0; row < o->rows; row++) {
    const float *x = o->x + row * conv->cols * inputs + channel;
    const float *dy = o->dy + row * conv->cols * outputs;
    for (int64_t col = 0; col < o->cols; col++) {
      lam_vf32 factors[LAM_TILE_VECTORS];
      lam_tile_load(tile, dy + col * outputs, factors);
      LAM_UNROLL
      for (int i = 0; i < tile.rows; i++) lam_tile_add(tile, sums[i], x[col * inputs + i], factors);
    }
  }
  LAM_UNROLL
  for (int i = 0; i < tile.rows; i++) lam_tile_store(tile, dw + i * outputs, sums[i]);
}

/* Two channels left over would make a tile too small, so they wait to go in short ones. */
LAM_INLINE void add_panel(const lam_convolution *conv, const overlap *o, lam_tile tile) {
  int64_t channel = 0;
  for (; channel + tile.rows <= conv->inputs && conv->inputs - channel != tile.rows + 2;
       channel += tile.rows)
    add_tile(conv, o, tile, channel);
  for (; channel + SHORT_TILE <= conv->inputs; channel += SHORT_TILE)
    add_tile(conv, o, (lam_tile){SHORT_TILE, tile.vectors, tile.width}, channel);
  for (; channel < conv->inputs; channel++)
    add_tile(conv, o, (lam_tile){1, tile.vectors, tile.width}, channel);
}

static void add_overlap(const lam_convolution *conv, overlap o) {
  for (int64_t left = conv->outputs, width = 0; left > 0; left -= width) {
    width = lam_panel_width(left);
    int64_t vectors = lam_ceil_div(width, LAM_F32_LANES);
    if (width == LAM_F32_LANES) add_panel(conv, &o, lam_tile_of(1, LAM_F32_LANES));
    else if (vectors == 1) add_panel(conv, &o, lam_tile_of(1, width));
    else if (vectors == 2) add_panel(conv, &o, lam_tile_of(2, width));
    else add_panel(conv, &o, lam_tile_of(3, width));
    o.dy += width;
    o.dw += width;
  }
}

static void add_strip(const lam_convolution *conv, int64_t begin, int64_t end, const float *dy,
                      float *dw) {
  int64_t reach = conv->size / 2;
  for (int64_t down = -reach; down <= reach; down++)
    for (int64_t right = -reach; right <= reach; right++, dw += conv->inputs * conv->outputs) {
      int64_t top = lam_max(begin, -down);
      int64_t left = lam_max(0, -right);
      overlap o = {.rows = lam_min(end, conv->rows - down) - top,
                   .cols = lam_min(conv->cols, conv->cols - right) - left,
                   .dw = dw};
      if (o.rows < 1 || o.cols < 1) continue;
      o.x = conv->input + ((top + down) * conv->cols + left + right) * conv->inputs;
      o.dy = dy + (top * conv->cols + left) * conv->outputs;
      add_overlap(conv, o);
    }
}

void LAM_KERNEL(lam_conv_weight_gradient)(const lam_convolution *conv, const float *dy, float *dw) {
  uint64_t denormals = lam_denormals_flush();
  memset(dw, 0, (size_t)(conv->size * conv->size * conv->inputs * conv->outputs) * sizeof *dw);
  int64_t strip = lam_max(1, STRIP_FLOATS / (conv->cols * (conv->inputs + conv->outputs)));
  for (int64_t row = 0; row < conv->rows; row += strip)
    add_strip(conv, row, lam_min(row + strip, conv->rows), dy, dw);
  lam_denormals_restore(denormals);
}

/* Row by row, which keeps both the rounding error and the chains of additions short. */
void LAM_KERNEL(lam_conv_bias_gradient)(const lam_convolution *conv, const float *dy, float *db) {
  uint64_t denormals = lam_denormals_flush();
  int64_t channels = conv->outputs;
  for (int64_t next = 0; next < channels; next += LAM_F32_LANES) {
    int64_t j = lam_max(0, lam_min(next, channels - LAM_F32_LANES));
    lam_vf32 total = {0};
    for (int64_t row = 0; row < conv->rows; row++) {
      lam_vf32 sum = {0};
      for (int64_t col = 0; col < conv->cols; col++)
        sum += lam_load_some(dy + (row * conv->cols + col) * channels + j, channels);
      total += sum;
    }
    lam_store_some(db + j, total, channels);
  }
  lam_denormals_restore(denormals);
}

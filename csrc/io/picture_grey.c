/* Turns decoded samples into grey pixels. */
#include <string.h>

#include "base/memory.h"
#include "io/picture_codec.h"

/* The weights of ITU-R BT.601 in 65536ths. They sum to one, so a grey colour keeps its value. */
enum { RED = 19595, GREEN = 38470, BLUE = 7471, ONE = 65536 };

static inline uint32_t luminance(uint32_t red, uint32_t green, uint32_t blue) {
  return (RED * red + GREEN * green + BLUE * blue + ONE / 2) / ONE;
}

static inline uint32_t load(const void *data, lam_dtype dtype, int64_t i) {
  return dtype == LAM_U8 ? ((const uint8_t *)data)[i] : ((const uint16_t *)data)[i];
}

static inline void store(void *data, lam_dtype dtype, int64_t i, uint32_t value) {
  if (dtype == LAM_U8) ((uint8_t *)data)[i] = (uint8_t)value;
  else ((uint16_t *)data)[i] = (uint16_t)value;
}

lam_status lam_picture_check_size(lam_context *ctx, int64_t rows, int64_t cols) {
  if (rows >= 1 && cols >= 1 && rows <= LAM_PICTURE_MAX_PIXELS / cols) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "an image must have 1 to 2^28 pixels, got %" PRId64 " rows of %" PRId64, rows,
                  cols);
}

/* Deflate packs at most 1,032 to 1, and a 1-bit sample unpacks to a byte. */
lam_status lam_picture_check_claim(lam_context *ctx, const lam_picture *picture, int64_t bytes) {
  enum { HARMLESS_BYTES = 32 << 20, MOST_PACKING = 1 << 14 };
  if (bytes <= HARMLESS_BYTES || bytes / MOST_PACKING <= picture->file_bytes) return LAM_OK;
  return lam_fail(ctx, LAM_EIO, "it is too short for the %" PRId64 " MiB of pixels that it states",
                  bytes >> 20);
}

lam_status lam_picture_allocate(lam_context *ctx, lam_picture *picture, int64_t rows, int64_t cols,
                                int bits) {
  LAM_TRY(lam_picture_check_size(ctx, rows, cols));
  lam_dtype dtype = bits <= 8 ? LAM_U8 : bits <= 16 ? LAM_U16 : LAM_F32;
  LAM_TRY(lam_picture_check_claim(ctx, picture, rows * cols * (int64_t)lam_dtype_size(dtype)));
  const lam_array *frame = picture->frame;
  bool fits = frame && frame->dtype == dtype && frame->shape[0] == rows && frame->shape[1] == cols;
  if (!fits) picture->pixels = lam_alloc(ctx, rows * cols, lam_dtype_size(dtype));
  if (!fits && !picture->pixels) return LAM_ENOMEM;
  picture->grey =
      fits ? *frame : lam_array_over(picture->pixels, dtype, 2, (const int64_t[]){rows, cols});
  picture->bits = bits;
  return LAM_OK;
}

lam_pixel_run lam_pixel_run_over(const void *samples, lam_dtype dtype, bool colour, int64_t step,
                                 int64_t count) {
  lam_pixel_run run = {.step = step, .count = count};
  for (size_t c = 0; c < (colour ? 3 : 1); c++)
    run.channel[c] = (const char *)samples + c * lam_dtype_size(dtype);
  return run;
}

static void mix_floats(float *out, const float *red, const float *green, const float *blue,
                       int64_t step, int64_t count) {
  for (int64_t i = 0, at = 0; i < count; i++, at += step)
    out[i] = (float)(((double)red[at] * RED + (double)green[at] * GREEN + (double)blue[at] * BLUE) /
                     ONE);
}

void lam_picture_put(lam_picture *picture, int64_t row, int64_t col, lam_pixel_run run) {
  lam_dtype dtype = picture->grey.dtype;
  void *out = lam_array_at(&picture->grey, row * picture->grey.shape[1] + col);
  const void *red = run.channel[0];
  const void *green = run.channel[1] ? run.channel[1] : red;
  const void *blue = run.channel[2] ? run.channel[2] : red;
  if (green == red && run.step == 1) memcpy(out, red, (size_t)run.count * lam_dtype_size(dtype));
  else if (dtype == LAM_F32) mix_floats(out, red, green, blue, run.step, run.count);
  else
    for (int64_t i = 0, at = 0; i < run.count; i++, at += run.step)
      store(out, dtype, i,
            luminance(load(red, dtype, at), load(green, dtype, at), load(blue, dtype, at)));
}

static lam_status look_up(lam_context *ctx, lam_picture *picture, const uint16_t *levels,
                          int64_t entries, int bits) {
  lam_array indices = picture->grey;
  picture->pixels = NULL;
  lam_status status = lam_picture_allocate(ctx, picture, indices.shape[0], indices.shape[1], bits);
  lam_array grey = picture->grey;
  for (int64_t i = 0, count = lam_array_count(&grey); status == LAM_OK && i < count; i++) {
    uint32_t index = load(indices.data, indices.dtype, i);
    if (index < entries) store(grey.data, grey.dtype, i, levels[index]);
    else status = lam_fail(ctx, LAM_EIO, "a pixel names a colour that the palette does not have");
  }
  lam_free(indices.data);
  return status;
}

lam_status lam_picture_apply_palette(lam_context *ctx, lam_picture *picture,
                                     const uint16_t *const palette[3], int64_t entries, int bits) {
  uint16_t *levels = lam_alloc(ctx, entries, sizeof *levels);
  if (!levels) return LAM_ENOMEM;
  bool identity = bits == picture->bits && entries == 1 << bits; /* as cameras write grey */
  for (int64_t i = 0; i < entries; i++) {
    levels[i] = (uint16_t)luminance(palette[0][i], palette[1][i], palette[2][i]);
    identity &= levels[i] == i;
    picture->colour |= palette[0][i] != palette[1][i] || palette[1][i] != palette[2][i];
  }
  lam_status status = identity ? LAM_OK : look_up(ctx, picture, levels, entries, bits);
  lam_free(levels);
  return status;
}

void lam_picture_invert(lam_picture *picture) {
  lam_array grey = picture->grey;
  uint32_t white = (1U << picture->bits) - 1;
  for (int64_t i = 0, count = lam_array_count(&grey); i < count; i++)
    store(grey.data, grey.dtype, i, white - load(grey.data, grey.dtype, i));
}

static void reverse_axis(lam_array *grey, int axis) {
  grey->data = lam_array_at(grey, (grey->shape[axis] - 1) * grey->stride[axis]);
  grey->stride[axis] = -grey->stride[axis];
}

void lam_picture_turn_upright(lam_picture *picture, int orientation) {
  enum { TOP_RIGHT = 2, BOTTOM_RIGHT, BOTTOM_LEFT }; /* where the first stored pixel belongs */
  lam_array stored = picture->grey, *grey = &picture->grey;
  if (orientation > BOTTOM_LEFT) { /* the same four again, with rows and columns exchanged */
    for (int axis = 0; axis < 2; axis++) {
      grey->shape[axis] = stored.shape[1 - axis];
      grey->stride[axis] = stored.stride[1 - axis];
    }
    orientation -= BOTTOM_LEFT;
  }
  if (orientation == BOTTOM_RIGHT || orientation == BOTTOM_LEFT) reverse_axis(grey, 0);
  if (orientation == BOTTOM_RIGHT || orientation == TOP_RIGHT) reverse_axis(grey, 1);
}

/* The picture formats, and what they share. Their messages give the cause but not the file. */
#ifndef LAM_PICTURE_CODEC_H
#define LAM_PICTURE_CODEC_H

#include "io/file.h"
#include "io/picture.h"

enum { LAM_PICTURE_MAX_PIXELS = 1 << 28 };

#define LAM_PICTURE_CUT_SHORT "the file is cut short"

/* Fills `picture` from an unread file of `size` bytes. The caller frees it, even on failure. */
typedef lam_status lam_picture_reader(lam_context *ctx, FILE *file, int64_t size,
                                      lam_picture *picture);

lam_picture_reader lam_png_read, lam_tiff_read, lam_jpeg_read, lam_bmp_read;

lam_file_writer lam_png_write, lam_tiff_write; /* of a lam_picture_content with three axes */

/* Puts a frame's number before the message of a failure. Returns `status`. */
lam_status lam_picture_name_frame(lam_context *ctx, lam_status status, int64_t number);

/* The file's first `size` bytes. The caller frees *bytes, even on failure. */
lam_status lam_picture_load(lam_context *ctx, FILE *file, int64_t size, uint8_t **bytes);

lam_status lam_picture_check_size(lam_context *ctx, int64_t rows, int64_t cols);

/* Fails if the file cannot hold `bytes` of pixels, so that a damaged size takes no memory. */
lam_status lam_picture_check_claim(lam_context *ctx, const lam_picture *picture, int64_t bytes);

/* Checks the size and allocates the pixels: u8 up to 8 bits, u16 up to 16, and otherwise f32. */
lam_status lam_picture_allocate(lam_context *ctx, lam_picture *picture, int64_t rows, int64_t cols,
                                int bits);

/* A run of pixels whose samples have the picture's type. */
typedef struct {
  const void *channel[3]; /* red, green and blue; or grey, then NULL */
  int64_t step;           /* samples from one pixel to the next */
  int64_t count;
} lam_pixel_run;

/* `count` pixels of `step` adjacent samples. Samples after the grey or the blue are left out. */
lam_pixel_run lam_pixel_run_over(const void *samples, lam_dtype dtype, bool colour, int64_t step,
                                 int64_t count);

/* Stores the run's grey values from (row, col) rightwards. */
void lam_picture_put(lam_picture *picture, int64_t row, int64_t col, lam_pixel_run run);

/* Replaces each pixel, an index, by the luminance of that entry. The entries have `bits` bits. */
lam_status lam_picture_apply_palette(lam_context *ctx, lam_picture *picture,
                                     const uint16_t *const palette[3], int64_t entries, int bits);

/* Exchanges black and white in a picture of integers. */
void lam_picture_invert(lam_picture *picture);

/* Takes TIFF's orientation, 1 to 8. Only the view changes, so this comes last. */
void lam_picture_turn_upright(lam_picture *picture, int orientation);

/* The sample at `index` in a row of samples of 1 to 16 bits, packed from the highest bit down. */
static inline uint32_t lam_packed_sample(const uint8_t *row, int64_t index, int bits) {
  int64_t start = index * bits, end = start + bits;
  uint32_t window = 0;
  for (int64_t byte = start / 8; byte * 8 < end; byte++) window = window << 8 | row[byte];
  return window >> (-end & 7) & ((1U << bits) - 1);
}

#endif

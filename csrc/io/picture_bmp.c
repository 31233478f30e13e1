/* BMP files. stb_image decodes direct colour, once the file is known to be whole: it would read a
 * missing byte as 0. Palettes go the way of the other formats', since it does not check indices. */
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/picture_codec.h"

enum { FILE_HEADER = 14, INFO_HEADER = 40, PALETTE_ENTRY = 4, PLAIN = 0, BIT_FIELDS = 3 };

typedef struct {
  int64_t rows, cols;
  int bits;
  bool top_down;
  int64_t palette_at, pixels_at, row_bytes, end;
} layout;

static int64_t integer_at(const uint8_t *bytes) {
  return (int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24);
}

static lam_status read_layout(lam_context *ctx, FILE *file, int64_t size, layout *out) {
  uint8_t header[FILE_HEADER + INFO_HEADER];
  if (fread(header, sizeof header, 1, file) != 1)
    return lam_fail(ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  layout l = {.pixels_at = integer_at(header + 10),
              .palette_at = FILE_HEADER + integer_at(header + 14),
              .cols = integer_at(header + 18),
              .rows = llabs(integer_at(header + 22)),
              .top_down = integer_at(header + 22) < 0,
              .bits = header[28] | header[29] << 8};
  int64_t compression = integer_at(header + 30);
  bool known_depth = l.bits == 1 || l.bits == 4 || (l.bits % 8 == 0 && l.bits && l.bits <= 32);
  if (l.palette_at < (int64_t)sizeof header || l.pixels_at < l.palette_at || !known_depth)
    return lam_fail(ctx, LAM_EIO, "its BMP header is damaged or of an unknown kind");
  if (compression != PLAIN && compression != BIT_FIELDS)
    return lam_fail(ctx, LAM_EIO, "compressed BMP files are not supported; save it as PNG");
  LAM_TRY(lam_picture_check_size(ctx, l.rows, l.cols));
  l.row_bytes = lam_ceil_div(l.cols * l.bits, 32) * 4;
  l.end = l.pixels_at + l.rows * l.row_bytes;
  if (l.end > lam_min(size, INT_MAX)) return lam_fail(ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  *out = l;
  return LAM_OK;
}

static lam_status decode_indexed(lam_context *ctx, const layout *l, const uint8_t *bytes,
                                 lam_picture *picture) {
  for (int64_t row = 0; row < l->rows; row++) {
    const uint8_t *stored = bytes + l->pixels_at + row * l->row_bytes;
    uint8_t *indices =
        lam_array_at(&picture->grey, (l->top_down ? row : l->rows - 1 - row) * l->cols);
    if (l->bits == 8) memcpy(indices, stored, (size_t)l->cols);
    else
      for (int64_t col = 0; col < l->cols; col++)
        indices[col] = (uint8_t)lam_packed_sample(stored, col, l->bits);
  }
  uint16_t red[256], green[256], blue[256];
  int64_t entries = lam_min((l->pixels_at - l->palette_at) / PALETTE_ENTRY, 1 << l->bits);
  for (int64_t i = 0; i < entries; i++) {
    const uint8_t *entry = bytes + l->palette_at + i * PALETTE_ENTRY;
    blue[i] = entry[0];
    green[i] = entry[1];
    red[i] = entry[2];
  }
  return lam_picture_apply_palette(ctx, picture, (const uint16_t *[]){red, green, blue}, entries,
                                   8);
}

static lam_status decode_direct(lam_context *ctx, const layout *l, const uint8_t *bytes,
                                lam_picture *picture) {
  int64_t count = l->rows * l->cols;
  LAM_TRY(lam_memory_check(ctx, (double)count * STBI_rgb));
  int cols = 0, rows = 0;
  uint8_t *rgb = stbi_load_from_memory(bytes, (int)l->end, &cols, &rows, NULL, STBI_rgb);
  if (!rgb) return lam_fail(ctx, LAM_EIO, "%s", stbi_failure_reason());
  picture->colour = true;
  lam_picture_put(picture, 0, 0, lam_pixel_run_over(rgb, LAM_U8, true, STBI_rgb, count));
  stbi_image_free(rgb);
  return LAM_OK;
}

lam_status lam_bmp_read(lam_context *ctx, FILE *file, int64_t size, lam_picture *picture) {
  layout l;
  LAM_TRY(read_layout(ctx, file, size, &l));
  LAM_TRY(lam_picture_allocate(ctx, picture, l.rows, l.cols, 8));
  uint8_t *bytes = NULL;
  lam_status status = lam_picture_load(ctx, file, l.end, &bytes);
  if (status == LAM_OK)
    status = (l.bits <= 8 ? decode_indexed : decode_direct)(ctx, &l, bytes, picture);
  lam_free(bytes);
  return status;
}

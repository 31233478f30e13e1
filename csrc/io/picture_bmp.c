/* BMP files, through stb_image. It reads a missing byte as 0 and a missing palette entry from
 * uninitialised memory, so the file is checked against its header first. */
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>

#include "base/memory.h"
#include "io/picture_codec.h"

enum { FILE_HEADER = 14, INFO_HEADER = 40, PALETTE_ENTRY = 4, PLAIN = 0, BIT_FIELDS = 3 };

typedef struct {
  int64_t rows, cols;
  int bits;
  int64_t palette_at, entries; /* no entries above 8 bits */
  int64_t pixels_at, row_bytes, end;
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
              .rows = llabs(integer_at(header + 22)), /* negative for top-down */
              .bits = header[28] | header[29] << 8};
  int64_t compression = integer_at(header + 30);
  bool known_depth = l.bits == 1 || l.bits == 4 || (l.bits % 8 == 0 && l.bits && l.bits <= 32);
  if (l.palette_at < (int64_t)sizeof header || l.pixels_at < l.palette_at || !known_depth)
    return lam_fail(ctx, LAM_EIO, "its BMP header is damaged or of an unknown kind");
  if (compression != PLAIN && compression != BIT_FIELDS)
    return lam_fail(ctx, LAM_EIO, "compressed BMP files are not supported; save it as PNG");
  LAM_TRY(lam_picture_check_size(ctx, l.rows, l.cols));
  l.entries = l.bits <= 8 ? (l.pixels_at - l.palette_at) / PALETTE_ENTRY : 0;
  l.row_bytes = lam_ceil_div(l.cols * l.bits, 32) * 4;
  l.end = l.pixels_at + l.rows * l.row_bytes;
  if (l.end > lam_min(size, INT_MAX)) return lam_fail(ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  *out = l;
  return LAM_OK;
}

static bool fits_palette(const layout *l, const uint8_t *bytes) {
  if (l->bits > 8 || l->entries >= 1 << l->bits) return true;
  for (int64_t at = l->pixels_at; at < l->end; at += l->row_bytes)
    for (int64_t col = 0; col < l->cols; col++)
      if (lam_packed_sample(bytes + at, col, l->bits) >= l->entries) return false;
  return true;
}

static bool has_colour(const layout *l, const uint8_t *bytes) {
  for (int64_t i = 0; i < l->entries; i++) {
    const uint8_t *entry = bytes + l->palette_at + i * PALETTE_ENTRY;
    if (entry[0] != entry[1] || entry[1] != entry[2]) return true;
  }
  return l->bits > 8;
}

static lam_status decode(lam_context *ctx, const layout *l, const uint8_t *bytes,
                         lam_picture *picture) {
  if (!fits_palette(l, bytes)) return lam_fail(ctx, LAM_EIO, LAM_PICTURE_PAST_PALETTE);
  picture->colour = has_colour(l, bytes);
  LAM_TRY(lam_picture_allocate(ctx, picture, l->rows, l->cols, 8));
  int64_t count = l->rows * l->cols;
  LAM_TRY(lam_memory_check(ctx, (double)count * STBI_rgb));
  int cols = 0, rows = 0;
  uint8_t *rgb = stbi_load_from_memory(bytes, (int)l->end, &cols, &rows, NULL, STBI_rgb);
  if (!rgb) return lam_fail(ctx, LAM_EIO, "%s", stbi_failure_reason());
  lam_picture_put(picture, 0, 0, lam_pixel_run_over(rgb, LAM_U8, picture->colour, STBI_rgb, count));
  stbi_image_free(rgb);
  return LAM_OK;
}

lam_status lam_bmp_read(lam_context *ctx, FILE *file, int64_t size, lam_picture *picture) {
  layout l;
  LAM_TRY(read_layout(ctx, file, size, &l));
  uint8_t *bytes = lam_alloc(ctx, l.end, 1);
  if (!bytes) return LAM_ENOMEM;
  rewind(file);
  lam_status status = fread(bytes, (size_t)l.end, 1, file) == 1
                          ? decode(ctx, &l, bytes, picture)
                          : lam_fail(ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  lam_free(bytes);
  return status;
}

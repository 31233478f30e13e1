/* PNG files, through libpng. It reports an error by jumping back to setjmp. */
#include <png.h>
#include <zlib.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "io/picture_codec.h"

typedef struct {
  lam_context *ctx;
  png_structp png;
  png_infop info;
  uint8_t *rows;
} codec;

static void on_error(png_structp png, const char *message) {
  lam_explain(png_get_error_ptr(png), "%s", message);
  png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

static void use_native_byte_order(png_structp png) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

static void read_bytes(png_structp png, uint8_t *bytes, size_t count) {
  if (fread(bytes, 1, count, png_get_io_ptr(png)) != count) png_error(png, LAM_PICTURE_CUT_SHORT);
}

/* Each pass of an interlaced file adds to every row, so all its rows are kept. */
static lam_status read_rows(codec *c, bool colour, lam_picture *picture) {
  png_set_packing(c->png);
  use_native_byte_order(c->png);
  int passes = png_set_interlace_handling(c->png);
  png_read_update_info(c->png, c->info);
  const lam_array *grey = &picture->grey;
  size_t row_bytes = png_get_rowbytes(c->png, c->info);
  int64_t kept = passes > 1 ? grey->shape[0] : 1, channels = png_get_channels(c->png, c->info);
  c->rows = lam_alloc(c->ctx, kept, row_bytes);
  if (!c->rows) return LAM_ENOMEM;
  for (int pass = 1; pass <= passes; pass++)
    for (int64_t row = 0; row < grey->shape[0]; row++) {
      uint8_t *samples = c->rows + (size_t)(row % kept) * row_bytes;
      png_read_row(c->png, samples, NULL);
      if (pass < passes) continue;
      lam_picture_put(picture, row, 0,
                      lam_pixel_run_over(samples, grey->dtype, colour, channels, grey->shape[1]));
    }
  png_read_end(c->png, NULL);
  return LAM_OK;
}

static lam_status apply_palette(codec *c, lam_picture *picture) {
  png_colorp colours = NULL;
  int entries = 0;
  png_get_PLTE(c->png, c->info, &colours, &entries);
  uint16_t red[PNG_MAX_PALETTE_LENGTH], green[PNG_MAX_PALETTE_LENGTH], blue[PNG_MAX_PALETTE_LENGTH];
  for (int i = 0; i < entries; i++) {
    red[i] = colours[i].red;
    green[i] = colours[i].green;
    blue[i] = colours[i].blue;
  }
  return lam_picture_apply_palette(c->ctx, picture, (const uint16_t *[]){red, green, blue}, entries,
                                   8);
}

static lam_status decode(codec *c, FILE *file, lam_picture *picture) {
  if (setjmp(png_jmpbuf(c->png))) return LAM_EIO;
  png_set_read_fn(c->png, file, read_bytes);
  png_set_user_limits(c->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* the limit is on the area */
  png_set_keep_unknown_chunks(c->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skips all metadata */
  png_read_info(c->png, c->info);
  int type = png_get_color_type(c->png, c->info);
  picture->colour = type == PNG_COLOR_TYPE_RGB || type == PNG_COLOR_TYPE_RGB_ALPHA;
  LAM_TRY(lam_picture_allocate(c->ctx, picture, png_get_image_height(c->png, c->info),
                               png_get_image_width(c->png, c->info),
                               png_get_bit_depth(c->png, c->info)));
  LAM_TRY(read_rows(c, picture->colour, picture));
  return type == PNG_COLOR_TYPE_PALETTE ? apply_palette(c, picture) : LAM_OK;
}

lam_status lam_png_read(lam_context *ctx, FILE *file, int64_t size, lam_picture *picture) {
  (void)size;
  codec c = {.ctx = ctx};
  c.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, ctx, on_error, on_warning);
  c.info = png_create_info_struct(c.png);
  lam_status status =
      c.info ? decode(&c, file, picture) : lam_fail(ctx, LAM_ENOMEM, "not enough memory");
  png_destroy_read_struct(&c.png, &c.info, NULL);
  lam_free(c.rows);
  return status;
}

/* A failed write shows in the stream's error flag, which names the cause better than libpng. */
static void write_bytes(png_structp png, uint8_t *bytes, size_t count) {
  fwrite(bytes, 1, count, png_get_io_ptr(png));
}

static lam_status encode(codec *c, FILE *file, const lam_array *grey) {
  if (setjmp(png_jmpbuf(c->png))) return LAM_EIO;
  png_set_write_fn(c->png, file, write_bytes, NULL);
  png_set_user_limits(c->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(c->png, c->info, (uint32_t)grey->shape[1], (uint32_t)grey->shape[0],
               8 * (int)lam_dtype_size(grey->dtype), PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  /* Speckle and noise do not repeat, so a search for long matches would be time lost. */
  png_set_filter(c->png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
  png_set_compression_strategy(c->png, Z_RLE);
  png_write_info(c->png, c->info);
  use_native_byte_order(c->png);
  for (int64_t row = 0; row < grey->shape[0]; row++)
    png_write_row(c->png, lam_array_at(grey, row * grey->shape[1]));
  png_write_end(c->png, NULL);
  return LAM_OK;
}

lam_status lam_png_write(lam_context *ctx, FILE *file, const void *content) {
  lam_array grey = lam_array_pick(((const lam_picture_content *)content)->grey, 0, 0);
  codec c = {.ctx = ctx};
  c.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, ctx, on_error, on_warning);
  c.info = png_create_info_struct(c.png);
  lam_status status =
      c.info ? encode(&c, file, &grey) : lam_fail(ctx, LAM_ENOMEM, "not enough memory");
  png_destroy_write_struct(&c.png, &c.info);
  return status;
}

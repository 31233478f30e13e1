/* JPEG files, through libjpeg-turbo. A colour file already holds its luminance as a channel. */
#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#include "base/memory.h"
#include "io/picture_codec.h"

typedef struct {
  lam_context *ctx;
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg) {
  decoder *d = jpeg->client_data;
  char message[JMSG_LENGTH_MAX];
  d->errors.format_message(jpeg, message);
  lam_explain(d->ctx, "%s", d->errors.msg_code == JWRN_JPEG_EOF ? LAM_PICTURE_CUT_SHORT : message);
  longjmp(d->escape, 1);
}

/* Oddities of a header that leave the pixels whole. */
static bool is_harmless(const decoder *d) {
  int code = d->errors.msg_code;
  return code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
         (code == JWRN_EXTRANEOUS_DATA && d->jpeg.input_scan_number == 0);
}

/* The library only warns of missing or damaged data, and goes on with invented pixels. */
static void on_message(j_common_ptr jpeg, int level) {
  if (level < 0 && !is_harmless(jpeg->client_data)) on_error(jpeg);
}

static lam_status decode(decoder *d, const uint8_t *bytes, int64_t size, lam_picture *picture) {
  if (setjmp(d->escape)) return LAM_EIO;
  j_decompress_ptr jpeg = &d->jpeg;
  jpeg_create_decompress(jpeg);
  jpeg_mem_src(jpeg, bytes, (unsigned long)size);
  jpeg_read_header(jpeg, TRUE);
  if (jpeg->num_components != 1 && jpeg->num_components != 3)
    return lam_fail(d->ctx, LAM_EIO, "a JPEG file must be grey or RGB, and this has %d channels",
                    jpeg->num_components);
  picture->colour = jpeg->num_components == 3;
  LAM_TRY(lam_picture_allocate(d->ctx, picture, jpeg->image_height, jpeg->image_width, 8));
  if (jpeg_has_multiple_scans(jpeg)) /* the library then holds every coefficient at once */
    LAM_TRY(lam_memory_check(d->ctx, (double)lam_array_count(&picture->grey) *
                                         jpeg->num_components * sizeof(JCOEF)));
  jpeg->out_color_space = JCS_GRAYSCALE;
  jpeg_start_decompress(jpeg);
  while (jpeg->output_scanline < jpeg->output_height) {
    JSAMPROW row = lam_array_at(&picture->grey, jpeg->output_scanline * picture->grey.shape[1]);
    jpeg_read_scanlines(jpeg, &row, 1);
  }
  jpeg_finish_decompress(jpeg);
  return LAM_OK;
}

lam_status lam_jpeg_read(lam_context *ctx, FILE *file, int64_t size, lam_picture *picture) {
  decoder d = {.ctx = ctx};
  d.jpeg.client_data = &d;
  d.jpeg.err = jpeg_std_error(&d.errors);
  d.errors.error_exit = on_error;
  d.errors.emit_message = on_message;
  uint8_t *bytes = NULL; /* the fast Huffman decoder needs more in view than a stream shows it */
  lam_status status = lam_picture_load(ctx, file, size, &bytes);
  if (status == LAM_OK) status = decode(&d, bytes, size, picture);
  lam_free(bytes);
  jpeg_destroy_decompress(&d.jpeg);
  return status;
}

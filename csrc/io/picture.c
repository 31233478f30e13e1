/* Chooses a picture's format, and puts the file's name to its failures. */
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/batch.h"
#include "io/picture_codec.h"

typedef struct {
  const char *name;
  const char *signature;
  size_t length;
  lam_picture_reader *read;
} format;

static const format FORMATS[] = {
    {"PNG", "\x89PNG", 4, lam_png_read}, {"TIFF", "II*\0", 4, lam_tiff_read},
    {"TIFF", "MM\0*", 4, lam_tiff_read}, {"TIFF", "II+\0", 4, lam_tiff_read}, /* BigTIFF */
    {"TIFF", "MM\0+", 4, lam_tiff_read}, {"JPEG", "\xff\xd8\xff", 3, lam_jpeg_read},
    {"BMP", "BM", 2, lam_bmp_read},
};

/* Reads past the stream, which stays at its start. */
static const format *find_format(FILE *file) {
  char start[4];
  ssize_t length = pread(fileno(file), start, sizeof start, 0);
  for (const format *f = FORMATS; f < FORMATS + sizeof FORMATS / sizeof *FORMATS; f++)
    if (length >= (ssize_t)f->length && memcmp(start, f->signature, f->length) == 0) return f;
  return NULL;
}

static lam_status name_file(lam_context *ctx, lam_status status, const char *verb,
                            const char *path) {
  if (status == LAM_OK) return LAM_OK;
  char cause[sizeof ctx->message];
  memcpy(cause, ctx->message, sizeof cause);
  return lam_fail(ctx, status, "cannot %s '%s': %s", verb, path, cause);
}

/* `wanted` has the picture's size of file, and any place and frame. */
static lam_status decode_as(lam_context *ctx, const format *found, FILE *file, lam_picture wanted,
                            lam_picture **out) {
  lam_picture *picture = lam_alloc(ctx, 1, sizeof *picture);
  if (!picture) return LAM_ENOMEM;
  *picture = wanted;
  picture->format = found->name;
  picture->pages = 1;
  lam_status status = found->read(ctx, file, wanted.file_bytes, picture);
  if (status == LAM_OK) *out = picture;
  else lam_picture_free(picture);
  return status;
}

static lam_status decode(lam_context *ctx, FILE *file, lam_picture wanted, lam_picture **out) {
  if (wanted.file_bytes == 0) return lam_fail(ctx, LAM_EIO, "the file is empty");
  const format *found = find_format(file);
  if (!found) return lam_fail(ctx, LAM_EIO, "it is not a PNG, TIFF, JPEG or BMP file");
  return decode_as(ctx, found, file, wanted, out);
}

lam_status lam_picture_decode_png(lam_context *ctx, const void *bytes, size_t length,
                                  lam_picture **out) {
  *out = NULL;
  FILE *file = fmemopen((void *)bytes, length, "rb");
  if (!file) return lam_fail(ctx, LAM_ENOMEM, "not enough memory");
  lam_status status = decode_as(ctx, &(format){.name = "PNG", .read = lam_png_read}, file,
                                (lam_picture){.file_bytes = (int64_t)length}, out);
  fclose(file);
  return status;
}

static lam_status read_page(lam_context *ctx, const char *path, lam_picture wanted,
                            lam_picture **out) {
  *out = NULL;
  FILE *file = NULL;
  LAM_TRY(lam_file_open(ctx, path, &file, &wanted.file_bytes));
  lam_status status = decode(ctx, file, wanted, out);
  fclose(file);
  return name_file(ctx, status, "read", path);
}

lam_status lam_picture_read(lam_context *ctx, const char *path, lam_picture **out) {
  return read_page(ctx, path, (lam_picture){0}, out);
}

static lam_status store(lam_context *ctx, const char *path, const lam_picture *picture,
                        lam_picture_kind kind, const lam_array *frame) {
  if (picture->bits != kind.bits || picture->colour != kind.colour)
    return lam_fail(ctx, LAM_EINVAL, "'%s' is %d-bit %s, but the first frame is %d-bit %s", path,
                    picture->bits, picture->colour ? "colour" : "grey", kind.bits,
                    kind.colour ? "colour" : "grey");
  return picture->grey.data == frame->data ? LAM_OK
                                           : lam_batch_store(ctx, path, &picture->grey, frame);
}

typedef struct {
  const char *const *paths;
  lam_picture_kind kind;
} file_list;

static lam_status load_file(lam_context *ctx, const void *source, int64_t index,
                            const lam_array *frame) {
  const file_list *list = source;
  const char *path = list->paths[index];
  lam_picture *picture = NULL;
  LAM_TRY(read_page(ctx, path, (lam_picture){.frame = frame}, &picture));
  lam_status status =
      picture->pages == 1
          ? store(ctx, path, picture, list->kind, frame)
          : lam_fail(ctx, LAM_EINVAL, "'%s' has %" PRId64 " pages, not one", path, picture->pages);
  lam_picture_free(picture);
  return status;
}

lam_status lam_picture_read_files(lam_context *ctx, const char *const paths[],
                                  lam_picture_kind kind, const lam_array *frames) {
  return lam_batch_load(ctx, load_file, &(file_list){paths, kind}, frames);
}

typedef struct {
  const char *path;
  const double *places;
  int64_t first;
  lam_picture_kind kind;
} page_list;

static lam_status load_page(lam_context *ctx, const void *source, int64_t index,
                            const lam_array *frame) {
  const page_list *list = source;
  lam_picture *picture = NULL;
  double place = list->places[index];
  lam_picture wanted = {.place = place > 0 && place < 0x1p53 ? (int64_t)place : -1, .frame = frame};
  lam_status status = read_page(ctx, list->path, wanted, &picture);
  if (status == LAM_OK) status = store(ctx, list->path, picture, list->kind, frame);
  lam_picture_free(picture);
  return lam_picture_name_frame(ctx, status, list->first + index);
}

lam_status lam_picture_read_pages(lam_context *ctx, const char *path, const double places[],
                                  int64_t first, lam_picture_kind kind, const lam_array *frames) {
  return lam_batch_load(ctx, load_page, &(page_list){path, places, first, kind}, frames);
}

lam_status lam_picture_name_frame(lam_context *ctx, lam_status status, int64_t number) {
  if (status == LAM_OK) return LAM_OK;
  char cause[sizeof ctx->message];
  memcpy(cause, ctx->message, sizeof cause);
  return lam_fail(ctx, status, "frame %" PRId64 ": %s", number, cause);
}

lam_status lam_picture_load(lam_context *ctx, FILE *file, int64_t size, uint8_t **bytes) {
  *bytes = lam_alloc(ctx, size, 1);
  if (!*bytes) return LAM_ENOMEM;
  rewind(file);
  if (fread(*bytes, (size_t)size, 1, file) == 1) return LAM_OK;
  return lam_fail(ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
}

void lam_picture_free(lam_picture *picture) {
  if (!picture) return;
  lam_free(picture->pixels);
  lam_free(picture->places);
  lam_free(picture);
}

static lam_status check_writable(lam_context *ctx, const lam_array *grey, bool tiff) {
  if (grey->rank != 2 && !(tiff && grey->rank == 3 && grey->shape[0] > 0))
    return lam_fail(ctx, LAM_EINVAL,
                    "an image must be [row, col], or for TIFF [frame, row, col], got the shape %s",
                    lam_array_shape_text(grey).text);
  if (grey->dtype != LAM_U8 && grey->dtype != LAM_U16 && !(tiff && grey->dtype == LAM_F32))
    return lam_fail(ctx, LAM_EINVAL,
                    "an image must be u8 or u16, or for TIFF f32, got %s; scale it, then convert "
                    "it with image:astype \"u16\"",
                    lam_dtype_names[grey->dtype]);
  return lam_picture_check_size(ctx, grey->shape[grey->rank - 2], grey->shape[grey->rank - 1]);
}

typedef struct {
  const char *path;
  lam_file_writer *write;
  lam_picture_content content;
} request;

static lam_status encode(lam_context *ctx, FILE *file, const void *content) {
  const request *r = content;
  return name_file(ctx, r->write(ctx, file, &r->content), "write", r->path);
}

static lam_status find_writer(lam_context *ctx, const char *path, lam_file_writer **write) {
  static const struct {
    const char *lower, *upper;
    lam_file_writer *write;
  } extensions[] = {{".png", ".PNG", lam_png_write},
                    {".tif", ".TIF", lam_tiff_write},
                    {".tiff", ".TIFF", lam_tiff_write}};
  const char *ending = strrchr(path, '.');
  for (size_t i = 0; ending && i < sizeof extensions / sizeof *extensions; i++) {
    *write = extensions[i].write;
    if (strcmp(ending, extensions[i].lower) == 0 || strcmp(ending, extensions[i].upper) == 0)
      return LAM_OK;
  }
  return lam_fail(ctx, LAM_EINVAL, "the name must end in .png, .tif or .tiff");
}

lam_status lam_picture_write(lam_context *ctx, const char *path, lam_picture_content content) {
  const lam_array *grey = content.grey;
  request r = {.path = path, .content = content};
  LAM_TRY(name_file(ctx, find_writer(ctx, path, &r.write), "write", path));
  LAM_TRY(name_file(ctx, check_writable(ctx, grey, r.write == lam_tiff_write), "write", path));
  const int64_t *sides = grey->shape + grey->rank - 2;
  int64_t count = grey->rank == 3 ? grey->shape[0] : 1;
  lam_array pages =
      lam_array_over(grey->data, grey->dtype, 3, (const int64_t[]){count, sides[0], sides[1]});
  r.content.grey = &pages;
  r.content.frames = lam_max(content.frames, count);
  return lam_file_write(ctx, path, encode, &r);
}

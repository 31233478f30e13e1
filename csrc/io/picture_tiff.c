/* TIFF files, through libtiff. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "io/picture_codec.h"

enum { MAX_SAMPLES = 8 };

typedef struct {
  lam_context *ctx;
  TIFF *tiff;
  int descriptor;
  int64_t position; /* in the file */
  int64_t place;    /* of the page that the library is to take for the first, or 0 */
  bool failed;      /* the context then holds the library's first complaint */
  bool cut_short;   /* a tag's value lies past the end of the file */
} codec;

/* How the samples are stored. A block is a tile, or a strip taken as a tile of full width. */
typedef struct {
  uint32_t rows, cols, block_rows, block_cols;
  uint16_t bits, samples, sample_format, photometric;
  int planes;        /* read for each block: 3 for planar RGB, otherwise 1 */
  int64_t step;      /* samples from one pixel to the next, within a plane */
  int64_t row_bytes; /* within a block */
} layout;

static int on_error(TIFF *tiff, void *user, const char *module, const char *format,
                    va_list arguments) {
  (void)tiff, (void)module;
  codec *c = user;
  char complaint[256];
  vsnprintf(complaint, sizeof complaint, format, arguments);
  if (!c->failed)
    lam_explain(c->ctx, "the file is damaged, cut short or unsupported (%s)", complaint);
  c->failed = true;
  return 1; /* handled, so the library prints nothing */
}

/* Most warnings are about private tags. But some decoders only warn of damaged data, and a palette
 * that is cut off would be dropped, leaving its indices to pass for grey values. */
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list arguments) {
  if (strstr(format, "IO error")) ((codec *)user)->cut_short = true;
  static const char *const lenient[] = {"JPEGLib", "LibJpeg", "Fax", "PackBits"};
  for (size_t i = 0; module && i < sizeof lenient / sizeof *lenient; i++)
    if (strncmp(module, lenient[i], strlen(lenient[i])) == 0)
      return on_error(tiff, user, module, format, arguments);
  return 1;
}

/* The status of a library call, which may fail in silence, or complain and go on. */
static lam_status outcome(codec *c, bool succeeded) {
  if (c->failed) return LAM_EIO;
  return succeeded ? LAM_OK : lam_fail(c->ctx, LAM_EIO, "its TIFF data are damaged");
}

/* The library's own way to a later page counts all of them, which would make a recording quadratic.
 * So the header that it reads points to that page. */
static void redirect(uint8_t header[], tmsize_t length, int64_t place) {
  bool big_endian = header[0] == 'M', big_tiff = header[big_endian ? 3 : 2] == TIFF_VERSION_BIG;
  int width = big_tiff ? 8 : 4; /* of the offset, which also begins at that byte */
  for (int i = 0; i < width && width + i < length; i++)
    header[width + i] = (uint8_t)(place >> 8 * (big_endian ? width - 1 - i : i));
}

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t count) {
  codec *c = handle;
  uint8_t header[sizeof(TIFFHeaderBig)] = {0};
  tmsize_t got = 0;
  for (ssize_t more = 1; got < count && more > 0; got += lam_max(more, 0))
    more = pread(c->descriptor, (char *)bytes + got, (size_t)(count - got), c->position + got);
  if (c->place && got > 0 && c->position + got <= (int64_t)sizeof header) {
    redirect(header, pread(c->descriptor, header, sizeof header, 0), c->place);
    memcpy(bytes, header + c->position, (size_t)got);
  }
  c->position += got;
  return got;
}

static tmsize_t write_bytes(thandle_t handle, void *bytes, tmsize_t count) {
  codec *c = handle;
  for (tmsize_t done = 0, put = 0; done < count; done += put, c->position += put) {
    put = pwrite(c->descriptor, (char *)bytes + done, (size_t)(count - done), c->position);
    if (put <= 0) return -1;
  }
  return count;
}

static toff_t file_size(thandle_t handle) {
  return (toff_t)lseek(((codec *)handle)->descriptor, 0, SEEK_END);
}

static toff_t seek(thandle_t handle, toff_t offset, int from) {
  codec *c = handle;
  offset += from == SEEK_END ? file_size(c) : from == SEEK_CUR ? (toff_t)c->position : 0;
  if (offset > INT64_MAX / 2) return (toff_t)-1;
  c->position = (int64_t)offset;
  return offset;
}

static int leave_open(thandle_t handle) { return (void)handle, 0; }

/* The file is not mapped, as one that shrinks would kill the process.
 * TIFFCleanup releases c->tiff and leaves the file open. */
static lam_status open_tiff(codec *c, FILE *file, const char *mode) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  if (!options) return lam_fail(c->ctx, LAM_ENOMEM, "not enough memory");
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, c);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, c);
  c->descriptor = fileno(file);
  c->tiff = TIFFClientOpenExt("TIFF", mode, c, read_bytes, write_bytes, seek, leave_open, file_size,
                              NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  if (c->tiff) c->failed = false; /* it has only dropped a tag that it could do without */
  return outcome(c, c->tiff != NULL);
}

static layout read_layout(TIFF *tiff) {
  layout l = {.photometric = PHOTOMETRIC_MINISBLACK};
  uint16_t planar = 0;
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &l.rows);
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &l.cols);
  TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &l.photometric);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &l.bits);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &l.samples);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &l.sample_format);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
  l.planes = planar == PLANARCONFIG_SEPARATE && l.photometric == PHOTOMETRIC_RGB ? 3 : 1;
  l.step = planar == PLANARCONFIG_SEPARATE ? 1 : l.samples;
  if (TIFFIsTiled(tiff)) {
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &l.block_rows);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &l.block_cols);
  } else {
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &l.block_rows);
    l.block_rows = (uint32_t)lam_min(l.block_rows, l.rows);
    l.block_cols = l.cols;
  }
  l.row_bytes = lam_ceil_div(l.block_cols * l.step * l.bits, 8);
  return l;
}

/* Whether the samples are integers that u16 holds. The others become f32. */
static bool is_short(const layout *l) {
  return l->sample_format == SAMPLEFORMAT_UINT && l->bits >= 1 && l->bits <= 16;
}

static lam_status check_samples(lam_context *ctx, const layout *l) {
  bool floats = l->sample_format == SAMPLEFORMAT_IEEEFP,
       with_sign = l->sample_format == SAMPLEFORMAT_INT,
       whole = with_sign || l->sample_format == SAMPLEFORMAT_UINT;
  if (!is_short(l) && !(whole && (l->bits == 16 || l->bits == 32)) &&
      !(floats && (l->bits == 32 || l->bits == 64)))
    return lam_fail(ctx, LAM_EIO, "%d-bit %s samples are not supported", l->bits,
                    floats      ? "float"
                    : with_sign ? "signed"
                    : whole     ? "unsigned"
                                : "complex");
  if (!is_short(l) && l->photometric != PHOTOMETRIC_MINISBLACK && l->photometric != PHOTOMETRIC_RGB)
    return lam_fail(ctx, LAM_EIO, "float, signed and 32-bit samples must be min-is-black or RGB");
  if (l->samples > MAX_SAMPLES || l->samples < (l->photometric == PHOTOMETRIC_RGB ? 3 : 1))
    return lam_fail(ctx, LAM_EIO, "it has %d samples for each pixel", l->samples);
  return LAM_OK;
}

static bool is_preview(TIFF *tiff) {
  uint32_t kind = 0;
  return TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && (kind & FILETYPE_REDUCEDIMAGE);
}

static lam_status check_page(codec *c, const layout *l, int64_t size) {
  if (c->cut_short) return lam_fail(c->ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  if (is_preview(c->tiff))
    return lam_fail(c->ctx, LAM_EIO, "its first page is only a preview, as in a camera's raw file");
  LAM_TRY(lam_picture_check_size(c->ctx, l->rows, l->cols));
  LAM_TRY(lam_picture_check_size(c->ctx, l->block_rows, l->block_cols));
  uint32_t blocks = TIFFIsTiled(c->tiff) ? TIFFNumberOfTiles(c->tiff) : TIFFNumberOfStrips(c->tiff);
  for (uint32_t i = 0; i < blocks; i++) {
    uint64_t start = TIFFGetStrileOffset(c->tiff, i), bytes = TIFFGetStrileByteCount(c->tiff, i);
    if (start > (uint64_t)size || bytes > (uint64_t)size - start)
      return lam_fail(c->ctx, LAM_EIO, LAM_PICTURE_CUT_SHORT);
  }
  return check_samples(c->ctx, l);
}

static float wide_sample(const layout *l, const void *row, int64_t i) {
  if (l->bits == 64) return (float)((const double *)row)[i];
  if (l->bits == 16) return ((const int16_t *)row)[i];
  return l->sample_format == SAMPLEFORMAT_INT ? (float)((const int32_t *)row)[i]
                                              : (float)((const uint32_t *)row)[i];
}

static bool has_type(const layout *l, lam_dtype dtype) {
  bool same_kind = is_short(l) || l->sample_format == SAMPLEFORMAT_IEEEFP;
  return same_kind && l->bits == 8 * lam_dtype_size(dtype);
}

/* Gives a stored row the picture's type, in `spare` unless it has that type already. */
static const void *unpack(const layout *l, const uint8_t *row, lam_dtype dtype, void *spare) {
  if (has_type(l, dtype)) return row;
  for (int64_t i = 0; i < l->block_cols * l->step; i++) {
    if (dtype == LAM_F32) ((float *)spare)[i] = wide_sample(l, row, i);
    else if (dtype == LAM_U16)
      ((uint16_t *)spare)[i] = (uint16_t)lam_packed_sample(row, i, l->bits);
    else ((uint8_t *)spare)[i] = (uint8_t)lam_packed_sample(row, i, l->bits);
  }
  return spare;
}

static lam_status decode_block(codec *c, const layout *l, uint32_t top, uint32_t left,
                               uint16_t plane, uint8_t *block) {
  bool tiled = TIFFIsTiled(c->tiff);
  uint32_t index =
      tiled ? TIFFComputeTile(c->tiff, left, top, 0, plane) : TIFFComputeStrip(c->tiff, top, plane);
  if (TIFFGetStrileByteCount(c->tiff, index) == 0)
    return lam_fail(c->ctx, LAM_EIO, "part of the image is missing");
  int64_t bytes = l->row_bytes * (tiled ? l->block_rows : lam_min(l->block_rows, l->rows - top));
  tmsize_t got = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(c->tiff, index, block, bytes);
  return outcome(c, got == bytes);
}

/* Room for one block of one plane, and for one of its rows unpacked. */
typedef struct {
  uint8_t *block;
  void *spare;
} plane_buffer;

static lam_status read_block(codec *c, const layout *l, uint32_t top, uint32_t left,
                             const plane_buffer buffers[], lam_picture *picture) {
  for (int p = 0; p < l->planes; p++)
    LAM_TRY(decode_block(c, l, top, left, (uint16_t)p, buffers[p].block));
  lam_dtype dtype = picture->grey.dtype;
  int64_t rows = lam_min(l->block_rows, l->rows - top),
          cols = lam_min(l->block_cols, l->cols - left);
  for (int64_t row = 0; row < rows; row++) {
    lam_pixel_run run = {.step = l->step, .count = cols};
    for (int p = 0; p < l->planes; p++)
      run.channel[p] = unpack(l, buffers[p].block + row * l->row_bytes, dtype, buffers[p].spare);
    if (l->planes == 1)
      run = lam_pixel_run_over(run.channel[0], dtype, picture->colour, l->step, cols);
    lam_picture_put(picture, top + row, left, run);
  }
  return LAM_OK;
}

/* Strips of grey samples of the picture's own type go straight into it. */
static lam_status read_strips(codec *c, const layout *l, lam_picture *picture) {
  for (uint32_t top = 0; top < l->rows; top += l->block_rows)
    LAM_TRY(decode_block(c, l, top, 0, 0, lam_array_at(&picture->grey, (int64_t)top * l->cols)));
  return LAM_OK;
}

static lam_status read_blocks(codec *c, const layout *l, lam_picture *picture) {
  if (!TIFFIsTiled(c->tiff) && l->samples == 1 && has_type(l, picture->grey.dtype))
    return read_strips(c, l, picture);
  plane_buffer buffers[3] = {0};
  lam_status status = LAM_OK;
  for (int p = 0; p < l->planes; p++) {
    buffers[p].block = lam_calloc(c->ctx, l->block_rows, (size_t)l->row_bytes);
    buffers[p].spare = lam_alloc(c->ctx, l->block_cols * l->step, sizeof(float));
    if (!buffers[p].block || !buffers[p].spare) status = LAM_ENOMEM;
  }
  for (uint32_t top = 0; status == LAM_OK && top < l->rows; top += l->block_rows)
    for (uint32_t left = 0; status == LAM_OK && left < l->cols; left += l->block_cols)
      status = read_block(c, l, top, left, buffers, picture);
  for (int p = 0; p < l->planes; p++) {
    lam_free(buffers[p].block);
    lam_free(buffers[p].spare);
  }
  return status;
}

static uint16_t orientation_of(TIFF *tiff) {
  uint16_t orientation = ORIENTATION_TOPLEFT;
  TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
  return orientation;
}

/* YCbCr, CMYK and Lab, which the library converts to 8-bit RGB. */
static lam_status read_converted(codec *c, const layout *l, lam_picture *picture) {
  char refusal[1024];
  if (l->bits != 8 || !TIFFRGBAImageOK(c->tiff, refusal))
    return lam_fail(c->ctx, LAM_EIO, "%d-bit samples in TIFF colour space %d are not supported",
                    l->bits, l->photometric);
  int64_t count = lam_array_count(&picture->grey);
  uint32_t *rgba = lam_calloc(c->ctx, count, sizeof *rgba);
  if (!rgba) return LAM_ENOMEM;
  /* Asking for the file's own orientation leaves the rows as they are stored. */
  int done = TIFFReadRGBAImageOriented(c->tiff, l->cols, l->rows, rgba, orientation_of(c->tiff), 1);
  if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) TIFFSwabArrayOfLong(rgba, count);
  lam_picture_put(picture, 0, 0, lam_pixel_run_over(rgba, LAM_U8, true, sizeof *rgba, count));
  lam_free(rgba);
  return outcome(c, done);
}

/* Entries have 16 bits, but most are 8-bit values: as they are, or times 256 or 257. */
static lam_status apply_palette(codec *c, lam_picture *picture) {
  uint16_t *map[3];
  LAM_TRY(outcome(c, TIFFGetField(c->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2])));
  int entries = 1 << picture->bits;
  bool small = true, scaled = true;
  for (int channel = 0; channel < 3; channel++)
    for (int i = 0; i < entries; i++) {
      small &= map[channel][i] < 256;
      scaled &= map[channel][i] % 256 == 0 || map[channel][i] % 257 == 0;
    }
  for (int channel = 0; scaled && channel < 3; channel++)
    for (int i = 0; i < entries; i++) map[channel][i] /= 256;
  return lam_picture_apply_palette(c->ctx, picture, (const uint16_t *const *)map, entries,
                                   small || scaled ? 8 : 16);
}

/* The list doubles whenever its length is a power of two. */
static lam_status add_page(codec *c, lam_picture *picture) {
  int64_t count = picture->pages;
  if ((count & (count - 1)) == 0) {
    double *longer = lam_alloc(c->ctx, 2 * count + 1, sizeof *longer);
    if (!longer) return LAM_ENOMEM;
    if (count) memcpy(longer, picture->places, (size_t)count * sizeof *longer);
    lam_free(picture->places);
    picture->places = longer;
  }
  picture->places[picture->pages++] = (double)TIFFCurrentDirOffset(c->tiff);
  return LAM_OK;
}

static lam_status list_pages(codec *c, lam_picture *picture) {
  LAM_TRY(outcome(c, true));
  for (picture->pages = 0;; c->failed = false) { /* as on opening, a dropped tag does no harm */
    if (!is_preview(c->tiff)) LAM_TRY(add_page(c, picture));
    if (TIFFLastDirectory(c->tiff)) return LAM_OK;
    if (!TIFFReadDirectory(c->tiff))
      return lam_picture_name_frame(c->ctx, outcome(c, false), picture->pages + 1);
  }
}

static lam_status decode(codec *c, int64_t size, lam_picture *picture) {
  layout l = read_layout(c->tiff);
  LAM_TRY(check_page(c, &l, size));
  LAM_TRY(lam_picture_check_claim(c->ctx, picture, l.planes * l.row_bytes * l.block_rows));
  if (orientation_of(c->tiff) != ORIENTATION_TOPLEFT) picture->frame = NULL; /* it needs a copy */
  LAM_TRY(lam_picture_allocate(c->ctx, picture, l.rows, l.cols, is_short(&l) ? l.bits : 32));
  bool converted = l.photometric > PHOTOMETRIC_PALETTE;
  picture->colour = converted || l.photometric == PHOTOMETRIC_RGB;
  LAM_TRY((converted ? read_converted : read_blocks)(c, &l, picture));
  if (l.photometric == PHOTOMETRIC_PALETTE) LAM_TRY(apply_palette(c, picture));
  if (l.photometric == PHOTOMETRIC_MINISWHITE) lam_picture_invert(picture);
  lam_picture_turn_upright(picture, orientation_of(c->tiff));
  const char *note = "";
  TIFFGetField(c->tiff, TIFFTAG_IMAGEDESCRIPTION, &note);
  snprintf(picture->note, sizeof picture->note, "%s", note);
  return picture->place ? outcome(c, true) : list_pages(c, picture);
}

lam_status lam_tiff_read(lam_context *ctx, FILE *file, int64_t size, lam_picture *picture) {
  codec c = {.ctx = ctx, .place = picture->place};
  LAM_TRY(open_tiff(&c, file, "rc")); /* with the strips as they are stored */
  lam_status status = decode(&c, size, picture);
  TIFFCleanup(c.tiff);
  return status;
}

/* Uncompressed, which every program reads. */
static bool encode(TIFF *tiff, lam_array grey) {
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)grey.shape[0]);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)grey.shape[1]);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)lam_dtype_size(grey.dtype));
  if (grey.dtype == LAM_F32) TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)grey.shape[0]);
  tmsize_t bytes = lam_array_count(&grey) * (int64_t)lam_dtype_size(grey.dtype);
  return TIFFWriteRawStrip(tiff, 0, grey.data, bytes) == bytes && TIFFWriteDirectory(tiff);
}

/* Plain TIFF has offsets of 32 bits. */
static bool needs_big_tiff(const lam_picture_content *content) {
  enum { TAG_BYTES = 256 }; /* of a page, at most */
  const lam_array *pages = content->grey;
  double page = (double)pages->stride[0] * (double)lam_dtype_size(pages->dtype) + TAG_BYTES;
  return page * (double)content->frames + (double)strlen(content->note) > UINT32_MAX;
}

static lam_status write_pages(codec *c, const lam_picture_content *content) {
  const lam_array *first = content->grey, *pages = first;
  if (*content->note) TIFFSetField(c->tiff, TIFFTAG_IMAGEDESCRIPTION, content->note);
  for (int64_t done = 0;;) {
    char reason[128];
    for (int64_t page = 0; page < pages->shape[0]; page++, done++)
      if (!encode(c->tiff, lam_array_pick(pages, 0, page)))
        return lam_fail(c->ctx, LAM_EIO, "%s", strerror_r(errno, reason, sizeof reason));
    if (done >= content->frames) return LAM_OK;
    LAM_TRY(content->more(content->source, &pages));
    if (!pages || pages->rank != 3 || pages->shape[0] == 0 || pages->dtype != first->dtype ||
        pages->shape[1] != first->shape[1] || pages->shape[2] != first->shape[2])
      return lam_fail(c->ctx, LAM_EINVAL, "frame %" PRId64 " is missing, or unlike the first",
                      done + 1);
  }
}

lam_status lam_tiff_write(lam_context *ctx, FILE *file, const void *content) {
  codec c = {.ctx = ctx};
  LAM_TRY(open_tiff(&c, file, needs_big_tiff(content) ? "w8" : "w"));
  lam_status status = write_pages(&c, content);
  TIFFCleanup(c.tiff);
  return status;
}

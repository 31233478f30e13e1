/* PNG, TIFF, JPEG and BMP files as grey pictures. */
#ifndef LAM_PICTURE_H
#define LAM_PICTURE_H

#include "base/array.h"

typedef struct {
  lam_array grey;     /* [row, col] of u8, u16 or f32; a view of `pixels`, turned upright */
  const char *format; /* "PNG", "TIFF", "JPEG" or "BMP" */
  int bits;           /* the depth of `grey`: integers run from 0 to 2^bits - 1 */
  bool colour;        /* whether `grey` is the luminance of colours */
  int64_t pages;      /* in the file; `grey` is the first */
  double *places;     /* [pages]: where each lies in a TIFF file, without the previews */
  int64_t place;      /* of the TIFF page that `grey` is instead, in bytes; or 0 */
  int64_t file_bytes;
  char note[512]; /* the start of a TIFF page's description */
  void *pixels;
  const lam_array *frame; /* NULL, or a recording's, which takes the place of `pixels` if it fits */
} lam_picture;

/* Tells the format by the first bytes. The caller frees *out, which is NULL on failure. */
lam_status lam_picture_read(lam_context *ctx, const char *path, lam_picture **out);

/* The same for the bytes of a PNG file in memory. The message gives only the cause. */
lam_status lam_picture_decode_png(lam_context *ctx, const void *bytes, size_t length,
                                  lam_picture **out);

void lam_picture_free(lam_picture *picture); /* accepts NULL */

/* What the frames of a recording share beside their size. */
typedef struct {
  int bits;
  bool colour;
} lam_picture_kind;

/* Fills `frames`, [frame, row, col], from as many files of one page each. */
lam_status lam_picture_read_files(lam_context *ctx, const char *const paths[],
                                  lam_picture_kind kind, const lam_array *frames);

/* Fills `frames` from the pages at `places`. Messages number them from `first`. */
lam_status lam_picture_read_pages(lam_context *ctx, const char *path, const double places[],
                                  int64_t first, lam_picture_kind kind, const lam_array *frames);

typedef struct {
  const lam_array
      *grey; /* contiguous [row, col] of u8 or u16; for TIFF also f32, or [frame, row, col] */
  const char *note; /* a TIFF file's description, or "" */
  int64_t frames;   /* in all, where `grey` has only the first of them; or 0 */
  /* Gives the next frames, like the first. Called only while some are missing. */
  lam_status (*more)(void *source, const lam_array **frames);
  void *source;
} lam_picture_content;

/* Writes PNG or TIFF, by the path's extension. */
lam_status lam_picture_write(lam_context *ctx, const char *path, lam_picture_content content);

#endif

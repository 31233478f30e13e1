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
  void *pixels;
} lam_picture;

/* Tells the format by the first bytes. The caller frees *out, which is NULL on failure. */
lam_status lam_picture_read(lam_context *ctx, const char *path, lam_picture **out);

/* The same for the bytes of a PNG file in memory. The message gives only the cause. */
lam_status lam_picture_decode_png(lam_context *ctx, const void *bytes, size_t length,
                                  lam_picture **out);

void lam_picture_free(lam_picture *picture); /* accepts NULL */

/* Writes a contiguous [row, col] array of u8 or u16 as PNG or TIFF, by the path's extension. */
lam_status lam_picture_write(lam_context *ctx, const char *path, const lam_array *grey);

#endif

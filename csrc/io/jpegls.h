/* JPEG-LS pictures in memory, through CharLS. */
#ifndef LAM_JPEGLS_H
#define LAM_JPEGLS_H

#include "base/array.h"

typedef struct {
  const void *bytes;
  size_t length;
  const char *problem; /* set by decoding: why it failed, as a static string, or NULL */
} lam_jpegls_stream;

/* Decodes one grey picture of 9 to 16 bits into each frame of `out`, a contiguous
 * [frame, row, col] array of u16. A picture of another size fails. */
void lam_jpegls_decode(lam_context *ctx, lam_jpegls_stream streams[], const lam_array *out);

#endif

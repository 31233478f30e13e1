#include "io/mat5_stream.h"

#include <zlib.h>

#include "base/memory.h"
#include "io/file.h"

enum { TAG_BYTES = 8 };

typedef struct {
  FILE *file;
  int64_t packed, size;
  z_stream stream;
  char damaged[64];
  uint8_t input[1 << 16];
} variable;

/* Returns zlib's state once `count` bytes are out, or no more will come. */
static int inflate_into(variable *v, void *bytes, uInt count) {
  z_stream *stream = &v->stream;
  stream->next_out = bytes;
  stream->avail_out = count;
  int state = Z_OK;
  while (state == Z_OK && stream->avail_out > 0) {
    if (stream->avail_in == 0) {
      stream->next_in = v->input;
      stream->avail_in = (uInt)fread(v->input, 1, sizeof v->input, v->file);
    }
    state = inflate(stream, Z_NO_FLUSH);
  }
  return state;
}

/* A variable's length has 32 bits, as zlib's counts do. */
static const char *fetch(void *stream, int64_t offset, void *bytes, size_t count) {
  variable *v = stream;
  int state = inflate_into(v, bytes, (uInt)count);
  if (v->stream.avail_out > 0 || count > UINT32_MAX || (state != Z_OK && state != Z_STREAM_END))
    return v->damaged;
  if (offset + (int64_t)count < v->size) return NULL;
  uint8_t padding[TAG_BYTES];
  return inflate_into(v, padding, sizeof padding) == Z_STREAM_END ? NULL : v->damaged;
}

static const char *restart(void *stream) {
  variable *v = stream;
  v->stream.avail_in = 0;
  bool ready =
      inflateReset(&v->stream) == Z_OK && fseeko(v->file, v->packed + TAG_BYTES, SEEK_SET) == 0;
  return ready ? NULL : v->damaged;
}

static void close_variable(void *stream) {
  variable *v = stream;
  inflateEnd(&v->stream);
  if (v->file) fclose(v->file);
  lam_free(v);
}

lam_status lam_mat5_stream(lam_context *ctx, const char *path, int64_t packed, int64_t size,
                           lam_npy_source *out) {
  variable *v = lam_calloc(ctx, 1, sizeof *v);
  if (!v) return LAM_ENOMEM;
  int64_t file_bytes = 0;
  lam_status status = inflateInit(&v->stream) == Z_OK
                          ? lam_file_open(ctx, path, &v->file, &file_bytes)
                          : lam_fail(ctx, LAM_ENOMEM, "not enough memory");
  v->packed = lam_min(packed, file_bytes);
  v->size = size;
  snprintf(v->damaged, sizeof v->damaged, "it is damaged in the variable at byte %" PRId64, packed);
  if (status == LAM_OK) *out = (lam_npy_source){v, size, fetch, restart, close_variable};
  else close_variable(v);
  return status;
}

#include "io/jpegls.h"

#include <charls/charls.h>

#include "base/parallel.h"

typedef struct {
  lam_jpegls_stream *streams;
  const lam_array *out;
} batch;

/* CharLS can stall on a stream that stops without a marker. Cameras pad after the end marker, whose
 * two bytes never occur in coded data. */
static size_t length_to_end_marker(const lam_jpegls_stream *stream) {
  const uint8_t *bytes = stream->bytes;
  for (size_t end = stream->length; end >= 2; end--)
    if (bytes[end - 2] == 0xff && bytes[end - 1] == 0xd9) return end;
  return 0;
}

static const char *decode(charls_jpegls_decoder *decoder, const batch *b, int64_t frame) {
  const lam_jpegls_stream *stream = &b->streams[frame];
  size_t length = length_to_end_marker(stream);
  if (length == 0) return "the end marker is missing";
  charls_frame_info info = {0};
  charls_jpegls_errc code = charls_jpegls_decoder_set_source_buffer(decoder, stream->bytes, length);
  if (!code) code = charls_jpegls_decoder_read_header(decoder);
  if (!code) code = charls_jpegls_decoder_get_frame_info(decoder, &info);
  if (code) return charls_get_error_message(code);
  if (info.component_count != 1 || info.bits_per_sample <= 8)
    return "it is not grey with 9 to 16 bits";
  if (info.height != b->out->shape[1] || info.width != b->out->shape[2])
    return "its size is not the frame's";
  int64_t pixels = b->out->stride[0];
  code = charls_jpegls_decoder_decode_to_buffer(decoder, lam_array_at(b->out, frame * pixels),
                                                (size_t)pixels * sizeof(uint16_t), 0);
  return code ? charls_get_error_message(code) : NULL;
}

static void decode_frames(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  const batch *b = job;
  for (int64_t frame = begin; frame < end; frame++) {
    charls_jpegls_decoder *decoder = charls_jpegls_decoder_create();
    b->streams[frame].problem = decoder ? decode(decoder, b, frame) : "not enough memory";
    charls_jpegls_decoder_destroy(decoder);
  }
}

void lam_jpegls_decode(lam_context *ctx, lam_jpegls_stream streams[], const lam_array *out) {
  lam_parallel_for(ctx, out->shape[0], 1, decode_frames, &(batch){streams, out});
}

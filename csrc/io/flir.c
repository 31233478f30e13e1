#include "io/flir.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"

enum { BLOCK = 1 << 14 }; /* pixels that stay in the cache */

typedef struct {
  const lam_flir_scale *scale;
  lam_flir_counts counts;
  float *out;
  _Atomic int64_t undefined, outside;
  _Atomic bool cut_short;
} conversion;

static void convert_block(conversion *c, int64_t first, int64_t pixels) {
  uint16_t counts[BLOCK];
  size_t bytes = (size_t)pixels * sizeof *counts;
  if (c->counts.bytes) {
    memcpy(counts, (const char *)c->counts.bytes + 2 * first, bytes);
  } else if (pread(c->counts.descriptor, counts, bytes, c->counts.offset + 2 * first) !=
             2 * pixels) {
    c->cut_short = true;
    return;
  }
  if (c->counts.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
    for (int64_t i = 0; i < pixels; i++) counts[i] = __builtin_bswap16(counts[i]);
  const lam_flir_scale scale = *c->scale;
  float *restrict out = c->out + first;
  for (int64_t i = 0; i < pixels; i++) out[i] = scale.kelvin[counts[i]];
  int32_t undefined = 0, outside = 0;
  for (int64_t i = 0; i < pixels; i++) { /* apart from the look-ups, so that it vectorises */
    undefined += isnan(out[i]) != 0;
    outside += (out[i] < scale.low) | (out[i] > scale.high);
  }
  c->undefined += undefined;
  c->outside += outside;
}

static void convert_pixels(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  for (; begin < end; begin += BLOCK) convert_block(job, begin, lam_min(BLOCK, end - begin));
}

lam_status lam_flir_convert(lam_context *ctx, const lam_flir_scale *scale, lam_flir_counts counts,
                            int64_t pixels, float *out, lam_flir_tally *tally) {
  conversion c = {.scale = scale, .counts = counts};
  c.out = out;
  lam_parallel_for(ctx, pixels, BLOCK, convert_pixels, &c);
  *tally = (lam_flir_tally){.undefined = c.undefined, .outside = c.outside};
  return c.cut_short ? lam_fail(ctx, LAM_EIO, "the file is cut short, or damaged") : LAM_OK;
}

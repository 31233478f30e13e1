#include "io/flir.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"

enum { GRAIN = 1 << 14 };

typedef struct {
  const lam_flir_scale *scale;
  const uint8_t *counts;
  bool swap;
  float *out;
  _Atomic int64_t undefined, outside;
} conversion;

static void convert_pixels(void *job, int64_t begin, int64_t end, int worker) {
  (void)worker;
  conversion *c = job;
  const lam_flir_scale scale = *c->scale;
  const uint8_t *counts = c->counts;
  const bool swap = c->swap;
  float *restrict out = c->out;
  int32_t undefined = 0, outside = 0;
  for (int64_t i = begin; i < end; i++) {
    uint16_t count = 0;
    memcpy(&count, counts + 2 * i, sizeof count);
    out[i] = scale.kelvin[swap ? __builtin_bswap16(count) : count];
  }
  for (int64_t i = begin; i < end; i++) { /* apart from the look-ups, so that it vectorises */
    undefined += isnan(out[i]) != 0;
    outside += (out[i] < scale.low) | (out[i] > scale.high);
  }
  c->undefined += undefined;
  c->outside += outside;
}

lam_flir_tally lam_flir_convert(lam_context *ctx, const lam_flir_scale *scale, const void *counts,
                                bool big_endian, int64_t pixels, float *out) {
  conversion c = {.scale = scale, .counts = counts};
  c.swap = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
  c.out = out;
  lam_parallel_for(ctx, pixels, GRAIN, convert_pixels, &c);
  return (lam_flir_tally){.undefined = c.undefined, .outside = c.outside};
}

#include "base/random.h"

#include <string.h>

typedef void page_maker(lam_stream stream, uint64_t page, void *out);

uint32_t lam_random_purpose(const char *name) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (; *name; name++) hash = (hash ^ (unsigned char)*name) * 16777619U;
  return hash;
}

static void fill(page_maker *make, size_t item_size, lam_stream stream, uint64_t first,
                 int64_t count, char *out) {
  _Alignas(double) char spare[LAM_RANDOM_PAGE * sizeof(double)];
  while (count > 0) {
    size_t skipped = first % LAM_RANDOM_PAGE;
    int64_t taken = lam_min(count, LAM_RANDOM_PAGE - (int64_t)skipped);
    bool whole = taken == LAM_RANDOM_PAGE;
    make(stream, first / LAM_RANDOM_PAGE, whole ? out : spare);
    if (!whole) memcpy(out, spare + skipped * item_size, (size_t)taken * item_size);
    first += (uint64_t)taken;
    count -= taken;
    out += (size_t)taken * item_size;
  }
}

void lam_random_bits(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                     uint32_t *out) {
  fill(LAM_DISPATCH(ctx, lam_random_bits_page), sizeof *out, stream, first, count, (char *)out);
}

void lam_random_uniform(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                        double *out) {
  fill(LAM_DISPATCH(ctx, lam_random_uniform_page), sizeof *out, stream, first, count, (char *)out);
}

void lam_random_normal(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                       float *out) {
  fill(LAM_DISPATCH(ctx, lam_random_normal_page), sizeof *out, stream, first, count, (char *)out);
}

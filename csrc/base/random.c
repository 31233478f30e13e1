#include "base/random.h"

#include <string.h>

typedef void page_maker(lam_stream stream, lam_page page, void *out);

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
    lam_page page = {first / LAM_RANDOM_PAGE, (int)skipped, (int)skipped + (int)taken};
    make(stream, page, whole ? out : spare);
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

/* Hands out a stream's words one by one. */
typedef struct {
  page_maker *make;
  lam_stream stream;
  uint64_t first, next;
  uint32_t words[LAM_RANDOM_PAGE];
} word_source;

static inline uint32_t next_word(word_source *source) {
  uint64_t at = source->next++;
  if (at % LAM_RANDOM_PAGE == 0 || at == source->first)
    source->make(source->stream, (lam_page){at / LAM_RANDOM_PAGE, 0, LAM_RANDOM_PAGE},
                 source->words);
  return source->words[at % LAM_RANDOM_PAGE];
}

/* Lemire's method: the top half of word * span, where the lower half rejects the 2^32 mod span
 * words that would make some results likelier. `span` is in 1..2^32. */
static inline int64_t next_below(word_source *source, uint64_t span) {
  for (;;) {
    uint64_t product = next_word(source) * span;
    uint32_t low = (uint32_t)product;
    if (low >= span || low >= (UINT64_C(1) << 32) % span) return (int64_t)(product >> 32);
  }
}

uint64_t lam_random_integers(const lam_context *ctx, lam_stream stream, uint64_t first,
                             int64_t count, int32_t low, int32_t high, int32_t *out) {
  word_source source = {LAM_DISPATCH(ctx, lam_random_bits_page), stream, first, first, {0}};
  uint64_t span = (uint64_t)((int64_t)high - low + 1);
  for (int64_t i = 0; i < count; i++) out[i] = (int32_t)(low + next_below(&source, span));
  return source.next;
}

uint64_t lam_random_shuffle(const lam_context *ctx, lam_stream stream, uint64_t first,
                            int64_t count, int32_t *items) {
  word_source source = {LAM_DISPATCH(ctx, lam_random_bits_page), stream, first, first, {0}};
  for (int64_t last = count - 1; last > 0; last--) {
    int64_t chosen = next_below(&source, (uint64_t)last + 1);
    int32_t kept = items[last];
    items[last] = items[chosen];
    items[chosen] = kept;
  }
  return source.next;
}

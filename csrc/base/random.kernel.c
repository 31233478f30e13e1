#include "base/random.h"

#include "base/simd_items.h"
#include "base/simd_math.h"

enum {
  COUNTERS = LAM_RANDOM_PAGE / 4,
  ROUNDS = 10,
  CHAINS = 2, /* vectors of counters at a time, to hide the latency of a product */
};

/* The whole product of the low half of each lane. */
LAM_INLINE lam_vu64 times(lam_vu64 x, uint32_t factor) {
#ifdef LAM_X86
  return (lam_vu64)LAM_X86(mul_epu32)((lam_vi64)x, (lam_vi64){0} + factor);
#else
  return (x & UINT32_MAX) * factor;
#endif
}

/* A word of the state is the low half of a lane, whatever is in the high half. */
LAM_INLINE void scramble(lam_vu64 x[4], const lam_vu64 key[2]) {
  lam_vu64 first = times(x[0], 0xD2511F53U);
  lam_vu64 second = times(x[2], 0xCD9E8D57U);
  x[0] = second >> 32 ^ (x[1] ^ key[0]);
  x[1] = second;
  x[2] = first >> 32 ^ (x[3] ^ key[1]);
  x[3] = first;
}

/* The even lanes hold the first half of the counters and the odd ones the second, so that no word
 * has to leave its quad. */
LAM_INLINE void store_words(const lam_vu64 x[4], uint32_t *words) {
  lam_vi32 lane = lam_lane_numbers();
  lam_vi32 join = lane + (lane & 1) * LAM_F32_LANES;
  lam_items front = lam_shuffle((lam_items)x[0], (lam_items)(x[1] << 32), join);
  lam_items back = lam_shuffle((lam_items)x[2], (lam_items)(x[3] << 32), join);
  lam_vi32 zip = (lane & ~2) + (lane & 2) * (LAM_F32_LANES / 2);
  lam_items_store(words, LAM_I32, 0, lam_shuffle(front, back, zip));
  lam_items_store(words, LAM_I32, LAM_F32_LANES, lam_shuffle(front, back, zip + 2));
}

/* Writes at least words [begin, end) of the stream from counter `first` on. */
static void make_words(lam_stream stream, uint64_t first, int begin, int end, uint32_t words[]) {
  enum { LANES = LAM_F64_LANES, STEP = CHAINS * LANES };
  int done = begin / 4 / STEP * STEP;
  const lam_vu64 zero = {0};
  lam_vu64 keys[ROUNDS][2];
  for (uint64_t round = 0; round < ROUNDS; round++) {
    keys[round][0] = zero + (stream.seed + round * 0x9E3779B9U);
    keys[round][1] = zero + ((stream.seed >> 32) + round * 0xBB67AE85U);
  }
  lam_vu64 counter = zero + (first + (uint64_t)done);
  for (unsigned lane = 0; lane < LANES; lane++) counter[lane] += lane / 2 + lane % 2 * (LANES / 2);
  for (; 4 * done < end; done += STEP) {
    lam_vu64 x[CHAINS][4];
    for (int c = 0; c < CHAINS; c++, counter += LANES) {
      x[c][0] = counter;
      x[c][1] = counter >> 32;
      x[c][2] = zero + stream.sample;
      x[c][3] = zero + stream.purpose;
    }
    LAM_UNROLL
    for (int step = 0; step < ROUNDS * CHAINS; step++)
      scramble(x[step % CHAINS], keys[step / CHAINS]);
    LAM_UNROLL
    for (int c = 0; c < CHAINS; c++) store_words(x[c], words + 4 * (done + c * LANES));
  }
}

void LAM_KERNEL(lam_random_bits_page)(lam_stream stream, lam_page page, void *out) {
  make_words(stream, page.number * COUNTERS, page.begin, page.end, out);
}

/* The bits make a number in [1, 2), and half a step more keeps 0 out of the result. */
void LAM_KERNEL(lam_random_uniform_page)(lam_stream stream, lam_page page, void *out) {
  uint32_t words[2 * LAM_RANDOM_PAGE];
  make_words(stream, page.number * 2 * COUNTERS, 2 * page.begin, 2 * page.end, words);
  for (int i = page.begin / LAM_F64_LANES * LAM_F64_LANES; i < page.end; i += LAM_F64_LANES) {
    lam_vu64 bits = (lam_vu64)lam_items_load(words, LAM_F64, i) >> 12 | 0x3ff0000000000000U;
    lam_items_store(out, LAM_F64, i, (lam_items)((lam_vf64)bits - (1 - 0x1p-53)));
  }
}

/* The low 31 bits of each word as a number in (0, 1]. */
LAM_INLINE lam_vf32 fraction(lam_vu32 words) {
  return (__builtin_convertvector((lam_vi32)(words & 0x7fffffffU), lam_vf32) + 0.5F) * 0x1p-31F;
}

/* Word i of the page gives a radius and word i + half an angle; they yield values i and i + half.
 * The angle covers half a turn, where the series are short, and the radius takes a random sign. */
void LAM_KERNEL(lam_random_normal_page)(lam_stream stream, lam_page page, void *out) {
  enum { HALF = LAM_RANDOM_PAGE / 2 };
  float *values = out;
  uint32_t words[LAM_RANDOM_PAGE];
  make_words(stream, page.number * COUNTERS, 0, LAM_RANDOM_PAGE, words);
  for (int i = 0; i < HALF; i += LAM_F32_LANES) {
    lam_vu32 for_radius;
    lam_vu32 for_angle;
    memcpy(&for_radius, words + i, sizeof for_radius);
    memcpy(&for_angle, words + i + HALF, sizeof for_angle);
    lam_vf32 radius = lam_sqrt(-2.0F * lam_log(fraction(for_radius)));
    radius = (lam_vf32)((lam_vu32)radius ^ (for_radius & 0x80000000U));
    lam_vf32 angle = (fraction(for_angle) - 0.5F) * 3.14159265F;
    lam_vf32 sine = lam_splat(1);
    lam_vf32 cosine = lam_splat(1);
    LAM_UNROLL
    for (int n = 12; n > 0; n -= 2) {
      sine = 1.0F - sine * (angle * angle) * (1.0F / (float)(n * (n + 1)));
      cosine = 1.0F - cosine * (angle * angle) * (1.0F / (float)(n * (n - 1)));
    }
    lam_store(values + i, radius * cosine);
    lam_store(values + i + HALF, radius * angle * sine);
  }
}

#include "base/random.h"

#include "base/simd_math.h"

enum { COUNTERS = LAM_RANDOM_PAGE / 4, ROUNDS = 10 };

/* A plain loop, because the compiler finds the widening multiplication only in this form. */
void LAM_KERNEL(lam_random_bits_page)(lam_stream stream, uint64_t page, void *out) {
  uint32_t *words = out;
  uint64_t first = page * COUNTERS;
  for (uint32_t c = 0; c < COUNTERS; c++, words += 4) {
    uint32_t x[4] = {(uint32_t)first + c, (uint32_t)(first >> 32), stream.sample, stream.purpose};
    uint32_t key[2] = {(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)};
    LAM_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
      uint64_t first_product = (uint64_t)0xD2511F53U * x[0];
      uint64_t second_product = (uint64_t)0xCD9E8D57U * x[2];
      x[0] = (uint32_t)(second_product >> 32) ^ x[1] ^ key[0];
      x[1] = (uint32_t)second_product;
      x[2] = (uint32_t)(first_product >> 32) ^ x[3] ^ key[1];
      x[3] = (uint32_t)first_product;
      key[0] += 0x9E3779B9U;
      key[1] += 0xBB67AE85U;
    }
    for (int i = 0; i < 4; i++) words[i] = x[i];
  }
}

void LAM_KERNEL(lam_random_uniform_page)(lam_stream stream, uint64_t page, void *out) {
  double *values = out;
  uint32_t words[2][LAM_RANDOM_PAGE];
  LAM_KERNEL(lam_random_bits_page)(stream, 2 * page, words[0]);
  LAM_KERNEL(lam_random_bits_page)(stream, 2 * page + 1, words[1]);
  uint64_t bits[LAM_RANDOM_PAGE];
  memcpy(bits, words, sizeof bits);
  for (int i = 0; i < LAM_RANDOM_PAGE; i++) bits[i] = bits[i] >> 12 | 0x3ff0000000000000U;
  memcpy(values, bits, sizeof bits); /* in [1, 2); half a step more keeps 0 out of the result */
  for (int i = 0; i < LAM_RANDOM_PAGE; i++) values[i] -= 1 - 0x1p-53;
}

/* The low 31 bits of each word as a number in (0, 1]. */
LAM_INLINE lam_vf32 fraction(lam_vu32 words) {
  return (__builtin_convertvector((lam_vi32)(words & 0x7fffffffU), lam_vf32) + 0.5F) * 0x1p-31F;
}

/* Word i of the page gives a radius and word i + half an angle; they yield values i and i + half.
 * The angle covers half a turn, where the series are short, and the radius takes a random sign. */
void LAM_KERNEL(lam_random_normal_page)(lam_stream stream, uint64_t page, void *out) {
  enum { HALF = LAM_RANDOM_PAGE / 2 };
  float *values = out;
  uint32_t words[LAM_RANDOM_PAGE];
  LAM_KERNEL(lam_random_bits_page)(stream, page, words);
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

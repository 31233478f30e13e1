#include "nn/dropout.h"

/* MurmurHash3's finaliser, with a word of the key before each of its rounds. Drawing every item
 * from Philox would take a twentieth of a small network's training step. */
static uint32_t scramble(uint32_t x, const uint32_t key[2]) {
  x += key[0];
  x = (x ^ x >> 16) * 0x85ebca6bU + key[1];
  x = (x ^ x >> 13) * 0xc2b2ae35U;
  return x ^ x >> 16;
}

void LAM_KERNEL(lam_mask_apply)(lam_mask mask, const float *from, float *to) {
  uint32_t threshold = (uint32_t)(mask.rate * 0x1p32);
  float scale = (float)(1 / (1 - mask.rate));
  uint32_t place = (uint32_t)mask.first;
  for (int64_t i = 0; i < mask.count; i++, place++)
    to[i] = from[i] * (scramble(place, mask.key) < threshold ? 0 : scale);
}

/* Masks hold a byte for each pixel, which is not 0 where it is marked. */
#ifndef LAM_MASK_H
#define LAM_MASK_H

#include <stdint.h>
#include <string.h>

enum { LAM_MASK_WORD = 64 };

/* Bit i says whether pixel i is marked, for up to a word of the `left` pixels. */
static inline uint64_t lam_mask_word(const uint8_t *pixels, int64_t left) {
  uint64_t eights[LAM_MASK_WORD / 8] = {0};
  if (left >= LAM_MASK_WORD) memcpy(eights, pixels, LAM_MASK_WORD);
  else memcpy(eights, pixels, (size_t)left);
  const uint64_t low = 0x7F7F7F7F7F7F7F7F;
  uint64_t bits = 0;
  for (int k = 0; k < LAM_MASK_WORD / 8; k++) {
    /* The sum carries into the top bit of each byte that is not 0, and the product gathers those.
     */
    uint64_t tops = (((eights[k] & low) + low) | eights[k]) & ~low;
    bits |= tops * 0x0002040810204081 >> 56 << 8 * k;
  }
  return bits;
}

#endif

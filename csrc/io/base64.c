#include "io/base64.h"

#include <stdint.h>

void lam_base64_encode(const unsigned char bytes[], size_t length, char out[]) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  enum { PADDING = 64 };
  for (size_t i = 0; i < length; i += 3) {
    uint32_t group = 0;
    for (size_t k = 0; k < 3; k++) group = group << 8 | (i + k < length ? bytes[i + k] : 0);
    for (size_t k = 0; k < 4; k++)
      *out++ = digits[i + k <= length ? group >> (18 - 6 * k) & 63 : PADDING];
  }
}

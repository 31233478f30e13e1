/* Base64 with padding, as RFC 4648 defines it. */
#ifndef LAM_BASE64_H
#define LAM_BASE64_H

#include <stddef.h>

static inline size_t lam_base64_length(size_t length) { return (length + 2) / 3 * 4; }

/* Writes lam_base64_length(length) characters, and no terminator. */
void lam_base64_encode(const unsigned char bytes[], size_t length, char out[]);

#endif

/* Counter-based random numbers: Philox4x32-10, from "Parallel Random Numbers: As Easy as 1, 2, 3".
 * Value i of a stream is a pure function of the stream and i, so work can be cut up in any way. */
#ifndef LAM_RANDOM_H
#define LAM_RANDOM_H

#include "base/dispatch.h"

/* The seed is Philox's key. Words 4c to 4c + 3 come from the counter (c, sample, purpose). */
typedef struct {
  uint64_t seed;
  uint32_t sample;  /* one stream for each sample of a study */
  uint32_t purpose; /* keeps apart the different uses of one seed */
} lam_stream;

/* A purpose from its name. */
uint32_t lam_random_purpose(const char *name);

/* Each of these writes values first .. first + count - 1 of the stream, on the calling thread. */

void lam_random_bits(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                     uint32_t *out);

/* Uniform in (0, 1). Value i takes words 2i and 2i + 1. */
void lam_random_uniform(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                        double *out);

/* Standard normal, by Box and Muller's method. The tails end at 6.7. */
void lam_random_normal(const lam_context *ctx, lam_stream stream, uint64_t first, int64_t count,
                       float *out);

/* These two are free of bias because they reject some words. So they read the stream from word
 * `first` on, and return the first word that they have not used. */

/* Integers in low..high, both included. */
uint64_t lam_random_integers(const lam_context *ctx, lam_stream stream, uint64_t first,
                             int64_t count, int32_t low, int32_t high, int32_t *out);

/* Puts up to 2^31 items in a random order, by Fisher and Yates's method. */
uint64_t lam_random_shuffle(const lam_context *ctx, lam_stream stream, uint64_t first,
                            int64_t count, int32_t *items);

/* Kernels write into a whole page of values, and make at least those in [begin, end) of it. */
enum { LAM_RANDOM_PAGE = 256 };
typedef struct {
  uint64_t number;
  int begin, end;
} lam_page;
LAM_KERNEL_DECLARE(void, lam_random_bits_page, (lam_stream stream, lam_page page, void *out));
LAM_KERNEL_DECLARE(void, lam_random_uniform_page, (lam_stream stream, lam_page page, void *out));
LAM_KERNEL_DECLARE(void, lam_random_normal_page, (lam_stream stream, lam_page page, void *out));

#endif

/* What the softmax layer shares with the cross-entropy loss. */
#ifndef LAM_SOFTMAX_H
#define LAM_SOFTMAX_H

#include "base/context.h"

/* Returns -ln p[chosen], where p = exp(logits) / sum(exp(logits)), and writes p unless it is NULL.
 * No finite logits make it overflow. */
double lam_softmax_row(const float *logits, int64_t count, int64_t chosen, float *p);

#endif

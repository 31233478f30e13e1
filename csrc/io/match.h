/* Looks rows of integers up in a list, such as node numbers among those that a file defines. */
#ifndef LAM_IO_MATCH_H
#define LAM_IO_MATCH_H

#include "base/array.h"

/* For each row of `wanted`, writes the position, from 1, of the first equal row of `known`, or 0.
 * Both are contiguous i32, with rows of one width and fewer than 2^31 of them. */
lam_status lam_match_rows(lam_context *ctx, const lam_array *known, const lam_array *wanted,
                          int32_t *out);

#endif

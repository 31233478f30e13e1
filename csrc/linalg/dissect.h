/* Nested dissection of a system's elements, by cuts across x or y. */
#ifndef LAM_DISSECT_H
#define LAM_DISSECT_H

#include "linalg/system.h"

/* The elements at positions [begin, end) of the order. */
typedef struct {
  int32_t begin, end;
  int32_t child[2]; /* earlier parts, or -1 for a leaf */
} lam_part;

/* Fills `order` (one entry an element) so that each part is a range of it, and `parts` (room for
 * two an element) with children before their parents. *count is the number of parts. */
lam_status lam_dissect(lam_context *ctx, const lam_system *system, int32_t *order, lam_part *parts,
                       int32_t *count);

#endif

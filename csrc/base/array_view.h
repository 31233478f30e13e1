/* Other views of an array's items. Axes and indices count from 0, and must be in range. */
#ifndef LAM_ARRAY_VIEW_H
#define LAM_ARRAY_VIEW_H

#include "base/array.h"

/* The part at `index` along `axis`, without that axis. A vector leaves one item, of rank 0. */
lam_array lam_array_pick(const lam_array *array, int axis, int64_t index);

/* `count` positions along `axis`: first, first + step, ... */
lam_array lam_array_narrow(const lam_array *array, int axis, int64_t first, int64_t count,
                           int64_t step);

/* Gives `view` the shape that it has on entry, unless that needs a copy. The counts must agree. */
bool lam_array_reshape(const lam_array *array, lam_array *view);

/* Grows the shape of `common` until `array` broadcasts to it. False if they conflict. */
bool lam_array_widen(lam_array *common, const lam_array *array);

/* Repeats `array` to the shape of `like`, to which it must broadcast. */
lam_array lam_array_broadcast(const lam_array *array, const lam_array *like);

/* Whether the spans of memory that the two lie in meet. */
bool lam_array_overlaps(const lam_array *a, const lam_array *b);

#endif

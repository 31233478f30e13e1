/* What matio does not do for a MAT-file of version 5. It takes a file that is cut short, fails a
 * checksum or disagrees with its own shapes for a whole one, and gives an array only whole. */
#ifndef LAM_MAT5_CHECK_H
#define LAM_MAT5_CHECK_H

#include "io/container.h"

/* Goes through the file, counts its variables, and gives the extents of the first `room`. The
 * checksum of a packed extent is left to its stream. The message gives the byte at fault. */
lam_status lam_mat5_check(lam_context *ctx, const char *path, int64_t *variables,
                          lam_extent extents[], int64_t room);

#endif

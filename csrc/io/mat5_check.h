/* What matio does not check in a MAT-file of version 5. It takes a file that is cut short, fails a
 * checksum or disagrees with its own shapes for a whole one. */
#ifndef LAM_MAT5_CHECK_H
#define LAM_MAT5_CHECK_H

#include "base/context.h"

/* Goes through the whole file and counts its variables. The message gives the byte at fault. */
lam_status lam_mat5_check(lam_context *ctx, const char *path, int64_t *variables);

#endif

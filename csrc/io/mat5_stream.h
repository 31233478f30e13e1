/* A compressed variable of a MAT-file of version 5, inflated as it is read. */
#ifndef LAM_MAT5_STREAM_H
#define LAM_MAT5_STREAM_H

#include "io/npy.h"

/* Of the variable at byte `packed`, whose numbers end `size` bytes into it. The checksum is tested
 * when the last of them is read. */
lam_status lam_mat5_stream(lam_context *ctx, const char *path, int64_t packed, int64_t size,
                           lam_npy_source *out);

#endif

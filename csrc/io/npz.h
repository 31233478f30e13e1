/* NumPy's .npz files: ZIP archives of .npy files. */
#ifndef LAM_NPZ_H
#define LAM_NPZ_H

#include <zip.h>

#include "io/npy.h"

/* The caller releases *out with zip_discard. It is NULL on failure. */
lam_status lam_npz_open(lam_context *ctx, const char *path, zip_t **out);

/* Opens a member as lam_npy_adopt does. Its checksum is tested when its last item is read. */
lam_status lam_npz_member(lam_context *ctx, const char *path, const char *name, lam_npy **out);

#endif

/* Files that appear whole or not at all: written under a temporary name, then renamed. */
#ifndef LAM_FILE_H
#define LAM_FILE_H

#include <stdio.h>

#include "base/context.h"

/* Writes the content. It need not check its writes: the stream's error flag is read afterwards. */
typedef lam_status lam_file_writer(lam_context *ctx, FILE *file, const void *content);

/* On failure an earlier file at `path` is left as it was. Removes the temporary file of a
 * process that was killed while it wrote to `path`. */
lam_status lam_file_write(lam_context *ctx, const char *path, lam_file_writer *write,
                          const void *content);

/* Opens a file without a name in `folder`, to write and read back. The caller closes *file. */
lam_status lam_file_scratch(lam_context *ctx, const char *folder, FILE **file);

/* Opens a regular file for reading and gives its size in bytes. The caller closes *file. */
lam_status lam_file_open(lam_context *ctx, const char *path, FILE **file, int64_t *size);

#endif

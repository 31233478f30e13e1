/* NumPy's .npy files, versions 1 to 3, and arrays that other files store in the same way. */
#ifndef LAM_NPY_H
#define LAM_NPY_H

#include "base/array.h"

/* Where a file's bytes come from: the disk, or an archive. */
typedef struct {
  void *stream;
  int64_t size;
  /* Returns NULL, or why the bytes could not be had. */
  const char *(*fetch)(void *stream, int64_t offset, void *bytes, size_t count);
  /* NULL, or goes back to the start of a stream that `fetch` can only read on from its place. */
  const char *(*restart)(void *stream);
  void (*close)(void *stream);
} lam_npy_source;

/* An open file whose header agrees with its size. */
typedef struct {
  lam_array array; /* type, shape and strides; they cover lam_array_count() items without gaps */
  lam_npy_source source;
  int64_t position; /* of the next byte in the source; INT64_MAX if unknown */
  int64_t start;    /* of the items, in bytes */
  bool fortran;     /* the first axis varies fastest */
  char kind;        /* of the stored items, as NumPy names it: 'b', 'i', 'u' or 'f' */
  int size;         /* of a stored item, in bytes */
  bool swapped;
  lam_dtype widened; /* the type that holds a stored item */
  char path[];
} lam_npy;

/* The caller closes *out, which is NULL on failure. A file of one number gives a vector. */
lam_status lam_npy_open(lam_context *ctx, const char *path, lam_npy **out);

/* The same for any source, which it takes over even on failure. `name` is for messages. The status
 * is LAM_EINVAL for a sound file that holds something other than real numbers. */
lam_status lam_npy_adopt(lam_context *ctx, lam_npy_source source, const char *name, lam_npy **out);

/* The same for items without a header, from byte `start` on. `type` is theirs as NumPy names it,
 * such as "<f4", and `array` has their shape and the type that they stand for. */
lam_status lam_npy_adopt_items(lam_context *ctx, lam_npy_source source, const char *name,
                               int64_t start, const char *type, const lam_array *array,
                               lam_npy **out);

/* A whole file as a source, for one of these two to take over. */
lam_status lam_npy_source_of(lam_context *ctx, const char *path, lam_npy_source *out);

/* Reads `count` items from item `first` on, as `dtype`. The file's own holds them without loss. */
lam_status lam_npy_read(lam_context *ctx, lam_npy *npy, int64_t first, int64_t count,
                        lam_dtype dtype, void *data);

void lam_npy_close(lam_npy *npy); /* accepts NULL */

/* What comes before the items, for an array of this type and shape. */
typedef struct {
  size_t length;
  char bytes[320];
} lam_npy_header;
lam_npy_header lam_npy_header_of(const lam_array *array);

/* The array must be contiguous. */
lam_status lam_npy_write(lam_context *ctx, const char *path, const lam_array *array);

#endif

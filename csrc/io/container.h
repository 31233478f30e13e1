/* Files of named arrays that a library reads. Axes are in the stored order: the last is fastest. */
#ifndef LAM_CONTAINER_H
#define LAM_CONTAINER_H

#include "io/npy.h"

enum { LAM_MAX_VARIABLES = 1 << 16, LAM_MAX_NESTING = 32, LAM_NAME_BYTES = 256 };

/* Where a variable's items lie one after another, so that they can be read without the library. */
typedef struct {
  char type[4];       /* as NumPy names it, such as "<f4"; "" if only the library can read them */
  int64_t start, end; /* in bytes, in the file or in what `packed` inflates to */
  int64_t packed;     /* the byte at which their compressed variable begins, or 0 */
} lam_extent;

typedef struct {
  char name[LAM_NAME_BYTES]; /* the groups, fields and positions that lead to it, joined by '/' */
  char unit[64];             /* the start of what the file states, or "" */
  lam_array array;           /* its type and shape */
  bool text;
  lam_extent extent;
} lam_variable;

typedef struct {
  int64_t count;
  lam_variable variables[LAM_MAX_VARIABLES];
} lam_catalogue;

/* The part of a variable from `first` on along `axis`. */
typedef struct {
  char name[LAM_NAME_BYTES];
  int axis;
  int64_t first;
  lam_array array; /* the part's type and shape, and the contiguous room for it */
} lam_slab;

/* `list` and `read` run in the child process of io/isolate.h. When they succeed they must have
 * closed the file; all else is released when that process ends. */
typedef struct {
  lam_status (*list)(lam_context *ctx, const char *path, lam_catalogue *catalogue);
  lam_status (*read)(lam_context *ctx, const char *path, const lam_slab *slab);
  /* NULL, or opens the stream of a packed extent. */
  lam_status (*unpack)(lam_context *ctx, const char *path, int64_t packed, int64_t end,
                       lam_npy_source *out);
} lam_container_format;

extern const lam_container_format lam_hdf5_format, lam_mat5_format;

/* Writes "parent/child", or the child alone at the top. Refuses a name that is too long or deep. */
lam_status lam_variable_name(lam_context *ctx, const char *parent, const char *child,
                             char name[LAM_NAME_BYTES]);

/* The same for the item at `index` of a list. Positions in names count from 1. */
lam_status lam_variable_item(lam_context *ctx, const char *parent, size_t index,
                             char name[LAM_NAME_BYTES]);

lam_status lam_catalogue_add(lam_context *ctx, lam_catalogue *catalogue,
                             const lam_variable *variable);

#endif

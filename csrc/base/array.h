/* An n-dimensional strided view of memory that it does not own. */
#ifndef LAM_ARRAY_H
#define LAM_ARRAY_H

#include "base/context.h"

typedef enum { LAM_F32, LAM_F64, LAM_I32, LAM_U16, LAM_U8 } lam_dtype;

enum { LAM_MAX_RANK = 6 };

typedef struct {
  void *data;
  lam_dtype dtype;
  int rank; /* in 1..LAM_MAX_RANK */
  int64_t shape[LAM_MAX_RANK];
  int64_t stride[LAM_MAX_RANK]; /* in items; may be negative */
} lam_array;

/* "f32", "f64", ... in the order of lam_dtype, then NULL. */
extern const char *const lam_dtype_names[];

size_t lam_dtype_size(lam_dtype dtype);

/* Describes `data` as a contiguous array whose last index varies fastest. */
lam_array lam_array_over(void *data, lam_dtype dtype, int rank, const int64_t shape[]);

int64_t lam_array_count(const lam_array *array);

bool lam_array_is_contiguous(const lam_array *array);

/* The shape as text, such as "64 x 17000", for messages. */
typedef struct {
  char text[LAM_MAX_RANK * 24];
} lam_shape_text;
lam_shape_text lam_array_shape_text(const lam_array *array);

/* The item `offset` items from `data`. Stores to an integer type round and saturate; NaN gives 0.
 */
double lam_item_load(const void *data, lam_dtype dtype, int64_t offset);
void lam_item_store(void *data, lam_dtype dtype, int64_t offset, double value);

/* Copies between arrays of one shape that do not overlap, converting as lam_item_store does. */
void lam_array_copy(lam_context *ctx, const lam_array *from, const lam_array *to);

#endif

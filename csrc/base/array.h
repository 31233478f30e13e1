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

static inline size_t lam_dtype_size(lam_dtype dtype) {
  static const size_t sizes[] = {4, 8, 4, 2, 1};
  return sizes[dtype];
}

/* Describes `data` as a contiguous array whose last index varies fastest. */
lam_array lam_array_over(void *data, lam_dtype dtype, int rank, const int64_t shape[]);

int64_t lam_array_count(const lam_array *array);

bool lam_array_is_contiguous(const lam_array *array);

/* The shape as text, such as "64 x 17000", for messages. */
typedef struct {
  char text[LAM_MAX_RANK * 24];
} lam_shape_text;
lam_shape_text lam_array_shape_text(const lam_array *array);

static inline bool lam_dtype_is_float(lam_dtype dtype) { return dtype <= LAM_F64; }

/* The address of the item `offset` items from the array's first. */
void *lam_array_at(const lam_array *array, int64_t offset);

bool lam_array_same_shape(const lam_array *a, const lam_array *b);

/* The item `offset` items from `data`. Inline, so that a loop of a known type vectorises. */
static inline double lam_item_load(const void *data, lam_dtype dtype, int64_t offset) {
  switch (dtype) {
  case LAM_F32: return ((const float *)data)[offset];
  case LAM_F64: return ((const double *)data)[offset];
  case LAM_I32: return ((const int32_t *)data)[offset];
  case LAM_U16: return ((const uint16_t *)data)[offset];
  default: return ((const uint8_t *)data)[offset];
  }
}

static inline int32_t lam_saturate(double value, double low, double high) {
  value = __builtin_isnan(value) ? 0 : value;
  value = value < low ? low : value;
  return (int32_t)__builtin_rint(value > high ? high : value);
}

/* Stores to an integer type round and saturate; NaN gives 0. */
static inline void lam_item_store(void *data, lam_dtype dtype, int64_t offset, double value) {
  switch (dtype) {
  case LAM_F32: ((float *)data)[offset] = (float)value; break;
  case LAM_F64: ((double *)data)[offset] = value; break;
  case LAM_I32: ((int32_t *)data)[offset] = lam_saturate(value, INT32_MIN, INT32_MAX); break;
  case LAM_U16: ((uint16_t *)data)[offset] = (uint16_t)lam_saturate(value, 0, UINT16_MAX); break;
  default: ((uint8_t *)data)[offset] = (uint8_t)lam_saturate(value, 0, UINT8_MAX);
  }
}

/* Runs `statement` with the constant `name` equal to `dtype`, so that each type gets its own code.
 */
#define LAM_FOR_DTYPE(dtype, name, statement)                                                      \
  do {                                                                                             \
    switch (dtype) {                                                                               \
      LAM_DTYPE_CASE(LAM_F32, name, statement)                                                     \
      LAM_DTYPE_CASE(LAM_F64, name, statement)                                                     \
      LAM_DTYPE_CASE(LAM_I32, name, statement)                                                     \
      LAM_DTYPE_CASE(LAM_U16, name, statement)                                                     \
      LAM_DTYPE_CASE(LAM_U8, name, statement)                                                      \
    }                                                                                              \
  } while (0)
#define LAM_DTYPE_CASE(value, name, statement)                                                     \
  case value: {                                                                                    \
    const lam_dtype name = value;                                                                  \
    statement;                                                                                     \
  } break;

/* Copies between arrays of one shape that do not overlap, converting as lam_item_store does. */
void lam_array_copy(lam_context *ctx, const lam_array *from, const lam_array *to);

#endif

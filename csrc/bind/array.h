/* Arrays as the other bindings take and return them. The collector owns their storage. */
#ifndef LAML_ARRAY_H
#define LAML_ARRAY_H

#include "base/array.h"
#include "bind/state.h"

#define LAML_ARRAY "lamina.array"

#define LAML_SHAPE(...) ((const int64_t[]){__VA_ARGS__})

/* Pushes a contiguous array whose items are not cleared. */
lam_array *laml_new_array(lua_State *L, lam_dtype dtype, int rank, const int64_t shape[]);

/* How a host gets its memory back. */
typedef struct {
  void (*release)(void *data);
  void *data;
} laml_loan;

/* Pushes an array over a host's memory, and returns its loan, empty, for the caller to fill. */
laml_loan *laml_push_borrowed(lua_State *L, lam_array view);

/* Pushes the value that keeps the items of the open array at `arg` alive. */
void laml_push_storage(lua_State *L, int arg);

/* Pushes `view`, which must lie inside the storage of the array at `parent`. */
lam_array *laml_push_view(lua_State *L, int parent, lam_array view);

/* Any array, of any type and strides. Raises on a closed one. */
lam_array *laml_check_array(lua_State *L, int arg);
lam_array *laml_test_array(lua_State *L, int arg); /* NULL for another type */

/* An array as it is, or nested tables of numbers as an f64 array that takes their stack slot. */
const lam_array *laml_to_array(lua_State *L, int arg);

/* The same, contiguous and of the given type. A copy is made only where one is needed. */
const lam_array *laml_to_contiguous(lua_State *L, int arg, lam_dtype dtype);

/* The contiguous items of the array or table at `arg`, which must have this shape. */
const void *laml_check_items(lua_State *L, int arg, const char *name, lam_dtype dtype, int rank,
                             const int64_t shape[]);

#endif

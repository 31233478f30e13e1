/* MAT-files of version 5, which MATLAB calls -v6 and, compressed, -v7. Variables get the names that
 * they have in version 7.3: a struct array's field comes before its position. */
#include <matio.h>
#include <string.h>

#include "io/mat5_check.h"
#include "io/mat5_stream.h"

typedef struct visitor visitor;
struct visitor {
  lam_context *ctx;
  mat_t *file;
  lam_status (*visit)(visitor *self, matvar_t *array, const char *name);
  lam_catalogue *catalogue;
  const lam_extent *extents; /* of the first LAM_MAX_VARIABLES at the top */
  int64_t current;           /* among those, from 0 */
  const lam_slab *slab;
  bool found;
};

/* False for anything but real numbers and text. */
static bool choose_dtype(const matvar_t *array, lam_dtype *dtype) {
  switch (array->class_type) {
  case MAT_C_SINGLE: *dtype = LAM_F32; break;
  case MAT_C_UINT8: *dtype = LAM_U8; break;
  case MAT_C_CHAR:
  case MAT_C_UINT16: *dtype = LAM_U16; break;
  case MAT_C_INT8:
  case MAT_C_INT16:
  case MAT_C_INT32: *dtype = LAM_I32; break;
  case MAT_C_DOUBLE:
  case MAT_C_UINT32:
  case MAT_C_INT64:
  case MAT_C_UINT64: *dtype = LAM_F64; break;
  default: return false;
  }
  return !array->isComplex && array->rank >= 1 && array->rank <= LAM_MAX_RANK;
}

static double item_at(enum matio_types type, const void *data, int64_t i) {
  switch (type) {
  case MAT_T_DOUBLE: return ((const double *)data)[i];
  case MAT_T_SINGLE: return ((const float *)data)[i];
  case MAT_T_INT8: return ((const int8_t *)data)[i];
  case MAT_T_INT16: return ((const int16_t *)data)[i];
  case MAT_T_INT32: return ((const int32_t *)data)[i];
  case MAT_T_INT64: return (double)((const int64_t *)data)[i];
  case MAT_T_UTF16:
  case MAT_T_UINT16: return ((const uint16_t *)data)[i];
  case MAT_T_UTF32:
  case MAT_T_UINT32: return ((const uint32_t *)data)[i];
  case MAT_T_UINT64: return (double)((const uint64_t *)data)[i];
  default: return ((const uint8_t *)data)[i];
  }
}

static size_t item_count(const matvar_t *array) {
  size_t count = 1;
  for (int axis = 0; axis < array->rank; axis++) count *= array->dims[axis];
  return count;
}

static lam_status walk(visitor *v, matvar_t *array, const char *name);

/* `items` lie `stride` apart, as the fields of a struct array are interleaved. */
static lam_status walk_items(visitor *v, matvar_t **items, size_t count, size_t stride,
                             const char *parent) {
  for (size_t i = 0; i < count; i++) {
    char name[LAM_NAME_BYTES];
    LAM_TRY(lam_variable_item(v->ctx, parent, i, name));
    LAM_TRY(walk(v, items[i * stride], name));
  }
  return LAM_OK;
}

static lam_status walk(visitor *v, matvar_t *array, const char *name) {
  if (!array) return LAM_OK;
  if (array->class_type != MAT_C_CELL && array->class_type != MAT_C_STRUCT)
    return v->visit(v, array, name);
  matvar_t **items = (matvar_t **)array->data;
  size_t count = item_count(array);
  if (!items) return LAM_OK;
  if (array->class_type == MAT_C_CELL) return walk_items(v, items, count, 1, name);
  size_t fields = Mat_VarGetNumberOfFields(array);
  for (size_t i = 0; i < fields; i++) {
    char field[LAM_NAME_BYTES];
    LAM_TRY(lam_variable_name(v->ctx, name, Mat_VarGetStructFieldnames(array)[i], field));
    LAM_TRY(count == 1 ? walk(v, items[i], field) : walk_items(v, items + i, count, fields, field));
  }
  return LAM_OK;
}

/* Visits the arrays of the first `count` variables, or until one is found. */
static lam_status walk_file(visitor *v, const char *path, int64_t count) {
  v->file = Mat_Open(path, MAT_ACC_RDONLY);
  if (!v->file) return lam_fail(v->ctx, LAM_EIO, "its header is damaged");
  for (int64_t i = 1; i <= count && !v->found; i++) {
    matvar_t *top = Mat_VarReadNextInfo(v->file);
    if (!top) return lam_fail(v->ctx, LAM_EIO, "it is damaged in variable %" PRId64, i);
    if (!top->name || !*top->name) continue; /* MATLAB's objects, and its records of them */
    v->current = i - 1;
    char name[LAM_NAME_BYTES];
    LAM_TRY(lam_variable_name(v->ctx, "", top->name, name));
    LAM_TRY(walk(v, top, name));
  }
  Mat_Close(v->file);
  return LAM_OK;
}

static lam_status list_array(visitor *v, matvar_t *array, const char *name) {
  lam_variable variable = {.text = array->class_type == MAT_C_CHAR, .array = {.rank = array->rank}};
  if (!choose_dtype(array, &variable.array.dtype)) return LAM_OK;
  for (int axis = 0; axis < array->rank; axis++)
    variable.array.shape[axis] = (int64_t)array->dims[array->rank - 1 - axis];
  if (v->current < LAM_MAX_VARIABLES) variable.extent = v->extents[v->current];
  snprintf(variable.name, sizeof variable.name, "%s", name);
  return lam_catalogue_add(v->ctx, v->catalogue, &variable);
}

static lam_status list_file(lam_context *ctx, const char *path, lam_catalogue *catalogue) {
  int64_t count = 0;
  static lam_extent extents[LAM_MAX_VARIABLES]; /* only ever written in the child process */
  LAM_TRY(lam_mat5_check(ctx, path, &count, extents, LAM_MAX_VARIABLES));
  visitor lister = {.ctx = ctx, .visit = list_array, .catalogue = catalogue, .extents = extents};
  return walk_file(&lister, path, count);
}

static lam_status read_array(visitor *v, matvar_t *array, const char *name) {
  if (v->found || strcmp(name, v->slab->name) != 0) return LAM_OK;
  v->found = true;
  const lam_array *to = &v->slab->array;
  int64_t count = lam_array_count(to);
  if (Mat_VarReadDataAll(v->file, array) != 0 || !array->data ||
      item_count(array) != (size_t)count ||
      array->nbytes < (size_t)count * Mat_SizeOf(array->data_type))
    return lam_fail(v->ctx, LAM_EIO, "it is damaged at '%s'", name);
  for (int64_t i = 0; i < count; i++)
    lam_item_store(to->data, to->dtype, i, item_at(array->data_type, array->data, i));
  return LAM_OK;
}

/* The slab must be the whole variable: a compressed one has no way in but its start. */
static lam_status read_slab(lam_context *ctx, const char *path, const lam_slab *slab) {
  return walk_file(&(visitor){.ctx = ctx, .visit = read_array, .slab = slab}, path, INT64_MAX);
}

const lam_container_format lam_mat5_format = {list_file, read_slab, lam_mat5_stream};

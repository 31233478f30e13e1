/* HDF5 files, and with them MAT-files of version 7.3. Nothing outside the file is opened: neither
 * links nor external storage nor plug-ins. */
#include <hdf5.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "io/container.h"

typedef struct {
  lam_context *ctx;
  lam_catalogue *catalogue;
  const char *name;
  lam_status status;
} walk;

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *cause) {
  if (depth == 0) *(const char **)cause = error->desc;
  return 0;
}

static lam_status damaged(lam_context *ctx, const char *name) {
  const char *cause = "no cause given";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, (void *)&cause);
  if (strstr(cause, "bad version number"))
    return lam_fail(
        ctx, LAM_EIO,
        "it is damaged, or newer than HDF5 %d.%d (%s); with h5py, save it without libver='latest'",
        H5_VERS_MAJOR, H5_VERS_MINOR, cause);
  if (!*name) return lam_fail(ctx, LAM_EIO, "it is damaged (%s)", cause);
  return lam_fail(ctx, LAM_EIO, "it is damaged at '%s' (%s)", name, cause);
}

static lam_status open_file(lam_context *ctx, const char *path, hid_t *file) {
  H5PLset_loading_state(0);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, true, true);        /* some network disks have no locks */
  H5Pset_fclose_degree(access, H5F_CLOSE_STRONG); /* with every object that is still open */
  *file = H5Fopen(path, H5F_ACC_RDONLY, access);
  return *file < 0 ? damaged(ctx, "") : LAM_OK;
}

/* Leaves `text` alone unless the attribute is one string. */
static void read_attribute(hid_t object, const char *key, char *text, size_t room) {
  if (H5Aexists(object, key) <= 0) return;
  hid_t attribute = H5Aopen(object, key, H5P_DEFAULT);
  hid_t type = H5Tcopy(H5Aget_type(attribute));
  if (H5Tget_class(type) == H5T_STRING &&
      H5Sget_simple_extent_npoints(H5Aget_space(attribute)) == 1) {
    char *whole = NULL;
    if (H5Tis_variable_str(type) > 0) {
      if (H5Aread(attribute, type, (void *)&whole) >= 0 && whole) snprintf(text, room, "%s", whole);
    } else if (H5Tset_size(type, room) >= 0 && H5Tset_strpad(type, H5T_STR_NULLTERM) >= 0) {
      H5Aread(attribute, type, text);
    }
  }
  H5Aclose(attribute);
}

/* False for anything but real numbers. NumPy's booleans are stored as an enumeration. */
static bool choose_dtype(hid_t type, lam_dtype *dtype) {
  H5T_class_t class = H5Tget_class(type);
  size_t size = H5Tget_size(type);
  if (class == H5T_FLOAT) *dtype = size <= 4 ? LAM_F32 : LAM_F64;
  else if (class != H5T_INTEGER && class != H5T_ENUM) return false;
  else if (H5Tget_sign(type) != H5T_SGN_NONE) *dtype = size <= 4 ? LAM_I32 : LAM_F64;
  else *dtype = size == 1 ? LAM_U8 : size == 2 ? LAM_U16 : LAM_F64;
  return true;
}

/* MATLAB keeps the items of cell and struct arrays elsewhere in the file, and refers to them. */
static lam_status read_references(lam_context *ctx, hid_t dataset, const char *name,
                                  hobj_ref_t **references, int64_t *count) {
  *count = H5Sget_simple_extent_npoints(H5Dget_space(dataset));
  if (*count < 0) return damaged(ctx, name);
  if (*count > LAM_MAX_VARIABLES)
    return lam_fail(ctx, LAM_EIO, "'%s' is past the limit of %d items", name, LAM_MAX_VARIABLES);
  *references = lam_alloc(ctx, *count, sizeof **references);
  if (!*references) return LAM_ENOMEM;
  if (H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, *references) >= 0)
    return LAM_OK;
  return damaged(ctx, name);
}

static bool is_elsewhere(hid_t dataset) {
  hid_t creation = H5Dget_create_plist(dataset);
  return H5Pget_external_count(creation) > 0 || H5Pget_layout(creation) == H5D_VIRTUAL;
}

/* Integers of 64 bits are left to the library, which rounds them to f64. */
static lam_extent find_extent(hid_t dataset, hid_t type, hid_t space) {
  const struct {
    const char *name;
    hid_t little, big;
  } known[] = {{"f4", H5T_IEEE_F32LE, H5T_IEEE_F32BE}, {"f8", H5T_IEEE_F64LE, H5T_IEEE_F64BE},
               {"u1", H5T_STD_U8LE, H5T_STD_U8BE},     {"i1", H5T_STD_I8LE, H5T_STD_I8BE},
               {"u2", H5T_STD_U16LE, H5T_STD_U16BE},   {"i2", H5T_STD_I16LE, H5T_STD_I16BE},
               {"u4", H5T_STD_U32LE, H5T_STD_U32BE},   {"i4", H5T_STD_I32LE, H5T_STD_I32BE}};
  lam_extent extent = {.start = (int64_t)H5Dget_offset(dataset)}; /* negative unless contiguous */
  hsize_t bytes = (hsize_t)H5Sget_simple_extent_npoints(space) * H5Tget_size(type);
  if (extent.start < 0 || is_elsewhere(dataset) || H5Dget_storage_size(dataset) != bytes)
    return extent;
  extent.end = (int64_t)((hsize_t)extent.start + bytes);
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    bool little = H5Tequal(type, known[i].little) > 0;
    if (little || H5Tequal(type, known[i].big) > 0)
      snprintf(extent.type, sizeof extent.type, "%c%s", little ? '<' : '>', known[i].name);
  }
  return extent;
}

static lam_status list_object(walk at, hid_t object);

static lam_status list_references(walk at, hid_t dataset) {
  hobj_ref_t *references = NULL;
  int64_t count = 0;
  LAM_TRY(read_references(at.ctx, dataset, at.name, &references, &count));
  for (int64_t i = 0; i < count; i++) {
    if (!references[i]) continue;
    char name[LAM_NAME_BYTES];
    LAM_TRY(lam_variable_item(at.ctx, at.name, (size_t)i, name));
    hid_t item = H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &references[i]);
    LAM_TRY(list_object((walk){at.ctx, at.catalogue, name, LAM_OK}, item));
  }
  return LAM_OK;
}

static lam_status list_dataset(walk at, hid_t dataset) {
  hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
  if (type < 0 || space < 0) return damaged(at.ctx, at.name);
  char class[32] = "";
  read_attribute(dataset, "MATLAB_class", class, sizeof class);
  if (H5Tequal(type, H5T_STD_REF_OBJ) > 0)
    return is_elsewhere(dataset) ? LAM_OK : list_references(at, dataset);
  lam_variable variable = {.text = strcmp(class, "char") == 0, .array = {.shape = {1}}};
  int rank = H5Sget_simple_extent_ndims(space);
  if (rank > LAM_MAX_RANK || !choose_dtype(type, &variable.array.dtype)) return LAM_OK;
  if (H5Aexists(dataset, "MATLAB_object_decode") > 0) return LAM_OK;
  hsize_t shape[LAM_MAX_RANK];
  if (H5Sget_simple_extent_dims(space, shape, NULL) < 0) return damaged(at.ctx, at.name);
  variable.array.rank = rank > 0 ? rank : 1;
  for (int axis = 0; axis < rank; axis++) variable.array.shape[axis] = (int64_t)shape[axis];
  if (H5Aexists(dataset, "MATLAB_empty") > 0 || H5Sget_simple_extent_type(space) == H5S_NULL)
    variable.array.shape[0] = 0;
  snprintf(variable.name, sizeof variable.name, "%s", at.name);
  variable.extent = find_extent(dataset, type, space);
  static const char *const keys[] = {"Units", "units", "Unit", "unit"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    read_attribute(dataset, keys[i], variable.unit, sizeof variable.unit);
  return lam_catalogue_add(at.ctx, at.catalogue, &variable);
}

static herr_t list_link(hid_t group, const char *key, const H5L_info_t *link, void *parent) {
  walk *at = parent;
  bool internal = strcmp(key, "#refs#") == 0 || strcmp(key, "#subsystem#") == 0;
  if (link->type != H5L_TYPE_HARD || internal) return 0;
  char name[LAM_NAME_BYTES];
  at->status = lam_variable_name(at->ctx, at->name, key, name);
  if (at->status == LAM_OK)
    at->status =
        list_object((walk){at->ctx, at->catalogue, name, LAM_OK}, H5Oopen(group, key, H5P_DEFAULT));
  return at->status != LAM_OK;
}

static lam_status list_group(walk at, hid_t group) {
  H5G_info_t info;
  if (H5Gget_info(group, &info) < 0) return damaged(at.ctx, at.name);
  if (info.nlinks > LAM_MAX_VARIABLES) /* opening that many would take seconds */
    return lam_fail(at.ctx, LAM_EIO, "it is past the limit of %d variables", LAM_MAX_VARIABLES);
  if (H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, list_link, &at) < 0)
    return damaged(at.ctx, at.name);
  return at.status;
}

static lam_status list_object(walk at, hid_t object) {
  if (object < 0) return damaged(at.ctx, at.name);
  H5I_type_t kind = H5Iget_type(object);
  if (kind == H5I_DATASET) at.status = list_dataset(at, object);
  else if (kind == H5I_GROUP && H5Aexists(object, "MATLAB_sparse") <= 0)
    at.status = list_group(at, object);
  H5Oclose(object);
  return at.status;
}

static lam_status list_file(lam_context *ctx, const char *path, lam_catalogue *catalogue) {
  hid_t file = 0;
  LAM_TRY(open_file(ctx, path, &file));
  LAM_TRY(list_object((walk){ctx, catalogue, "", LAM_OK}, H5Oopen(file, "/", H5P_DEFAULT)));
  return H5Fclose(file) < 0 ? damaged(ctx, "") : LAM_OK;
}

/* One step of a name: a member of a group, or a position in a list of references. */
static lam_status descend(lam_context *ctx, const char *name, const char *key, hid_t *object) {
  H5L_info_t link;
  if (H5Iget_type(*object) == H5I_DATASET && !is_elsewhere(*object)) {
    hobj_ref_t *references = NULL;
    int64_t count = 0, position = strtoll(key, NULL, 10);
    LAM_TRY(read_references(ctx, *object, name, &references, &count));
    if (position < 1 || position > count) return damaged(ctx, name);
    *object = H5Rdereference2(*object, H5P_DEFAULT, H5R_OBJECT, &references[position - 1]);
  } else if (H5Lget_info(*object, key, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD) {
    *object = H5Oopen(*object, key, H5P_DEFAULT);
  } else {
    *object = H5I_INVALID_HID;
  }
  return *object < 0 ? damaged(ctx, name) : LAM_OK;
}

static lam_status check_storage(lam_context *ctx, hid_t dataset, const char *name) {
  if (is_elsewhere(dataset))
    return lam_fail(ctx, LAM_EIO, "'%s' is stored in other files, which lamina does not open",
                    name);
  hid_t creation = H5Dget_create_plist(dataset);
  for (int i = 0; i < H5Pget_nfilters(creation); i++) {
    char label[32] = "";
    H5Z_filter_t filter =
        H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof label, label, NULL);
    if (H5Zfilter_avail(filter) <= 0)
      return lam_fail(ctx, LAM_EIO,
                      "'%s' is compressed with the plug-in '%s' (%d); save it with gzip", name,
                      label, filter);
  }
  return LAM_OK;
}

/* Steps through the chunks that meet a slab. */
typedef struct {
  int rank;
  const hsize_t *start, *shape; /* of the slab */
  hsize_t size[H5S_MAX_RANK], corner[H5S_MAX_RANK];
} chunks;

/* False if the dataset is not in chunks. */
static bool first_chunk(hid_t creation, const hsize_t start[], const hsize_t shape[], chunks *c) {
  *c = (chunks){.start = start, .shape = shape};
  if (H5Pget_layout(creation) != H5D_CHUNKED) return false;
  c->rank = H5Pget_chunk(creation, H5S_MAX_RANK, c->size);
  for (int axis = 0; axis < c->rank; axis++)
    c->corner[axis] = start[axis] - start[axis] % c->size[axis];
  return c->rank > 0;
}

static bool next_chunk(chunks *c) {
  for (int axis = c->rank - 1; axis >= 0; axis--) {
    c->corner[axis] += c->size[axis];
    if (c->corner[axis] < c->start[axis] + c->shape[axis]) return true;
    c->corner[axis] = c->start[axis] - c->start[axis] % c->size[axis];
  }
  return false;
}

/* Where values were never written, or their chunk is lost from a damaged index, the library gives
 * zeros, which would pass for measurements. A fill value of the writer's choice is meant. */
static bool is_written(hid_t dataset, const hsize_t start[], const hsize_t shape[]) {
  hid_t creation = H5Dget_create_plist(dataset);
  H5D_fill_value_t fill = H5D_FILL_VALUE_DEFAULT;
  H5Pfill_value_defined(creation, &fill);
  if (fill == H5D_FILL_VALUE_USER_DEFINED) return true;
  chunks c;
  if (!first_chunk(creation, start, shape, &c)) return H5Dget_storage_size(dataset) > 0;
  do {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset, c.corner, &bytes) < 0 || bytes == 0) return false;
  } while (next_chunk(&c));
  return true;
}

static hid_t native_type(lam_dtype dtype) {
  return (const hid_t[]){H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT32, H5T_NATIVE_UINT16,
                         H5T_NATIVE_UINT8}[dtype];
}

static bool has_filter(hid_t creation, int position, H5Z_filter_t filter) {
  return H5Pget_filter2(creation, (unsigned)position, NULL, NULL, NULL, 0, NULL, NULL) == filter;
}

/* Copies the part of the current chunk that lies in the slab. */
static void place_chunk(lam_context *ctx, const chunks *c, lam_array chunk, lam_array slab) {
  for (int axis = 0; axis < c->rank; axis++) {
    int64_t offset = (int64_t)(c->corner[axis] - c->start[axis]), first = lam_max(offset, 0);
    int64_t count = lam_min(offset + chunk.shape[axis], slab.shape[axis]) - first;
    chunk = lam_array_narrow(&chunk, axis, first - offset, count, 1);
    slab = lam_array_narrow(&slab, axis, first, count, 1);
  }
  lam_array_copy(ctx, &chunk, &slab);
}

enum { SLACK = 64 }; /* bytes by which a tiny chunk may grow when it is packed */

/* `chunk` has room for four and the slack. Shuffling puts the first bytes of all items before their
 * second ones. */
static bool inflate_chunk(lam_context *ctx, struct libdeflate_decompressor *inflater, hid_t dataset,
                          const chunks *c, bool shuffled, const lam_array *chunk) {
  int64_t shape[] = {lam_array_count(chunk), (int64_t)lam_dtype_size(chunk->dtype)};
  size_t bytes = (size_t)(shape[0] * shape[1]);
  char *spare = (char *)chunk->data + bytes, *packed = spare + bytes;
  hsize_t stored = 0;
  uint32_t skipped_filters = 0;
  if (H5Dget_chunk_storage_size(dataset, c->corner, &stored) < 0 || stored > 2 * bytes + SLACK ||
      H5Dread_chunk(dataset, H5P_DEFAULT, c->corner, &skipped_filters, packed) < 0 ||
      skipped_filters ||
      libdeflate_zlib_decompress(inflater, packed, stored, shuffled ? spare : chunk->data, bytes,
                                 NULL) != LIBDEFLATE_SUCCESS)
    return false;
  lam_array to = lam_array_over(chunk->data, LAM_U8, 2, shape), from = to;
  from.data = spare, from.stride[0] = 1, from.stride[1] = shape[0];
  if (shuffled) lam_array_copy(ctx, &from, &to);
  return true;
}

/* libdeflate is twice as quick as the library's zlib. False for anything but the usual gzip chunks
 * in good order: the library then reads them, or names their fault. */
static bool inflate_slab(lam_context *ctx, hid_t dataset, const hsize_t start[],
                         const hsize_t shape[], const lam_array *slab) {
  hid_t creation = H5Dget_create_plist(dataset), type = H5Dget_type(dataset);
  bool shuffled = H5Pget_nfilters(creation) == 2 && has_filter(creation, 0, H5Z_FILTER_SHUFFLE);
  lam_dtype dtype = LAM_U8;
  chunks c;
  if (!first_chunk(creation, start, shape, &c) || c.rank != slab->rank ||
      H5Pget_nfilters(creation) != 1 + shuffled ||
      !has_filter(creation, shuffled, H5Z_FILTER_DEFLATE) || !choose_dtype(type, &dtype) ||
      H5Tequal(type, native_type(dtype)) <= 0 ||
      (slab->dtype != dtype && !lam_dtype_is_float(slab->dtype)))
    return false;
  int64_t size[LAM_MAX_RANK];
  double items = 1;
  for (int axis = 0; axis < c.rank; axis++) items *= (double)(size[axis] = (int64_t)c.size[axis]);
  void *room =
      items < 0x1p32 ? lam_alloc(ctx, (int64_t)items + SLACK, 4 * lam_dtype_size(dtype)) : NULL;
  if (!room) return false;
  lam_array chunk = lam_array_over(room, dtype, c.rank, size);
  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  bool done = false;
  while (!done && inflater && inflate_chunk(ctx, inflater, dataset, &c, shuffled, &chunk)) {
    place_chunk(ctx, &c, chunk, *slab);
    done = !next_chunk(&c);
  }
  libdeflate_free_decompressor(inflater);
  lam_free(room);
  return done;
}

static lam_status read_slab(lam_context *ctx, const char *path, const lam_slab *slab) {
  hid_t file = 0;
  LAM_TRY(open_file(ctx, path, &file));
  hid_t object = file;
  char steps[LAM_NAME_BYTES], *rest = steps;
  snprintf(steps, sizeof steps, "%s", slab->name);
  while (rest) LAM_TRY(descend(ctx, slab->name, strsep(&rest, "/"), &object));
  LAM_TRY(check_storage(ctx, object, slab->name));
  const lam_array *array = &slab->array;
  hsize_t start[H5S_MAX_RANK] = {0}, shape[H5S_MAX_RANK] = {0};
  start[slab->axis] = (hsize_t)slab->first;
  for (int axis = 0; axis < array->rank; axis++) shape[axis] = (hsize_t)array->shape[axis];
  hid_t stored = H5Dget_space(object), wanted = H5Screate_simple(array->rank, shape, NULL);
  if (H5Sget_simple_extent_ndims(stored) > 0 &&
      H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) < 0)
    return damaged(ctx, slab->name);
  if (H5Sselect_valid(stored) <= 0) return damaged(ctx, slab->name);
  if (!is_written(object, start, shape))
    return lam_fail(ctx, LAM_EIO, "values of '%s' are lost, or were never written", slab->name);
  if (!inflate_slab(ctx, object, start, shape, array) &&
      H5Dread(object, native_type(array->dtype), wanted, stored, H5P_DEFAULT, array->data) < 0)
    return damaged(ctx, slab->name);
  return H5Fclose(file) < 0 ? damaged(ctx, "") : LAM_OK;
}

const lam_container_format lam_hdf5_format = {list_file, read_slab, NULL};

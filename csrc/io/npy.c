#include "io/npy.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/file.h"

enum { MAGIC_BYTES = 6, LONGEST_HEADER = 1 << 14, HEADER_MULTIPLE = 64, CHUNK_BYTES = 1 << 15 };

static const char MAGIC[] = "\x93NUMPY";
static const char OWN_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/* Each stored type, with one that holds it. The first five are lam_dtype's own, in its order. */
static const struct {
  char name[3];
  lam_dtype dtype;
} TYPES[] = {{"f4", LAM_F32}, {"f8", LAM_F64}, {"i4", LAM_I32}, {"u2", LAM_U16},
             {"u1", LAM_U8},  {"b1", LAM_U8},  {"i1", LAM_I32}, {"i2", LAM_I32},
             {"u4", LAM_F64}, {"i8", LAM_F64}, {"u8", LAM_F64}, {"f2", LAM_F32}};

#define FAIL(status, format, ...)                                                                  \
  lam_fail(ctx, status, "cannot read '%s': " format, npy->path, ##__VA_ARGS__)
#define REFUSE(...) FAIL(LAM_EIO, __VA_ARGS__)

static lam_status fetch(lam_context *ctx, const lam_npy *npy, int64_t offset, void *bytes,
                        size_t count) {
  const char *problem = npy->source.fetch(npy->source.stream, offset, bytes, count);
  return problem ? REFUSE("%s", problem) : LAM_OK;
}

static const char *skip_blanks(const char *text) { return text + strspn(text, " \t\r\n"); }

static bool is_quote(char c) { return c == '\'' || c == '"'; }

/* The header is a Python dictionary. Returns the text from the key's value on, or "". */
static const char *find_value(const char *header, const char *key) {
  const char *at = strstr(header, key);
  if (!at || !is_quote(at[strlen(key)])) return "";
  at = skip_blanks(at + strlen(key) + 1);
  return *at == ':' ? skip_blanks(at + 1) : "";
}

static lam_status parse_type(lam_context *ctx, lam_npy *npy, const char *text) {
  if (*text == '[') return FAIL(LAM_EINVAL, "it holds records, not plain numbers");
  if (!is_quote(*text++)) return REFUSE("its header gives no item type");
  const char *name = text + (*text && strchr("<>|=", *text));
  for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
    if (strncmp(name, TYPES[i].name, 2) != 0 || !is_quote(name[2])) continue;
    npy->kind = name[0];
    npy->size = name[1] - '0';
    npy->swapped = npy->size > 1 && (*text == '<' || *text == '>') && *text != OWN_ORDER;
    npy->array.dtype = TYPES[i].dtype;
    return LAM_OK;
  }
  return FAIL(LAM_EINVAL, "its items are of type '%.*s', not real numbers of up to 64 bits",
              (int)lam_min((int64_t)strcspn(text, "'\""), 16), text);
}

static lam_status parse_shape(lam_context *ctx, lam_npy *npy, const char *text) {
  lam_array *array = &npy->array;
  if (*text != '(') return REFUSE("its header gives no shape");
  double span = 1; /* an empty axis must not hide an overflow */
  for (text = skip_blanks(text + 1); *text != ')'; array->rank++) {
    if (*text < '0' || *text > '9') return REFUSE("the shape in its header is damaged");
    if (array->rank == LAM_MAX_RANK) return REFUSE("it has more than %d axes", LAM_MAX_RANK);
    char *end = NULL;
    array->shape[array->rank] = strtoll(text, &end, 10);
    span *= (double)lam_max(array->shape[array->rank], 1);
    if (span > 0x1p56) return REFUSE("the shape in its header is impossibly large");
    text = skip_blanks(end + (*end == 'L')); /* Python 2 wrote 3L */
    if (*text != ',' && *text != ')') return REFUSE("the shape in its header is damaged");
    text = skip_blanks(text + (*text == ','));
  }
  if (array->rank == 0) array->shape[array->rank++] = 1;
  return LAM_OK;
}

static lam_status parse_order(lam_context *ctx, lam_npy *npy, const char *text) {
  npy->fortran = strncmp(text, "True", 4) == 0;
  if (!npy->fortran && strncmp(text, "False", 5) != 0)
    return REFUSE("its header gives no axis order");
  int64_t stride = 1;
  for (int i = 0; i < npy->array.rank; i++) {
    int axis = npy->fortran ? i : npy->array.rank - 1 - i;
    npy->array.stride[axis] = stride;
    stride *= npy->array.shape[axis];
  }
  return LAM_OK;
}

static uint64_t little_endian(const unsigned char bytes[], int count) {
  uint64_t value = 0;
  while (count > 0) value = value << 8 | bytes[--count];
  return value;
}

static lam_status read_header(lam_context *ctx, lam_npy *npy) {
  unsigned char start[MAGIC_BYTES + 6] = {0};
  int64_t size = npy->source.size;
  LAM_TRY(fetch(ctx, npy, 0, start, (size_t)lam_min(size, sizeof start)));
  if (size < MAGIC_BYTES + 2 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
    return REFUSE("it is not a .npy file");
  int version = start[MAGIC_BYTES];
  if (version < 1 || version > 3) return REFUSE(".npy version %d is not supported", version);
  int field = version == 1 ? 2 : 4;
  size_t length = little_endian(start + MAGIC_BYTES + 2, field);
  if (length > LONGEST_HEADER) return REFUSE("its header is longer than %d bytes", LONGEST_HEADER);
  npy->start = MAGIC_BYTES + 2 + field + (int64_t)length;
  if (npy->start > size) return REFUSE("its header is cut short");
  char header[LONGEST_HEADER + 1];
  LAM_TRY(fetch(ctx, npy, npy->start - (int64_t)length, header, length));
  header[length] = '\0';
  LAM_TRY(parse_type(ctx, npy, find_value(header, "descr")));
  LAM_TRY(parse_shape(ctx, npy, find_value(header, "shape")));
  LAM_TRY(parse_order(ctx, npy, find_value(header, "fortran_order")));
  int64_t needed = lam_array_count(&npy->array) * npy->size;
  if (needed == size - npy->start) return LAM_OK;
  return REFUSE("shape %s needs %" PRId64 " bytes of data, but it holds %" PRId64,
                lam_array_shape_text(&npy->array).text, needed, size - npy->start);
}

lam_status lam_npy_adopt(lam_context *ctx, lam_npy_source source, const char *name, lam_npy **out) {
  *out = NULL;
  size_t name_bytes = strlen(name) + 1;
  lam_npy *npy = lam_calloc(ctx, 1, sizeof *npy + name_bytes);
  if (!npy) {
    source.close(source.stream);
    return LAM_ENOMEM;
  }
  memcpy(npy->path, name, name_bytes);
  npy->source = source;
  lam_status status = read_header(ctx, npy);
  if (status == LAM_OK) *out = npy;
  else lam_npy_close(npy);
  return status;
}

static const char *fetch_from_disk(void *file, int64_t offset, void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    ssize_t got = pread(fileno(file), (char *)bytes + done, count - done, offset + (int64_t)done);
    if (got <= 0) return got == 0 ? "it ends early" : strerror(errno);
    done += (size_t)got;
  }
  return NULL;
}

static void close_on_disk(void *file) { fclose(file); }

lam_status lam_npy_open(lam_context *ctx, const char *path, lam_npy **out) {
  *out = NULL;
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  return lam_npy_adopt(ctx, (lam_npy_source){file, size, fetch_from_disk, close_on_disk}, path,
                       out);
}

void lam_npy_close(lam_npy *npy) {
  if (npy) npy->source.close(npy->source.stream);
  lam_free(npy);
}

static double from_half(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 31);
  double fraction = (double)(bits & 1023);
  double size = ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
  if (exponent == 31) size = fraction != 0 ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

/* False for an integer that f64 cannot hold. */
static bool decode(char kind, int size, uint64_t bits, double *value) {
  if (kind == 'f') {
    union {
      uint32_t bits;
      float value;
    } single = {(uint32_t)bits};
    memcpy(value, &bits, sizeof *value);
    if (size < 8) *value = size == 4 ? single.value : from_half(bits);
    return true;
  }
  int spare = 64 - 8 * size;
  bool negative = kind == 'i' && (bits << spare) >> 63;
  uint64_t magnitude = negative ? (-bits << spare) >> spare : bits;
  *value = negative ? -(double)magnitude : (double)magnitude;
  return fabs(*value) < 0x1p64 && (uint64_t)fabs(*value) == magnitude;
}

static lam_status read_converting(lam_context *ctx, const lam_npy *npy, int64_t offset,
                                  int64_t count, void *data) {
  unsigned char chunk[CHUNK_BYTES];
  bool big_endian = npy->swapped == (OWN_ORDER == '<');
  for (int64_t done = 0; done < count;) {
    size_t items = (size_t)lam_min(count - done, CHUNK_BYTES / npy->size);
    LAM_TRY(fetch(ctx, npy, offset + done * npy->size, chunk, items * (size_t)npy->size));
    for (size_t i = 0; i < items; i++, done++) {
      uint64_t bits = little_endian(chunk + i * (size_t)npy->size, npy->size);
      if (big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * npy->size);
      double value = 0;
      if (!decode(npy->kind, npy->size, bits, &value))
        return REFUSE("it holds an integer beyond 2^53 that f64 cannot hold exactly");
      lam_item_store(data, npy->array.dtype, done, value);
    }
  }
  return LAM_OK;
}

lam_status lam_npy_read(lam_context *ctx, const lam_npy *npy, int64_t first, int64_t count,
                        void *data) {
  int64_t offset = npy->start + first * npy->size;
  const char *own = TYPES[npy->array.dtype].name;
  bool same = (npy->kind == own[0] || npy->kind == 'b') && npy->size == own[1] - '0';
  if (npy->swapped || !same) return read_converting(ctx, npy, offset, count, data);
  return fetch(ctx, npy, offset, data, (size_t)(count * npy->size));
}

void lam_npy_write_header(FILE *file, const lam_array *array) {
  size_t size = lam_dtype_size(array->dtype);
  char header[4 * HEADER_MULTIPLE];
  int used = snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                      size == 1 ? '|' : OWN_ORDER, TYPES[array->dtype].name);
  for (int axis = 0; axis < array->rank; axis++)
    used += snprintf(header + used, sizeof header - (size_t)used, "%s%" PRId64, axis ? ", " : "",
                     array->shape[axis]);
  used +=
      snprintf(header + used, sizeof header - (size_t)used, "%s), }", array->rank == 1 ? "," : "");
  int before = MAGIC_BYTES + 4; /* the version and the length take two bytes each */
  int length = (int)lam_round_up(before + used + 1, HEADER_MULTIPLE) - before;
  fprintf(file, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, length % 256, length / 256, length - 1, header);
}

static lam_status write_array(lam_context *ctx, FILE *file, const void *content) {
  (void)ctx;
  const lam_array *array = content;
  lam_npy_write_header(file, array);
  fwrite(array->data, lam_dtype_size(array->dtype), (size_t)lam_array_count(array), file);
  return LAM_OK;
}

lam_status lam_npy_write(lam_context *ctx, const char *path, const lam_array *array) {
  return lam_file_write(ctx, path, write_array, array);
}

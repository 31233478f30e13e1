#include "io/npy.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array_view.h"
#include "base/memory.h"
#include "io/file.h"

enum { MAGIC_BYTES = 6, LONGEST_HEADER = 1 << 14, HEADER_MULTIPLE = 64, CHUNK_ITEMS = 1 << 15 };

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

/* Brings a stream that cannot seek to `offset`. */
static const char *wind(lam_npy *npy, int64_t offset) {
  const lam_npy_source *source = &npy->source;
  const char *problem = NULL;
  if (offset < npy->position) problem = source->restart(source->stream), npy->position = 0;
  for (char skipped[1 << 15]; !problem && npy->position < offset;) {
    int64_t count = lam_min(offset - npy->position, sizeof skipped);
    problem = source->fetch(source->stream, npy->position, skipped, (size_t)count);
    npy->position += count;
  }
  return problem;
}

static lam_status fetch(lam_context *ctx, lam_npy *npy, int64_t offset, void *bytes, size_t count) {
  const char *problem = npy->source.restart ? wind(npy, offset) : NULL;
  if (!problem) problem = npy->source.fetch(npy->source.stream, offset, bytes, count);
  npy->position = problem ? INT64_MAX : offset + (int64_t)count;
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

/* Takes a type such as "<f4", whose name ends at a quote or with the text. */
static lam_status take_type(lam_context *ctx, lam_npy *npy, const char *text) {
  const char *name = text + (*text && strchr("<>|=", *text));
  for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
    if (strcspn(name, "'\"") != 2 || strncmp(name, TYPES[i].name, 2) != 0) continue;
    npy->kind = name[0];
    npy->size = name[1] - '0';
    npy->swapped = npy->size > 1 && (*text == '<' || *text == '>') && *text != OWN_ORDER;
    npy->array.dtype = npy->widened = TYPES[i].dtype;
    return LAM_OK;
  }
  return FAIL(LAM_EINVAL, "its items are of type '%.*s', not real numbers of up to 64 bits",
              (int)lam_min((int64_t)strcspn(text, "'\""), 16), text);
}

static lam_status parse_type(lam_context *ctx, lam_npy *npy, const char *text) {
  if (*text == '[') return FAIL(LAM_EINVAL, "it holds records, not plain numbers");
  return is_quote(*text) ? take_type(ctx, npy, text + 1) : REFUSE("its header gives no item type");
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

static lam_npy *take_over(lam_context *ctx, lam_npy_source source, const char *name) {
  size_t name_bytes = strlen(name) + 1;
  lam_npy *npy = lam_calloc(ctx, 1, sizeof *npy + name_bytes);
  if (!npy) {
    source.close(source.stream);
    return NULL;
  }
  memcpy(npy->path, name, name_bytes);
  npy->source = source;
  npy->position = INT64_MAX;
  return npy;
}

static lam_status hand_out(lam_npy *npy, lam_status status, lam_npy **out) {
  *out = status == LAM_OK ? npy : NULL;
  if (!*out) lam_npy_close(npy);
  return status;
}

lam_status lam_npy_adopt(lam_context *ctx, lam_npy_source source, const char *name, lam_npy **out) {
  lam_npy *npy = take_over(ctx, source, name);
  return hand_out(npy, npy ? read_header(ctx, npy) : LAM_ENOMEM, out);
}

static lam_status place_items(lam_context *ctx, lam_npy *npy, int64_t start, const char *type,
                              const lam_array *array) {
  LAM_TRY(take_type(ctx, npy, type));
  double bytes = npy->size;
  for (int axis = 0; axis < array->rank; axis++) bytes *= (double)array->shape[axis];
  if (start < 0 || bytes > 0x1p56 || (double)start + bytes > (double)npy->source.size)
    return REFUSE("it is cut short in the array at byte %" PRId64, start);
  npy->start = start;
  npy->array = lam_array_over(NULL, array->dtype, array->rank, array->shape);
  return LAM_OK;
}

lam_status lam_npy_adopt_items(lam_context *ctx, lam_npy_source source, const char *name,
                               int64_t start, const char *type, const lam_array *array,
                               lam_npy **out) {
  lam_npy *npy = take_over(ctx, source, name);
  return hand_out(npy, npy ? place_items(ctx, npy, start, type, array) : LAM_ENOMEM, out);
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

lam_status lam_npy_source_of(lam_context *ctx, const char *path, lam_npy_source *out) {
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  *out = (lam_npy_source){file, size, fetch_from_disk, NULL, close_on_disk};
  return LAM_OK;
}

lam_status lam_npy_open(lam_context *ctx, const char *path, lam_npy **out) {
  *out = NULL;
  lam_npy_source source;
  LAM_TRY(lam_npy_source_of(ctx, path, &source));
  return lam_npy_adopt(ctx, source, path, out);
}

void lam_npy_close(lam_npy *npy) {
  if (npy) npy->source.close(npy->source.stream);
  lam_free(npy);
}

static float from_half(uint16_t bits) {
  int exponent = bits >> 10 & 31;
  float fraction = (float)(bits & 1023);
  float size = (exponent ? fraction + 1024 : 2 * fraction) * 0x1p-25F * (float)(1U << exponent);
  if (exponent == 31) size = fraction != 0 ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

typedef union {
  int8_t i1[CHUNK_ITEMS];
  int16_t i2[CHUNK_ITEMS];
  int32_t i4[CHUNK_ITEMS];
  uint16_t u2[CHUNK_ITEMS];
  uint32_t u4[CHUNK_ITEMS];
  uint64_t u8[CHUNK_ITEMS];
  float f4[CHUNK_ITEMS];
  double f8[CHUNK_ITEMS];
} chunk;

static void swap_bytes(chunk *items, int size, int64_t count) {
  for (int64_t i = 0; size == 2 && i < count; i++) items->u2[i] = __builtin_bswap16(items->u2[i]);
  for (int64_t i = 0; size == 4 && i < count; i++) items->u4[i] = __builtin_bswap32(items->u4[i]);
  for (int64_t i = 0; size == 8 && i < count; i++) items->u8[i] = __builtin_bswap64(items->u8[i]);
}

/* From a type that arrays do not have to the one that holds it. False if f64 does not. */
static bool widen(char kind, int size, int64_t count, const chunk *restrict from,
                  chunk *restrict to) {
  if (kind == 'f')
    for (int64_t i = 0; i < count; i++) to->f4[i] = from_half(from->u2[i]);
  else if (size == 1)
    for (int64_t i = 0; i < count; i++) to->i4[i] = (int32_t)from->i1[i];
  else if (size == 2)
    for (int64_t i = 0; i < count; i++) to->i4[i] = from->i2[i];
  else if (size == 4)
    for (int64_t i = 0; i < count; i++) to->f8[i] = from->u4[i];
  else
    for (int64_t i = 0; i < count; i++) {
      bool negative = kind == 'i' && from->u8[i] >> 63;
      uint64_t magnitude = negative ? -from->u8[i] : from->u8[i];
      if ((double)magnitude >= 0x1p64 || (uint64_t)(double)magnitude != magnitude) return false;
      to->f8[i] = negative ? -(double)magnitude : (double)magnitude;
    }
  return true;
}

static bool needs_widening(const lam_npy *npy) {
  const char *held = TYPES[npy->widened].name;
  return (npy->kind != held[0] && npy->kind != 'b') || npy->size != held[1] - '0';
}

/* Through two chunks that stay in the cache. */
static lam_status read_converting(lam_context *ctx, lam_npy *npy, int64_t offset, lam_array to,
                                  chunk room[2]) {
  bool widens = needs_widening(npy);
  for (int64_t done = 0; done < to.shape[0]; done += CHUNK_ITEMS) {
    int64_t count = lam_min(to.shape[0] - done, CHUNK_ITEMS);
    LAM_TRY(fetch(ctx, npy, offset + done * npy->size, room, (size_t)(count * npy->size)));
    if (npy->swapped) swap_bytes(room, npy->size, count);
    if (widens && !widen(npy->kind, npy->size, count, room, room + 1))
      return REFUSE("it holds an integer beyond 2^53 that f64 cannot hold exactly");
    lam_array from = lam_array_over(room + widens, npy->widened, 1, &count);
    lam_array part = lam_array_narrow(&to, 0, done, count, 1);
    lam_array_copy(ctx, &from, &part);
  }
  return LAM_OK;
}

lam_status lam_npy_read(lam_context *ctx, lam_npy *npy, int64_t first, int64_t count,
                        lam_dtype dtype, void *data) {
  int64_t offset = npy->start + first * npy->size;
  if (dtype == npy->widened && !npy->swapped && !needs_widening(npy))
    return fetch(ctx, npy, offset, data, (size_t)(count * npy->size));
  chunk *room = lam_alloc(ctx, 2, sizeof *room);
  if (!room) return LAM_ENOMEM;
  lam_status status =
      read_converting(ctx, npy, offset, lam_array_over(data, dtype, 1, &count), room);
  lam_free(room);
  return status;
}

lam_npy_header lam_npy_header_of(const lam_array *array) {
  char text[4 * HEADER_MULTIPLE];
  int used = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                      array->dtype == LAM_U8 ? '|' : OWN_ORDER, TYPES[array->dtype].name);
  for (int axis = 0; axis < array->rank; axis++)
    used += snprintf(text + used, sizeof text - (size_t)used, "%s%" PRId64, axis ? ", " : "",
                     array->shape[axis]);
  used += snprintf(text + used, sizeof text - (size_t)used, "%s), }", array->rank == 1 ? "," : "");
  int before = MAGIC_BYTES + 4; /* the version and the length take two bytes each */
  int length = (int)lam_round_up(before + used + 1, HEADER_MULTIPLE) - before;
  lam_npy_header header;
  header.length = (size_t)snprintf(header.bytes, sizeof header.bytes, "%s%c%c%c%c%-*s\n", MAGIC, 1,
                                   0, length % 256, length / 256, length - 1, text);
  return header;
}

static lam_status write_array(lam_context *ctx, FILE *file, const void *content) {
  (void)ctx;
  const lam_array *array = content;
  lam_npy_header header = lam_npy_header_of(array);
  fwrite(header.bytes, 1, header.length, file);
  fwrite(array->data, lam_dtype_size(array->dtype), (size_t)lam_array_count(array), file);
  return LAM_OK;
}

lam_status lam_npy_write(lam_context *ctx, const char *path, const lam_array *array) {
  return lam_file_write(ctx, path, write_array, array);
}

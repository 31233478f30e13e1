#include "io/mat5_check.h"

#include <matio.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>

#include "io/file.h"

enum { HEADER_BYTES = 128, TAG_BYTES = 8, MOST_PACKING = 1032 /* to one, by deflate */ };

/* A run of tagged elements. */
typedef struct {
  const uint8_t *at, *end;
  bool big_endian;
} span;

static uint32_t word(span s, size_t index) {
  uint32_t value = 0;
  memcpy(&value, s.at + 4 * index, sizeof value);
  return s.big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? value
                                                                  : __builtin_bswap32(value);
}

static int64_t length(span s) { return s.end - s.at; }

/* Takes the next element off `rest`. False if it does not fit. */
static bool next_element(span *rest, uint32_t *type, span *content) {
  if (length(*rest) < TAG_BYTES) return false;
  uint32_t first = word(*rest, 0);
  bool small = first >> 16; /* up to four bytes share the tag */
  int64_t tag = small ? 4 : TAG_BYTES, bytes = small ? first >> 16 : word(*rest, 1);
  if (tag + bytes > (small ? TAG_BYTES : length(*rest))) return false;
  *type = first & 0xFFFF;
  *content = (span){rest->at + tag, rest->at + tag + bytes, rest->big_endian};
  rest->at += lam_min(lam_round_up(tag + bytes, *type == MAT_T_COMPRESSED ? 1 : 8), length(*rest));
  return true;
}

/* Inflates a variable to its end, or else just its first bytes into `head`. */
static bool inflates(span packed, span *head) {
  uint8_t discarded[1 << 16];
  z_stream stream = {.next_in = (Bytef *)packed.at, .avail_in = (uInt)length(packed)};
  int state = inflateInit(&stream);
  while (state == Z_OK) {
    stream.next_out = head ? (Bytef *)head->at : discarded;
    stream.avail_out = head ? (uInt)length(*head) : sizeof discarded;
    state = inflate(&stream, Z_NO_FLUSH);
    if (head) break;
  }
  if (head) head->end -= stream.avail_out;
  inflateEnd(&stream);
  return state == Z_STREAM_END || state == Z_OK;
}

static bool is_numeric(span flags) {
  uint32_t class = word(flags, 0) & 0xFF;
  return class >= MAT_C_DOUBLE && class <= MAT_C_UINT64;
}

static double count_of(span shape) {
  double count = 1;
  for (size_t axis = 0; axis < (size_t)length(shape) / 4; axis++) count *= word(shape, axis);
  return count;
}

/* Takes an array's flags, shape and name. */
static bool take_heading(span *rest, span *flags, span *shape) {
  uint32_t type = 0;
  span name;
  return next_element(rest, &type, flags) && length(*flags) >= 4 &&
         next_element(rest, &type, shape) && next_element(rest, &type, &name);
}

/* Of an array of real numbers. `head` begins with its tag, at byte `place`, and may end early. */
static lam_extent find_extent(span head, int64_t place) {
  static const char *const names[] = {
      [MAT_T_INT8] = "i1",  [MAT_T_UINT8] = "u1",  [MAT_T_INT16] = "i2",  [MAT_T_UINT16] = "u2",
      [MAT_T_INT32] = "i4", [MAT_T_UINT32] = "u4", [MAT_T_SINGLE] = "f4", [MAT_T_DOUBLE] = "f8"};
  lam_extent extent = {0};
  if (length(head) < TAG_BYTES || word(head, 0) != MAT_T_MATRIX) return extent;
  span rest = {head.at + TAG_BYTES, head.end, head.big_endian}, flags, shape;
  if (!take_heading(&rest, &flags, &shape) || length(rest) < TAG_BYTES) return extent;
  uint32_t type = word(rest, 0);
  if (!is_numeric(flags) || word(flags, 0) & MAT_F_COMPLEX || type > MAT_T_DOUBLE || !names[type] ||
      count_of(shape) * (names[type][1] - '0') != word(rest, 1))
    return extent;
  snprintf(extent.type, sizeof extent.type, "%c%s", head.big_endian ? '>' : '<', names[type]);
  extent.start = place + (rest.at - head.at) + TAG_BYTES;
  extent.end = extent.start + word(rest, 1);
  return extent;
}

/* An array is its heading, then its numbers or the arrays inside it. */
static bool is_consistent(span rest, int depth) {
  if (length(rest) == 0) return true;
  uint32_t type = 0;
  span flags, shape, part;
  if (!take_heading(&rest, &flags, &shape)) return false;
  if (is_numeric(flags)) {
    double count = count_of(shape);
    if (!next_element(&rest, &type, &part)) return count == 0;
    return count * (double)Mat_SizeOf((enum matio_types)type) == (double)length(part);
  }
  while (length(rest) > 0) {
    if (!next_element(&rest, &type, &part)) return false;
    if (type == MAT_T_MATRIX && depth < LAM_MAX_NESTING && !is_consistent(part, depth + 1))
      return false;
  }
  return true;
}

static bool is_sound(uint32_t type, span content, int64_t place, lam_extent *extent) {
  if (type != MAT_T_COMPRESSED) {
    if (type != MAT_T_MATRIX || !is_consistent(content, 0)) return false;
    *extent = find_extent((span){content.at - TAG_BYTES, content.end, content.big_endian}, place);
    return true;
  }
  uint8_t first[512] = {0};
  span head = {first, first + sizeof first, content.big_endian};
  if (!inflates(content, &head)) return false;
  *extent = find_extent(head, 0);
  extent->packed = place;
  return *extent->type ? extent->end / MOST_PACKING <= length(content) : inflates(content, NULL);
}

static lam_status check_elements(lam_context *ctx, const uint8_t *bytes, int64_t size,
                                 int64_t *variables, lam_extent extents[], int64_t room) {
  span rest = {bytes + HEADER_BYTES, bytes + size, bytes[HEADER_BYTES - 2] == 'M'};
  for (*variables = 0; length(rest) > 0; ++*variables) {
    int64_t place = rest.at - bytes;
    uint32_t type = 0;
    span content;
    lam_extent extent;
    if (!next_element(&rest, &type, &content))
      return lam_fail(ctx, LAM_EIO, "it is cut short in the variable at byte %" PRId64, place);
    if (!is_sound(type, content, place, &extent))
      return lam_fail(ctx, LAM_EIO, "it is damaged in the variable at byte %" PRId64, place);
    if (*variables < room) extents[*variables] = extent;
  }
  return LAM_OK;
}

lam_status lam_mat5_check(lam_context *ctx, const char *path, int64_t *variables,
                          lam_extent extents[], int64_t room) {
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  fclose(file);
  if (bytes == MAP_FAILED) return lam_fail(ctx, LAM_EIO, "it cannot be mapped into memory");
  lam_status status = size < HEADER_BYTES
                          ? lam_fail(ctx, LAM_EIO, "its header is cut short")
                          : check_elements(ctx, bytes, size, variables, extents, room);
  munmap(bytes, (size_t)size);
  return status;
}

#include "io/scan.h"

#include <math.h>
#include <string.h>

static void begin_row(lam_scan *scan, int64_t place) {
  if (scan->values) {
    scan->starts[scan->rows] = (int32_t)scan->count + 1;
    scan->lengths[scan->rows] = 0;
    scan->places[scan->rows] = (int32_t)place;
  }
  scan->rows++;
}

static void append(lam_scan *scan, double value) {
  if (scan->values) {
    scan->values[scan->count] = value;
    scan->lengths[scan->rows - 1]++;
  }
  scan->count++;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

static bool parse_plain(lam_span cell, double *value) {
  lam_cell number;
  if (lam_cell_take_number(cell, false, &number) != cell.end) return false;
  *value = number.value;
  return isfinite(*value);
}

/* Fortran writes 1.5D+02. */
static bool parse_fortran(lam_span cell, double *value) {
  char copy[64];
  int64_t length = cell.end - cell.begin;
  if (length > (int64_t)sizeof copy) return false;
  for (int64_t i = 0; i < length; i++)
    copy[i] = (char)(cell.begin[i] == 'D' || cell.begin[i] == 'd' ? 'e' : cell.begin[i]);
  return parse_plain((lam_span){copy, copy + length}, value);
}

static void append_cell(lam_scan *scan, lam_span cell) {
  double value = 0;
  while (cell.end > cell.begin && is_blank(cell.end[-1])) cell.end--;
  if (scan->values && cell.begin < cell.end && !parse_plain(cell, &value) &&
      !parse_fortran(cell, &value)) {
    scan->fault = cell.begin;
    scan->stop = cell.end;
  }
  append(scan, value);
}

static bool ends_cell(char c, bool commas) { return commas ? c == ',' : is_blank(c); }

static void scan_line(lam_span line, bool commas, lam_scan *scan) {
  for (const char *at = line.begin; at < line.end && !scan->fault; at += at < line.end) {
    while (at < line.end && is_blank(*at)) at++;
    const char *begin = at;
    lam_cell cell; /* nearly every one is a plain number, and then needs only this one pass */
    const char *end =
        scan->values ? lam_cell_take_number((lam_span){at, line.end}, false, &cell) : NULL;
    if (end && isfinite(cell.value) && (end == line.end || ends_cell(*end, commas))) {
      append(scan, cell.value);
      at = end;
      continue;
    }
    while (at < line.end && !ends_cell(*at, commas)) at++;
    append_cell(scan, (lam_span){begin, at});
  }
}

void lam_scan_text(lam_span text, bool commas, lam_scan *scan) {
  for (const char *at = text.begin; at < text.end && !scan->fault;) {
    const char *feed = memchr(at, '\n', (size_t)(text.end - at));
    lam_span line = {at, feed ? feed : text.end};
    while (line.end > at && (is_blank(line.end[-1]) || (commas && line.end[-1] == ','))) line.end--;
    if (line.end > at) begin_row(scan, at - text.begin);
    scan_line(line, commas, scan);
    at = feed ? feed + 1 : text.end;
  }
}

static int64_t field_size(char letter) { return letter == 'i' ? 4 : 8; }

static double take(const char **at, char letter) {
  union {
    int32_t i;
    int64_t l;
    double d;
  } field = {0};
  if (letter == 'i') memcpy(&field, *at, 4);
  else memcpy(&field, *at, 8);
  *at += field_size(letter);
  if (letter == 'd') return field.d;
  return letter == 'i' ? field.i : (double)field.l;
}

/* Elements come in runs, each after its type, its length and the number of tags. */
void lam_scan_gmsh_elements(lam_span bytes, int64_t elements, const int32_t *nodes, int64_t types,
                            lam_scan *scan) {
  const char *at = bytes.begin;
  while (scan->rows < elements) {
    scan->fault = scan->stop = at;
    if (bytes.end - at < 12) return;
    int64_t type = (int64_t)take(&at, 'i');
    int64_t run = (int64_t)take(&at, 'i');
    int64_t tags = (int64_t)take(&at, 'i');
    if (type < 1 || type > types || nodes[type - 1] < 1 || run < 1 || tags < 0) return;
    int64_t rest = tags + nodes[type - 1];
    if (run > (bytes.end - at) / (4 + 4 * rest)) return;
    for (int64_t element = 0; element < run; element++) {
      begin_row(scan, at - bytes.begin);
      append(scan, take(&at, 'i'));
      append(scan, (double)type);
      append(scan, (double)tags);
      for (int64_t i = 0; i < rest; i++) append(scan, take(&at, 'i'));
    }
  }
  scan->fault = NULL;
  scan->stop = at;
}

int64_t lam_scan_record_size(const char *layout) {
  int64_t size = 0;
  for (; *layout; layout++) size += field_size(*layout);
  return size;
}

void lam_scan_binary(const char *bytes, const char *layout, int64_t count, double *out) {
  for (int64_t record = 0; record < count; record++)
    for (const char *letter = layout; *letter; letter++) *out++ = take(&bytes, *letter);
}

#include "io/table.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "io/file.h"

static bool begins_with(lam_span text, const char *bytes) {
  return (size_t)(text.end - text.begin) >= strlen(bytes) &&
         memcmp(text.begin, bytes, strlen(bytes)) == 0;
}

/* How often `byte` stands in the text without `unless` after it. */
static int64_t count_bytes(lam_span text, char byte, char unless) {
  int64_t count = 0;
  for (const char *at = text.begin; (at = memchr(at, byte, (size_t)(text.end - at))); at++)
    count += at[1] != unless;
  return count;
}

static int64_t line_of(lam_span text, const char *at) {
  int64_t line = 1;
  while (text.begin < at) line += *text.begin++ == '\n';
  return line;
}

static lam_status survey(lam_context *ctx, lam_table *table) {
  lam_span *text = &table->text;
  if (begins_with(*text, "\xFF\xFE") || begins_with(*text, "\xFE\xFF"))
    return lam_fail(ctx, LAM_EINVAL, "'%s' is UTF-16 text; save it as UTF-8", table->path);
  const char *zero = memchr(text->begin, 0, (size_t)(text->end - text->begin));
  if (zero)
    return lam_fail(ctx, LAM_EINVAL,
                    "'%s' is not a text table: it has zero bytes on line %" PRId64
                    ", as a damaged file, "
                    "a workbook or UTF-16 text does; save it as CSV in UTF-8",
                    table->path, line_of(*text, zero));
  if (begins_with(*text, "\xEF\xBB\xBF")) text->begin += 3;
  table->lines = 2 + count_bytes(*text, '\n', 0) + count_bytes(*text, '\r', '\n');
  return LAM_OK;
}

/* One block holds the table, its path and its text. */
static lam_status load(lam_context *ctx, const char *path, FILE *file, int64_t size,
                       lam_table **out) {
  if (size > LAM_TABLE_MAX_BYTES)
    return lam_fail(ctx, LAM_EINVAL,
                    "'%s' has %" PRId64 " bytes, and the limit for a table is 1 GiB", path, size);
  size_t path_size = strlen(path) + 1;
  lam_table *table = *out = lam_alloc(ctx, 1, sizeof *table + path_size + (size_t)size + 2);
  if (!table) return LAM_ENOMEM;
  char *text = (char *)(table + 1) + path_size;
  *table = (lam_table){.path = memcpy(table + 1, path, path_size), .text = {text, text + size}};
  memcpy(text + size, "\n", 2);
  if (fread(text, 1, (size_t)size, file) != (size_t)size)
    return lam_fail(ctx, LAM_EIO, "cannot read '%s' to its end", path);
  return survey(ctx, table);
}

lam_status lam_table_open(lam_context *ctx, const char *path, lam_table **out) {
  *out = NULL;
  FILE *file = NULL;
  int64_t size = 0;
  LAM_TRY(lam_file_open(ctx, path, &file, &size));
  lam_status status = load(ctx, path, file, size, out);
  fclose(file);
  if (status != LAM_OK) {
    lam_table_free(*out);
    *out = NULL;
  }
  return status;
}

void lam_table_free(lam_table *table) { lam_free(table); }

int64_t lam_table_capacity(const lam_table *table, int64_t width) {
  return lam_min(table->lines, (table->text.end - table->text.begin) / lam_max(width, 1) + 1);
}

lam_status lam_table_check_columns(lam_context *ctx, const lam_table *table, int64_t line,
                                   int64_t columns) {
  if (columns <= LAM_TABLE_MAX_COLUMNS) return LAM_OK;
  return lam_fail(ctx, LAM_EINVAL,
                  "'%s' line %" PRId64 ": %" PRId64 " columns, and the limit is %d", table->path,
                  line, columns, LAM_TABLE_MAX_COLUMNS);
}

lam_status lam_table_blame(lam_context *ctx, const lam_table *table, int64_t line, int64_t column,
                           lam_span cell, const char *cause) {
  return lam_fail(ctx, LAM_EINVAL, "'%s' line %" PRId64 ", column %" PRId64 ": '%.*s' %s",
                  table->path, line, column, (int)lam_min(cell.end - cell.begin, 40), cell.begin,
                  cause);
}

typedef struct {
  int64_t line, column;
  lam_span text;
} place;

typedef struct {
  lam_context *ctx;
  const lam_table *table;
  const lam_table_request *request;
  place first[LAM_CELL_KINDS]; /* of each kind of cell; line 0 if there is none */
  int64_t usual_length;        /* of every number so far in the last column; -1 if they differ */
  lam_table_cursor cursor;
} reading;

static lam_status fail_at(const reading *job, place cell, const char *cause) {
  return lam_table_blame(job->ctx, job->table, cell.line, cell.column, cell.text, cause);
}

static lam_status check_width(const reading *job) {
  const lam_table_cursor *row = &job->cursor;
  int64_t width = job->request->width;
  if (row->count >= width && row->filled <= width) return LAM_OK;
  bool few = row->count < width;
  const char *hint = "";
  if (few && row->rest.begin == row->rest.end) hint = "; the file may be cut short";
  if (!few && row->separator == ',') hint = "; a comma inside a cell needs quotes round the cell";
  return lam_fail(job->ctx, LAM_EINVAL,
                  "'%s' line %" PRId64 ": expected %" PRId64 " cells, found %" PRId64 "%s",
                  job->table->path, row->line, width, few ? row->count : row->filled, hint);
}

/* A file cut inside its last number still parses. Where the numbers have a fixed length, as in
 * 1.25E-03, the shortfall and the missing line end give it away. */
static lam_status check_whole(reading *job, place cell, int64_t row) {
  enum { ENOUGH_ROWS = 8 };
  int64_t length = cell.text.end - cell.text.begin - (*cell.text.begin == '-');
  if (cell.text.end == job->table->text.end && row >= ENOUGH_ROWS && length < job->usual_length)
    return fail_at(job, cell, "looks cut short; if it is whole, end the file with a line break");
  job->usual_length = job->usual_length == 0 || job->usual_length == length ? length : -1;
  return LAM_OK;
}

static bool has_digit(lam_span text) {
  for (const char *at = text.begin; at < text.end; at++) {
    bool full_width =
        text.end - at >= 3 && memcmp(at, "\uff10", 3) >= 0 && memcmp(at, "\uff19", 3) <= 0;
    if (full_width || (*at >= '0' && *at <= '9')) return true;
  }
  return false;
}

static lam_status read_cell(reading *job, int64_t column, int64_t row, double *value) {
  const lam_cell *parsed = &job->cursor.cells[column - 1];
  place cell = {job->cursor.line, column, parsed->text};
  lam_cell_kind kind = parsed->kind;
  *value = parsed->value;
  if (kind == LAM_CELL_TEXT && (!job->request->matrix || has_digit(cell.text)))
    return fail_at(job, cell, "is not a number");
  if (job->first[kind].line == 0) job->first[kind] = cell;
  return column == job->request->width && isfinite(*value) ? check_whole(job, cell, row) : LAM_OK;
}

static lam_status check_decimal_marks(const reading *job) {
  const place *first = job->first;
  place point = first[first[LAM_CELL_POINT].line ? LAM_CELL_POINT : LAM_CELL_POINT_OR_GROUP];
  place comma = first[first[LAM_CELL_COMMA].line ? LAM_CELL_COMMA : LAM_CELL_COMMA_OR_GROUP];
  char decimal = job->request->decimal;
  if (decimal == '.' && comma.line) return fail_at(job, comma, "has a comma, but decimal is \".\"");
  if (decimal == ',' && point.line) return fail_at(job, point, "has a point, but decimal is \",\"");
  if (point.line && comma.line)
    return point.line <= comma.line
               ? fail_at(job, comma, "has a comma, but other numbers have a point")
               : fail_at(job, point, "has a point, but other numbers have a comma");
  /* Points group thousands only in the languages whose spreadsheets write semicolons. */
  place doubtful = comma.line || job->request->separator != ';' ? comma : point;
  if (decimal || !doubtful.line || first[LAM_CELL_POINT].line || first[LAM_CELL_COMMA].line)
    return LAM_OK;
  return fail_at(job, doubtful,
                 "is ambiguous: name its mark in the option 'decimal', or remove the mark if it "
                 "groups thousands");
}

static lam_status read_rows(reading *job, const lam_array *out, lam_table_result *result) {
  const lam_table_request *request = job->request;
  lam_table_start(job->table, request->separator, &job->cursor);
  job->cursor.keep_empty = request->matrix;
  for (int64_t row = 0, line = 0, before_gap = 0; lam_table_next(&job->cursor);
       line = job->cursor.line) {
    if (job->cursor.line > line + 1) before_gap = row;
    if (job->cursor.comment || job->cursor.line < request->first_line) continue;
    LAM_TRY(check_width(job));
    double *values = (double *)out->data + row * out->stride[1];
    for (int64_t i = 0; i < request->count; i++)
      LAM_TRY(read_cell(job, request->columns[i], row, values + i * out->stride[0]));
    row++;
    if (job->cursor.filled > 0)
      *result = (lam_table_result){row, before_gap, job->cursor.line, job->cursor.cells[0].text};
  }
  return check_decimal_marks(job);
}

lam_status lam_table_read(lam_context *ctx, const lam_table *table,
                          const lam_table_request *request, const lam_array *out,
                          lam_table_result *result) {
  *result = (lam_table_result){0};
  LAM_TRY(lam_table_check_columns(ctx, table, request->first_line, request->width));
  for (int64_t i = 0; i < request->count; i++)
    if (request->columns[i] < 1 || request->columns[i] > request->width)
      return lam_fail(ctx, LAM_EINVAL, "'%s' has columns 1..%" PRId64 ", not %d", table->path,
                      request->width, request->columns[i]);
  reading *job = lam_calloc(ctx, 1, sizeof *job);
  if (!job) return LAM_ENOMEM;
  job->ctx = ctx;
  job->table = table;
  job->request = request;
  lam_status status = read_rows(job, out, result);
  lam_free(job);
  return status;
}

#include "io/matrix_rows.h"

#include <math.h>
#include <string.h>

#include "base/array_view.h"
#include "base/memory.h"

enum { SAMPLE_BYTES = 4096, SAMPLE_ROWS = 4, NARROW = 16 };

typedef struct {
  lam_context *ctx;
  const lam_table *table;
  lam_matrix_rows *out;
  char decimal;
  int64_t usual_width;  /* of the rows near the file's end */
  int64_t first_filled; /* of the first row of numbers */
  int64_t first_left;   /* its first cell that is not empty */
  int64_t left, right;  /* the columns [left, right) hold every cell that is not empty */
  int64_t last_line;    /* of the row before, of any kind */
  lam_matrix_row next;  /* what has been seen since the last row of numbers */
  lam_table_cursor cursor;
} reading;

/* What the cursor's row holds. A column counts from 1, and is 0 where there is no such cell. */
typedef struct {
  int64_t numbers, texts;
  int64_t first_text, first_point, first_comma;
  double label;
} census;

/* The 7 of "Frame 7", or NaN. */
static double frame_label(lam_span cell) {
  static const char word[] = "frame";
  for (const char *letter = word; *letter; letter++, cell.begin++)
    if (cell.begin == cell.end || (*cell.begin | ' ') != *letter) return NAN;
  while (cell.begin < cell.end && strchr(" _#:", *cell.begin)) cell.begin++;
  return lam_cell_parse(cell).value;
}

static census take_census(const lam_table_cursor *row) {
  census found = {.label = frame_label(row->cells[0].text)};
  for (int64_t i = lam_min(row->count, LAM_TABLE_MAX_COLUMNS) - 1; i >= 0; i--) {
    lam_cell_kind kind = row->cells[i].kind;
    found.numbers += kind > LAM_CELL_MISSING;
    if (kind == LAM_CELL_POINT || kind == LAM_CELL_POINT_OR_GROUP) found.first_point = i + 1;
    if (kind == LAM_CELL_COMMA || kind == LAM_CELL_COMMA_OR_GROUP) found.first_comma = i + 1;
    if (kind != LAM_CELL_TEXT || (i == 0 && !isnan(found.label))) continue;
    found.texts++;
    found.first_text = i + 1;
  }
  return found;
}

/* The last few lines, which lie past any titles. */
static const char *find_sample(lam_span text) {
  const char *at = text.end;
  for (int lines = 0; at > text.begin; at--) {
    if (at[-1] != '\n' && at[-1] != '\r') continue;
    lines += *at != '\n';
    if (lines >= SAMPLE_ROWS && text.end - at >= SAMPLE_BYTES) break;
  }
  return at;
}

/* Takes, of `choices`, the first that sets the most numbers free, and starts the cursor with it. */
static void choose_separator(reading *job, const char *choices) {
  const char *sample = find_sample(job->table->text);
  int64_t most = -1;
  char best = 0;
  for (; *choices; choices++) {
    int64_t numbers = 0, width = 0;
    lam_table_start(job->table, *choices, &job->cursor);
    job->cursor.rest.begin = sample;
    while (lam_table_next(&job->cursor)) {
      census found = take_census(&job->cursor);
      if (job->cursor.comment || found.numbers <= found.texts) continue;
      numbers += found.numbers - found.texts; /* a space would free the 1 of "Frame 1" */
      width = lam_max(width, job->cursor.filled);
    }
    if (numbers <= most) continue;
    most = numbers;
    best = *choices;
    job->usual_width = width;
  }
  lam_table_start(job->table, best, &job->cursor);
}

static lam_status fail_at(const reading *job, int64_t column, const char *cause) {
  const lam_table_cursor *row = &job->cursor;
  return lam_table_blame(job->ctx, job->table, row->line, column, row->cells[column - 1].text,
                         cause);
}

static lam_status check_cells(reading *job, const census *found) {
  if (found->texts) return fail_at(job, found->first_text, "is not a number");
  if (!job->decimal && (found->first_point || found->first_comma))
    job->decimal = found->first_point ? '.' : ',';
  if (job->decimal == '.' && found->first_comma)
    return fail_at(job, found->first_comma, "has a comma, but the decimal mark is a point");
  if (job->decimal == ',' && found->first_point)
    return fail_at(job, found->first_point, "has a point, but the decimal mark is a comma");
  return LAM_OK;
}

static int64_t decimals(lam_span cell) {
  const char *at = cell.begin;
  while (at < cell.end && *at != '.' && *at != ',') at++;
  return cell.end - at;
}

/* A file cut in its last cell still parses. No line break, and fewer decimals than every other
 * cell of the row, give it away. */
static bool looks_cut(const reading *job) {
  const lam_table_cursor *row = &job->cursor;
  lam_span last = row->cells[row->count - 1].text;
  if (last.end != job->table->text.end || row->count > job->right) return false;
  if (last.begin == last.end) return true;
  if (isnan(row->cells[row->count - 1].value)) return *last.begin == '-';
  for (int64_t i = 0; i < row->count - 1; i++)
    if (!isnan(row->cells[i].value) && decimals(row->cells[i].text) <= decimals(last)) return false;
  return row->count >= NARROW;
}

/* Every row is stored as wide as the first, so a far shorter one would take far more memory than
 * text. */
static int64_t fewest_cells(int64_t width) { return width / 16; }

static lam_status check_width(const reading *job) {
  const lam_table_cursor *row = &job->cursor;
  int64_t width = job->out->values.shape[1];
  bool uneven = row->count != width && row->filled != job->first_filled;
  if (uneven || row->count < fewest_cells(width))
    return lam_fail(job->ctx, LAM_EINVAL,
                    "'%s' line %" PRId64 ": expected %" PRId64 " cells, as on line %" PRId64
                    ", found %" PRId64 "%s",
                    job->table->path, row->line, uneven ? job->first_filled : width,
                    job->out->rows[0].line, row->filled,
                    row->rest.begin == row->rest.end ? "; it may be cut short" : "");
  if (!looks_cut(job)) return LAM_OK;
  return fail_at(job, row->count,
                 "looks cut short; if it is whole, end the file with a line break");
}

static lam_status allocate(reading *job) {
  lam_matrix_rows *out = job->out;
  int64_t width = job->cursor.count;
  int64_t capacity =
      lam_table_capacity(job->table, lam_max(job->cursor.filled, fewest_cells(width)));
  out->cells = lam_alloc(job->ctx, capacity * width, sizeof *out->cells);
  out->rows = lam_alloc(job->ctx, capacity, sizeof *out->rows);
  out->values = lam_array_over(out->cells, LAM_F32, 2, (const int64_t[]){0, width});
  job->first_filled = job->cursor.filled;
  job->left = width;
  return out->cells && out->rows ? LAM_OK : LAM_ENOMEM;
}

static lam_status add_row(reading *job, const census *found) {
  const lam_table_cursor *row = &job->cursor;
  lam_matrix_rows *out = job->out;
  LAM_TRY(check_cells(job, found));
  LAM_TRY(out->cells ? check_width(job) : allocate(job));
  int64_t index = out->values.shape[0]++, left = !isnan(found->label);
  float *cells = out->cells + index * out->values.shape[1];
  for (int64_t i = 0; i < out->values.shape[1]; i++)
    cells[i] = i < row->filled ? (float)row->cells[i].value : NAN;
  while (row->cells[left].text.begin == row->cells[left].text.end) left++;
  if (index == 0) job->first_left = left;
  job->left = lam_min(job->left, left);
  job->right = lam_max(job->right, row->filled);
  out->rows[index] = job->next;
  out->rows[index].line = row->line;
  job->next = (lam_matrix_row){.number = NAN, .rest = row->rest.end - row->rest.begin};
  return LAM_OK;
}

/* A wide row with text in it is a damaged one, unless it is mostly text and stands on top. */
static bool is_title(const reading *job, const census *found) {
  if (job->cursor.comment) return true;
  if (found->texts == 0) return job->cursor.filled == 1 && !isnan(found->label);
  if (2 * job->cursor.filled <= job->usual_width) return true;
  if (job->cursor.filled == job->usual_width && job->usual_width >= NARROW && found->numbers > 0)
    return false;
  return job->out->cells ? found->numbers == 0 : found->texts >= found->numbers;
}

/* The 7 of "V7", or NaN. */
static double last_number(lam_span cell) {
  lam_span digits = {cell.end, cell.end};
  while (digits.begin > cell.begin && digits.begin[-1] >= '0' && digits.begin[-1] <= '9')
    digits.begin--;
  return lam_cell_parse(digits).value;
}

/* Text over every column is a table's header or a row of marks, unless it runs V1, V2, ... */
static lam_status check_title(const reading *job, const census *found) {
  const lam_table_cursor *row = &job->cursor;
  bool full = row->filled == job->usual_width && found->numbers == 0 &&
              found->texts >= row->filled - (row->filled >= NARROW);
  if (row->comment || !full) return LAM_OK;
  double first = last_number(row->cells[found->first_text - 1].text);
  if (last_number(row->cells[row->filled - 1].text) == first + (double)found->texts - 1)
    return LAM_OK;
  return fail_at(job, found->first_text,
                 job->out->cells ? "is not a number"
                                 : "names a column, so this is a table and not a frame");
}

static bool states_size(const reading *job) {
  const lam_table_cursor *row = &job->cursor;
  return !job->out->cells && job->out->width == 0 && row->filled == 2 && job->usual_width > 2 &&
         row->cells[0].value > 0 && row->cells[1].value > 0 &&
         decimals(row->cells[0].text) + decimals(row->cells[1].text) == 0;
}

static lam_status take_row(reading *job) {
  const lam_table_cursor *row = &job->cursor;
  LAM_TRY(lam_table_check_columns(job->ctx, job->table, row->line, row->count));
  census found = take_census(&job->cursor);
  bool title = is_title(job, &found);
  if (title || !isnan(found.label)) job->next.opening = LAM_AFTER_TEXT;
  else if (!job->next.opening && row->line > job->last_line + 1) job->next.opening = LAM_AFTER_GAP;
  if (!isnan(found.label)) job->next.number = found.label;
  job->last_line = row->line;
  if (title) return check_title(job, &found);
  if (!states_size(job)) return add_row(job, &found);
  job->out->width = row->cells[0].value;
  job->out->height = row->cells[1].value;
  return LAM_OK;
}

static lam_status take_rows(reading *job) {
  const char *path = job->table->path;
  while (job->usual_width > 1 && lam_table_next(&job->cursor)) LAM_TRY(take_row(job));
  if (!job->out->cells)
    return lam_fail(job->ctx, LAM_EINVAL, "'%s' does not end in rows of numbers", path);
  if (!isnan(job->next.number))
    return lam_fail(job->ctx, LAM_EINVAL, "'%s' line %" PRId64 ": frame %.0f has no rows", path,
                    job->last_line, job->next.number);
  job->out->values = lam_array_narrow(&job->out->values, 1, job->left, job->right - job->left, 1);
  job->out->open_corner = job->first_left > job->left;
  job->out->commas_only_split = job->cursor.separator == ',' && !job->decimal;
  return LAM_OK;
}

lam_status lam_matrix_read_rows(lam_context *ctx, const lam_table *table, lam_matrix_style style,
                                lam_matrix_rows *out) {
  *out = (lam_matrix_rows){0};
  reading *job = lam_calloc(ctx, 1, sizeof *job);
  if (!job) return LAM_ENOMEM;
  job->ctx = ctx;
  job->table = table;
  job->out = out;
  job->decimal = style.decimal;
  job->next.number = NAN;
  choose_separator(job, style.separator ? (const char[]){style.separator, 0} : ";\t| ,");
  lam_status status = take_rows(job);
  lam_free(job);
  return status;
}

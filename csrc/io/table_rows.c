/* Splits text into rows and cells. The line feed after the text ends every scan. */
#include <string.h>

#include "io/table.h"

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static bool ends_cell(char c, char separator) {
  return c == separator || ends_line(c) || (separator == ' ' && c == '\t');
}

/* How many bytes of padding begin at `at`: a blank, or a no-break space in UTF-8. */
static int padding(const char *at, char separator) {
  if (at[0] == '\xC2' && at[1] == '\xA0') return 2;
  return *at == ' ' || (*at == '\t' && separator != '\t');
}

static const char *skip_padding(const char *at, char separator) {
  while (padding(at, separator)) at += padding(at, separator);
  return at;
}

static lam_span trim(lam_span cell) {
  for (;;) {
    if (cell.end > cell.begin && is_blank(cell.end[-1])) cell.end--;
    else if (cell.end - cell.begin >= 2 && padding(cell.end - 2, 0) == 2) cell.end -= 2;
    else return cell;
  }
}

/* The quote that closes the cell which opens at `at`. NULL makes the opening one plain text. */
static const char *closing_quote(const lam_table_cursor *cursor, const char *at) {
  char separator = cursor->separator;
  for (at++; (at = memchr(at, '"', (size_t)(cursor->rest.end - at))); at += 2) {
    if (at[1] == '"') continue;
    bool last =
        ends_cell(at[1], separator) || ends_cell(*skip_padding(at + 1, separator), separator);
    return last ? at : NULL;
  }
  return NULL;
}

/* Reads the cell that begins at `at`. Returns the place of the separator or line end after it. */
static const char *take_text(lam_table_cursor *cursor, const char *at, lam_cell *cell) {
  const char *quote = *at == '"' && !cursor->comment ? closing_quote(cursor, at) : NULL;
  const char *end = quote ? quote : at;
  char separator = cursor->separator;
  end += strcspn(end, (const char[]){'\n', '\r', separator, separator == ' ' ? '\t' : 0, 0});
  *cell = lam_cell_parse(
      trim(quote ? (lam_span){skip_padding(at + 1, 0), quote} : (lam_span){at, end}));
  for (; quote && at < quote; at++)
    cursor->next_line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return end;
}

/* A spreadsheet's "#N/A" is a value. */
static bool begins_comment(lam_table_cursor *cursor, const char *at) {
  if (*at != '#') return false;
  lam_cell cell;
  take_text(cursor, at, &cell);
  return cell.kind == LAM_CELL_TEXT;
}

static void split_row(lam_table_cursor *cursor) {
  char separator = cursor->separator;
  const char *at = skip_padding(cursor->rest.begin, separator);
  cursor->line = cursor->next_line++;
  cursor->comment = begins_comment(cursor, at);
  int64_t count = 0, filled = 0;
  for (at += cursor->comment;; at++) {
    at = skip_padding(at, separator);
    if (separator == ' ' && ends_line(*at)) break;
    lam_cell *cell = &cursor->cells[lam_min(count++, LAM_TABLE_MAX_COLUMNS)];
    const char *end =
        lam_cell_take_number((lam_span){at, cursor->rest.end}, separator != ',', cell);
    at = end && ends_cell(*end, separator) ? end : take_text(cursor, at, cell);
    if (cell->text.begin < cell->text.end) filled = count;
    if (ends_line(*at)) break;
  }
  cursor->count = count;
  cursor->filled = filled;
  if (at < cursor->rest.end)
    at += at[0] == '\r' && at[1] == '\n' && at + 1 < cursor->rest.end ? 2 : 1;
  cursor->rest.begin = at;
}

void lam_table_start(const lam_table *table, char separator, lam_table_cursor *cursor) {
  cursor->rest = table->text;
  cursor->separator = separator;
  cursor->keep_empty = cursor->comment = false;
  cursor->next_line = 1;
}

bool lam_table_next(lam_table_cursor *cursor) {
  while (cursor->rest.begin < cursor->rest.end) {
    split_row(cursor);
    if (cursor->filled > 0 || (cursor->keep_empty && cursor->count > 1)) return true;
  }
  return false;
}

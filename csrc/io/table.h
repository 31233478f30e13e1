/* Delimited text tables, read as bytes. This part splits rows and parses numbers; which row is the
 * header, and what separates the cells, is the caller's to decide from the first rows. */
#ifndef LAM_TABLE_H
#define LAM_TABLE_H

#include "base/array.h"
#include "io/cell.h"

enum { LAM_TABLE_MAX_BYTES = 1 << 30, LAM_TABLE_MAX_COLUMNS = 4096 };

typedef struct {
  const char *path;
  lam_span text; /* after any byte-order mark; a line feed stands at text.end */
  int64_t lines; /* at least as many as there are rows */
} lam_table;

/* Loads the whole file. The caller owns *out, which is NULL on failure. */
lam_status lam_table_open(lam_context *ctx, const char *path, lam_table **out);
void lam_table_free(lam_table *table); /* accepts NULL */

typedef struct {
  lam_span rest;                             /* what is still to be read */
  char separator;                            /* a space stands for any run of spaces and tabs */
  bool keep_empty;                           /* stop at rows of nothing but separators, too */
  int64_t next_line;                         /* the line, from 1, on which `rest` begins */
  int64_t line;                              /* the line on which the row begins */
  bool comment;                              /* the row begins with '#', which is in no cell */
  int64_t count;                             /* its cells */
  int64_t filled;                            /* its cells up to the last that is not empty */
  lam_cell cells[LAM_TABLE_MAX_COLUMNS + 1]; /* without quotes and padding; the last is spare */
} lam_table_cursor;

void lam_table_start(const lam_table *table, char separator, lam_table_cursor *cursor);

/* Moves to the next row in which some cell is not empty. Returns false at the end. */
bool lam_table_next(lam_table_cursor *cursor);

/* Fails if the row has more than the limit of `columns`, which are its count or its filled cells.
 */
lam_status lam_table_check_columns(lam_context *ctx, const lam_table *table, int64_t line,
                                   int64_t columns);

/* Fails, quoting a cell after its place. Columns count from 1. */
lam_status lam_table_blame(lam_context *ctx, const lam_table *table, int64_t line, int64_t column,
                           lam_span cell, const char *cause);

typedef struct {
  char separator;
  char decimal;       /* '.' or ',', or 0 to accept whichever the file keeps to */
  int64_t first_line; /* rows above it are passed over */
  int64_t width;      /* how many cells each row has */
  bool matrix;        /* text without digits is missing, and so is an inner row of empty cells */
  int64_t count;
  const int32_t *columns; /* `count` column numbers, from 1 */
} lam_table_request;

typedef struct {
  int64_t rows;
  int64_t before_gap; /* how many of them come before the last empty line, or 0 without one */
  int64_t last_line;
  lam_span last_label; /* the first cell of the last row, where a spreadsheet writes "Total" */
} lam_table_result;

/* The most rows that a table of this width can have. */
int64_t lam_table_capacity(const lam_table *table, int64_t width);

/* Fills `out`, f64 [requested column, capacity] with any strides. A fault is reported with its
 * line. */
lam_status lam_table_read(lam_context *ctx, const lam_table *table,
                          const lam_table_request *request, const lam_array *out,
                          lam_table_result *result);

#endif

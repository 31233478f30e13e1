/* Delimited text tables, read as bytes. This part splits rows and parses numbers; which row is the
 * header, and what separates the cells, is the caller's to decide from the first rows. */
#ifndef LAM_TABLE_H
#define LAM_TABLE_H

#include "base/context.h"

enum { LAM_TABLE_MAX_BYTES = 1 << 30, LAM_TABLE_MAX_COLUMNS = 4096 };

typedef struct {
  const char *begin, *end;
} lam_span;

typedef struct {
  const char *path;
  lam_span text; /* after any byte-order mark; a line feed stands at text.end */
  int64_t lines; /* at least as many as there are rows */
} lam_table;

/* Loads the whole file. The caller owns *out, which is NULL on failure. */
lam_status lam_table_open(lam_context *ctx, const char *path, lam_table **out);
void lam_table_free(lam_table *table); /* accepts NULL */

typedef struct {
  lam_span rest;                         /* what is still to be read */
  char separator;                        /* a space stands for any run of spaces and tabs */
  bool keep_empty;                       /* stop at rows of nothing but separators, too */
  int64_t next_line;                     /* the line, from 1, on which `rest` begins */
  int64_t line;                          /* the line on which the row begins */
  bool comment;                          /* the row begins with '#', which is in no cell */
  int64_t count;                         /* its cells */
  int64_t filled;                        /* its cells up to the last that is not empty */
  lam_span cells[LAM_TABLE_MAX_COLUMNS]; /* the first of them, without quotes and padding */
} lam_table_cursor;

void lam_table_start(const lam_table *table, char separator, lam_table_cursor *cursor);

/* Moves to the next row in which some cell is not empty. Returns false at the end. */
bool lam_table_next(lam_table_cursor *cursor);

typedef enum {
  LAM_CELL_TEXT,
  LAM_CELL_MISSING, /* empty, or a spelling of NaN */
  LAM_CELL_WHOLE,   /* a number with no decimal mark */
  LAM_CELL_POINT,
  LAM_CELL_COMMA,
  LAM_CELL_POINT_OR_GROUP, /* such as 1.234, whose mark may be decimal or may group thousands */
  LAM_CELL_COMMA_OR_GROUP,
  LAM_CELL_KINDS
} lam_cell_kind;

/* Writes the nearest double, or NaN if the cell holds no number. */
lam_cell_kind lam_table_parse(lam_span cell, double *value);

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
  int64_t last_line;
  lam_span last_label; /* the first cell of the last row, where a spreadsheet writes "Total" */
} lam_table_result;

/* The most rows that a table of this width can have. */
int64_t lam_table_capacity(const lam_table *table, int64_t width);

/* Writes out[i * capacity + row] for each requested column i. A fault is reported with its line. */
lam_status lam_table_read(lam_context *ctx, const lam_table *table,
                          const lam_table_request *request, double *out, lam_table_result *result);

#endif

/* From the text of a cell to a number, exactly and whatever the locale. */
#ifndef LAM_CELL_H
#define LAM_CELL_H

#include "base/context.h"

typedef struct {
  const char *begin, *end;
} lam_span;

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

typedef struct {
  lam_span text;
  double value; /* the nearest double, or NaN if the cell holds no number */
  lam_cell_kind kind;
} lam_cell;

enum { LAM_EXACT_POWERS = 23 };

/* From 1 to 1e22: those that a double holds exactly. */
extern const double lam_powers_of_ten[LAM_EXACT_POWERS];

lam_cell lam_cell_parse(lam_span text);

/* Reads the digits that `text` begins with, and returns their end, or NULL if there are none. A
 * comma is a decimal mark only if `commas`. Finding a cell's end this way saves a pass over it. */
const char *lam_cell_take_number(lam_span text, bool commas, lam_cell *cell);

#endif

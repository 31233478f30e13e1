/* The numbers in a stretch of a mesh file, as rows of any length. What they mean is the caller's to
 * know. A fault is reported by its place, since only the caller can name the file and the line. */
#ifndef LAM_SCAN_H
#define LAM_SCAN_H

#include "io/table.h"

/* A scan with NULL arrays only counts, so that the caller can allocate for a second. */
typedef struct {
  int64_t count, rows;
  double *values;    /* [count] */
  int32_t *starts;   /* [rows]: the position of each row's first value, from 1 */
  int32_t *lengths;  /* [rows] */
  int32_t *places;   /* [rows]: its first byte, from 0 at the start of the stretch */
  const char *fault; /* the first thing that could not be read, or NULL */
  const char *stop;  /* the end of that thing, or of what was read */
} lam_scan;

/* Each line that is not blank is a row. Blanks separate its numbers, or else commas: then an empty
 * cell is 0, and commas at the end of the line are ignored. */
void lam_scan_text(lam_span text, bool commas, lam_scan *scan);

/* The elements of a binary MSH 2 file, as the rows that its text form has. `nodes` holds the node
 * count of each of the first `types` element types, or 0 for a type that is a fault. */
void lam_scan_gmsh_elements(lam_span bytes, int64_t elements, const int32_t *nodes, int64_t types,
                            lam_scan *scan);

/* Reads `count` records into out[record][field]. Each letter of `layout` is a little-endian field:
 * 'i' a 32-bit integer, 'l' a 64-bit integer, 'd' a double. */
void lam_scan_binary(const char *bytes, const char *layout, int64_t count, double *out);

int64_t lam_scan_record_size(const char *layout);

#endif

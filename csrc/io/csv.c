#include "io/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/cell.h"

enum { SHORT_FLOAT = 7, LONG_FLOAT = 9, DOUBLE = 14 }; /* digits */

/* The number digits * 10^scale. */
typedef struct {
  int64_t digits;
  int scale;
} decimal;

/* Each step rounds at the sixteenth digit, which is far enough from the fourteenth. */
static double shifted(double value, int places) {
  enum { STEP = LAM_EXACT_POWERS - 1 };
  for (; places > STEP; places -= STEP) value *= lam_powers_of_ten[STEP];
  for (; places < -STEP; places += STEP) value /= lam_powers_of_ten[STEP];
  return places < 0 ? value / lam_powers_of_ten[-places] : value * lam_powers_of_ten[places];
}

static decimal rounded(double size, int digits) {
  int scale = (ilogb(size) * 78913 >> 18) - digits + 1; /* by log10(2); it may be one too low */
  if (shifted(size, -scale) >= lam_powers_of_ten[digits]) scale++;
  return (decimal){llrint(shifted(size, -scale)), scale};
}

static decimal shortened(double size, bool single) {
  decimal d = rounded(size, single ? SHORT_FLOAT : DOUBLE);
  if (single && (float)shifted((double)d.digits, d.scale) != (float)size)
    d = rounded(size, LONG_FLOAT);
  for (; d.digits % 10 == 0; d.scale++) d.digits /= 10;
  return d;
}

/* Writes at least `least` digits, with a point before the last `decimals` of them. */
static char *put_digits(char *out, int64_t number, int least, int decimals) {
  char reversed[LAM_CSV_CELL_BYTES];
  int count = 0;
  for (; number > 0 || count < least; number /= 10) reversed[count++] = (char)('0' + number % 10);
  while (count-- > 0) {
    *out++ = reversed[count];
    if (count == decimals && count > 0) *out++ = '.';
  }
  return out;
}

/* As printf's %g does. */
static char *put_number(char *out, double value, bool single) {
  if (isnan(value)) return mempcpy(out, "nan", 3);
  if (signbit(value)) *out++ = '-';
  if (isinf(value)) return mempcpy(out, "inf", 3);
  if (value == 0) return mempcpy(out, "0", 1);
  decimal d = shortened(fabs(value), single);
  int decimals = 0;
  while ((double)d.digits >= lam_powers_of_ten[decimals + 1]) decimals++;
  int exponent = d.scale + decimals;
  if (exponent >= -4 && d.scale < 0) return put_digits(out, d.digits, 1 - d.scale, -d.scale);
  if (exponent >= 0 && exponent < DOUBLE)
    return put_digits(out, d.digits * (int64_t)lam_powers_of_ten[d.scale], 1, 0);
  out = mempcpy(put_digits(out, d.digits, 1, decimals), exponent < 0 ? "e-" : "e+", 2);
  return put_digits(out, abs(exponent), 2, 0);
}

size_t lam_csv_format(const lam_array *values, char *out) {
  char *at = out;
  for (int64_t row = 0; row < values->shape[0]; row++)
    for (int64_t col = 0; col < values->shape[1]; col++) {
      int64_t offset = row * values->stride[0] + col * values->stride[1];
      at = put_number(at, lam_item_load(values->data, values->dtype, offset),
                      values->dtype == LAM_F32);
      *at++ = col + 1 < values->shape[1] ? ',' : '\n';
    }
  return (size_t)(at - out);
}

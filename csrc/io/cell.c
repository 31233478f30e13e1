#include "io/cell.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, LARGEST_EXPONENT = 99999, EXACT_DIGITS = 19 /* in 64 bits */ };

/* Compares with a lower-case word, blind to letter case. */
static bool spells(lam_span text, const char *word) {
  for (const char *at = text.begin; at < text.end; at++, word++)
    if (!*word || (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word) return false;
  return !*word;
}

static inline double take_sign(lam_span *text) {
  static const char minus[] = "\xE2\x88\x92"; /* U+2212, which word processors substitute */
  if (text->begin == text->end) return 1;
  char first = *text->begin;
  if (first == minus[0] && text->end - text->begin >= 3 && memcmp(text->begin, minus, 3) == 0) {
    text->begin += 3;
    return -1;
  }
  text->begin += first == '-' || first == '+';
  return 1 - 2 * (first == '-');
}

/* Appends the leading digits to *number, which wraps round if they are many. Returns their count.
 */
static inline int64_t take_digits(lam_span *text, uint64_t *number) {
  const char *first = text->begin;
  for (; text->begin < text->end && *text->begin >= '0' && *text->begin <= '9'; text->begin++)
    *number = *number * 10 + (uint64_t)(*text->begin - '0');
  return text->begin - first;
}

/* Takes an exponent off the text, if it begins with one. */
static int64_t take_exponent(lam_span *text) {
  if (text->begin == text->end || (*text->begin != 'e' && *text->begin != 'E')) return 0;
  lam_span rest = {text->begin + 1, text->end};
  double sign = take_sign(&rest);
  uint64_t size = 0;
  int64_t digits = take_digits(&rest, &size);
  if (digits == 0 || digits >= EXACT_DIGITS) return 0;
  *text = rest;
  return (int64_t)sign * lam_min((int64_t)size, LARGEST_EXPONENT);
}

const double lam_powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* For the numbers that one operation on doubles cannot make. */
static __attribute__((noinline)) double scale_long(lam_span mantissa, uint64_t number,
                                                   int64_t digits, int64_t exponent) {
  /* With 64 bits the operands are still exact. Rounding twice does harm only at a midpoint. */
  if ((LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113) && digits <= EXACT_DIGITS &&
      llabs(exponent) <= 27) {
    long double power = (long double)lam_powers_of_ten[llabs(exponent) / 2] *
                        lam_powers_of_ten[(llabs(exponent) + 1) / 2];
    long double wide = exponent < 0 ? number / power : number * power;
    long double beyond = 2 * wide - (double)wide;
    if (beyond == wide || (double)beyond != beyond) return (double)wide;
  }
  /* Without a decimal mark, the text means the same to strtod in every locale. */
  char text[LONGEST_NUMBER + 16];
  char *to = text;
  for (const char *at = mantissa.begin; at < mantissa.end; at++)
    if (*at >= '0') *to++ = *at;
  *to++ = 'e';
  *to++ = exponent < 0 ? '-' : '+';
  for (int64_t unit = 100000; unit > 0; unit /= 10)
    *to++ = (char)('0' + llabs(exponent) / unit % 10);
  *to = '\0';
  return strtod(text, NULL);
}

/* The digits of `mantissa`, which make `number` if they are few, times 10^exponent. */
static double scale(lam_span mantissa, uint64_t number, int64_t digits, int64_t exponent) {
  if (digits > EXACT_DIGITS || number > 1ULL << 53 || llabs(exponent) >= LAM_EXACT_POWERS)
    return scale_long(mantissa, number, digits, exponent);
  /* Clinger's case: both operands are exact, so the one operation rounds correctly. */
  double exact = (double)(int64_t)number;
  return exponent < 0 ? exact / lam_powers_of_ten[-exponent] : exact * lam_powers_of_ten[exponent];
}

const char *lam_cell_take_number(lam_span text, bool commas, lam_cell *cell) {
  lam_span rest = text;
  double sign = take_sign(&rest);
  lam_span mantissa = rest;
  uint64_t number = 0;
  int64_t whole = take_digits(&rest, &number), decimals = 0;
  lam_cell_kind kind = LAM_CELL_WHOLE;
  if (rest.begin < rest.end && (*rest.begin == '.' || (commas && *rest.begin == ','))) {
    kind = *rest.begin++ == '.' ? LAM_CELL_POINT : LAM_CELL_COMMA;
    decimals = take_digits(&rest, &number);
  }
  int64_t digits = whole + decimals;
  if (digits == 0 || digits > LONGEST_NUMBER || (kind == LAM_CELL_COMMA && decimals == 0))
    return NULL;
  mantissa.end = rest.begin;
  int64_t exponent = take_exponent(&rest);
  if (decimals == 3 && whole >= 1 && whole <= 3 && *mantissa.begin != '0' &&
      rest.begin == mantissa.end)
    kind = kind == LAM_CELL_COMMA ? LAM_CELL_COMMA_OR_GROUP : LAM_CELL_POINT_OR_GROUP;
  double value = sign * scale(mantissa, number, digits, exponent - decimals);
  *cell = (lam_cell){{text.begin, rest.begin}, value, kind};
  return rest.begin;
}

lam_cell lam_cell_parse(lam_span text) {
  static const char *const missing[] = {"",      "-",       "nan",      "na",     "n/a",     "n.a.",
                                        "null",  "none",    "nan(ind)", "1.#ind", "1.#qnan", "#n/a",
                                        "#num!", "#div/0!", "#value!",  NULL};
  lam_cell cell;
  const char *end = lam_cell_take_number(text, true, &cell);
  if (end && end == text.end) return cell;
  lam_span word = text;
  double sign = take_sign(&word);
  for (int i = 0; missing[i]; i++)
    if (spells(word, missing[i])) return (lam_cell){text, NAN, LAM_CELL_MISSING};
  if (spells(word, "inf") || spells(word, "infinity"))
    return (lam_cell){text, sign * INFINITY, LAM_CELL_WHOLE};
  return (lam_cell){text, NAN, LAM_CELL_TEXT};
}

/* From the text of a cell to a number, exactly and whatever the locale. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/table.h"

enum { LONGEST_NUMBER = 400, LARGEST_EXPONENT = 99999 };

/* Compares with a lower-case word, blind to letter case. */
static bool spells(lam_span text, const char *word) {
  for (const char *at = text.begin; at < text.end; at++, word++)
    if (!*word || (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word) return false;
  return !*word;
}

static lam_cell_kind parse_word(lam_span word, double sign, double *value) {
  static const char *const missing[] = {"",      "-",       "nan",      "na",     "n/a",     "n.a.",
                                        "null",  "none",    "nan(ind)", "1.#ind", "1.#qnan", "#n/a",
                                        "#num!", "#div/0!", "#value!",  NULL};
  for (int i = 0; missing[i]; i++)
    if (spells(word, missing[i])) return LAM_CELL_MISSING;
  if (!spells(word, "inf") && !spells(word, "infinity")) return LAM_CELL_TEXT;
  *value = sign * INFINITY;
  return LAM_CELL_WHOLE;
}

static double take_sign(lam_span *text) {
  static const char minus[] = "\xE2\x88\x92"; /* U+2212, which word processors substitute */
  if (text->begin == text->end) return 1;
  char first = *text->begin;
  if (first == minus[0] && text->end - text->begin >= 3 && memcmp(text->begin, minus, 3) == 0) {
    text->begin += 3;
    return -1;
  }
  text->begin += first == '-' || first == '+';
  return first == '-' ? -1 : 1;
}

/* Appends the leading digits to *number, which wraps round if they are many. Returns their count.
 */
static int64_t take_digits(lam_span *text, uint64_t *number) {
  const char *first = text->begin;
  for (; text->begin < text->end && *text->begin >= '0' && *text->begin <= '9'; text->begin++)
    *number = *number * 10 + (uint64_t)(*text->begin - '0');
  return text->begin - first;
}

/* Whether the rest of a number is nothing, or an exponent. */
static bool parse_exponent(lam_span text, int64_t *exponent) {
  if (text.begin == text.end) return true;
  if (*text.begin != 'e' && *text.begin != 'E') return false;
  text.begin++;
  double sign = take_sign(&text);
  uint64_t size = 0;
  int64_t digits = take_digits(&text, &size);
  *exponent = (int64_t)sign * (int64_t)(size < LARGEST_EXPONENT ? size : LARGEST_EXPONENT);
  return digits > 0 && digits < 19 && text.begin == text.end;
}

/* The digits of `mantissa`, which make `number` if they are few, times 10^exponent. */
static double scale(lam_span mantissa, uint64_t number, int64_t digits, int64_t exponent) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  /* Clinger's case: both operands are exact, so the one operation rounds correctly. */
  if (digits <= 19 && number <= 1ULL << 53 && llabs(exponent) <= 22)
    return exponent < 0 ? (double)number / powers[-exponent] : (double)number * powers[exponent];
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

lam_cell_kind lam_table_parse(lam_span cell, double *value) {
  *value = NAN;
  double sign = take_sign(&cell);
  lam_span rest = cell;
  uint64_t number = 0;
  int64_t whole = take_digits(&rest, &number);
  int64_t decimals = 0;
  lam_cell_kind kind = LAM_CELL_WHOLE;
  if (rest.begin < rest.end && (*rest.begin == '.' || *rest.begin == ',')) {
    kind = *rest.begin++ == '.' ? LAM_CELL_POINT : LAM_CELL_COMMA;
    decimals = take_digits(&rest, &number);
  }
  int64_t digits = whole + decimals;
  int64_t exponent = 0;
  if (digits == 0 || digits > LONGEST_NUMBER || (kind == LAM_CELL_COMMA && decimals == 0) ||
      !parse_exponent(rest, &exponent))
    return parse_word(cell, sign, value);
  *value = sign * scale((lam_span){cell.begin, rest.begin}, number, digits, exponent - decimals);
  bool grouped = decimals == 3 && whole >= 1 && whole <= 3 && *cell.begin != '0';
  if (!grouped || rest.begin < rest.end) return kind;
  return kind == LAM_CELL_COMMA ? LAM_CELL_COMMA_OR_GROUP : LAM_CELL_POINT_OR_GROUP;
}

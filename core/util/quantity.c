#include "util/quantity.h"

#include "util/memory.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char not_a_number[] = "is not a number";
static const char not_whole[] = "is not a whole number";
static const char too_large[] = "is too large";

enum {
    LONGEST_NUMBER = 80
};

/* digits x 10^tens x 2^twos, held as text so that no integer passes through a double. */
struct decimal {
    bool negative;
    char digits[LONGEST_NUMBER + 1];
    size_t length;
    int tens, twos;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static size_t scan_digits(const char **at, struct decimal *number)
{
    const size_t before = number->length;
    while (is_digit(**at)) {
        number->digits[number->length++] = *(*at)++;
        if (**at == '_' && is_digit((*at)[1]))
            ++*at;
    }
    return number->length - before;
}

/* Reads [+-]DIGITS, and sticks at a size that no number survives. */
static bool scan_exponent(const char **at, int *exponent)
{
    const char *digit = *at + is_one_of(**at, "+-");
    if (!is_digit(*digit))
        return false;
    int size = 0;
    for (; is_digit(*digit); digit++)
        size = size < 1000 ? size * 10 + (*digit - '0') : size;
    *exponent = **at == '-' ? -size : size;
    *at = digit;
    return true;
}

/* Leaves `at` on what follows the number and any blanks. */
static const char *scan_decimal(const char **at, struct decimal *number)
{
    if (strnlen(*at, LONGEST_NUMBER + 1) > LONGEST_NUMBER)
        return "is too long for a number";
    *at = skip_blanks(*at);
    *number = (struct decimal){.negative = **at == '-'};
    *at += is_one_of(**at, "+-");
    if (scan_digits(at, number) > 1 && number->digits[0] == '0')
        return "starts with a zero; write thousands as 400000, 400_000 or 400k";
    if (**at == '.') {
        ++*at;
        number->tens = -(int)scan_digits(at, number);
    }
    if (!number->length)
        return not_a_number;
    int exponent = 0;
    const char *after = *at + 1;
    if (is_one_of(**at, "eE") && scan_exponent(&after, &exponent))
        *at = after;
    number->tens += exponent;
    if (**at == ',')
        return "has a comma; write decimals with a point, as 0.5, and thousands as 400_000";
    *at = skip_blanks(*at);
    return is_digit(**at) ? "has a gap; put a comma between values, and none inside a number"
                          : NULL;
}

static const char *apply_suffix(const char *suffix, struct decimal *number)
{
    static const char *const decimal[] = {"k", "M", "G", "T"};
    static const char *const binary[] = {"Ki", "Mi", "Gi", "Ti"};
    if (text_equal(suffix, "m"))
        return "could mean thousandths or millions; write 1e-3 or 1M";
    for (size_t i = 0; i < COUNT_OF(decimal); i++) {
        const bool tens = strcasecmp(suffix, decimal[i]) == 0;
        const bool twos = strcasecmp(suffix, binary[i]) == 0;
        number->tens += tens ? 3 * ((int)i + 1) : 0;
        number->twos += twos ? 10 * ((int)i + 1) : 0;
        if (tens || twos)
            return NULL;
    }
    return *suffix ? not_a_number : NULL;
}

/* A number, then a suffix or else ^POWER. */
static const char *scan_number(const char *text, struct decimal *number, int *power)
{
    const char *why = scan_decimal(&text, number);
    *power = 1;
    if (why || *text != '^')
        return why ? why : apply_suffix(text, number);
    text = skip_blanks(text + 1);
    return scan_exponent(&text, power) && !*text ? NULL : not_a_number;
}

static double magnitude_of(const struct decimal *number)
{
    char text[LONGEST_NUMBER + 16]; /* with no decimal point, every locale reads it alike */
    snprintf(text, sizeof text, "%se%d", number->digits, number->tens);
    return ldexp(strtod(text, NULL), number->twos);
}

static const char *finish_real(const struct decimal *number, double magnitude, double *value)
{
    if (!isfinite(magnitude))
        return too_large;
    if (magnitude == 0 && number->digits[strspn(number->digits, "0")])
        return "is too close to zero";
    *value = number->negative && magnitude != 0 ? -magnitude : magnitude;
    return NULL;
}

static const char *whole_magnitude(struct decimal number, int64_t *magnitude)
{
    for (; number.length && number.digits[number.length - 1] == '0'; number.length--)
        number.tens++;
    int64_t value = 0;
    for (size_t i = 0; i < number.length; i++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, number.digits[i] - '0', &value))
            return number.tens < 0 ? not_whole : too_large;
    for (; value && number.tens < 0; number.tens++, number.twos--) {
        if (value % 5 || !number.twos)
            return not_whole;
        value /= 5;
    }
    for (; value && number.tens > 0; number.tens--)
        if (__builtin_mul_overflow(value, 10, &value))
            return too_large;
    return __builtin_mul_overflow(value, INT64_C(1) << number.twos, magnitude) ? too_large : NULL;
}

const char *parse_integer(const char *text, int64_t *value)
{
    struct decimal number;
    int power = 1;
    int64_t base = 0;
    const char *why = scan_number(text, &number, &power);
    if (!why)
        why = power < 0 ? not_whole : whole_magnitude(number, &base);
    if (why)
        return why;
    int64_t result = 1;
    for (int i = 0; i < power; i++)
        if (__builtin_mul_overflow(result, base, &result))
            return too_large;
    *value = number.negative ? -result : result;
    return NULL;
}

const char *parse_real(const char *text, double *value)
{
    struct decimal number;
    int power = 1;
    const char *why = scan_number(text, &number, &power);
    return why ? why : finish_real(&number, pow(magnitude_of(&number), power), value);
}

const char *parse_bytes(const char *text, int64_t *bytes)
{
    const size_t length = strlen(text);
    char *number = trimmed_copy(text, length - (length && is_one_of(text[length - 1], "bB")));
    const char *why = parse_integer(number, bytes);
    free(number);
    return why;
}

const char *parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        int tens;
        double factor;
    } units[] = {{"ns", -9, 1},      {"us", -6, 1},  {"\u00b5s", -6, 1},
                 {"\u03bcs", -6, 1}, {"ms", -3, 1},  {"s", 0, 1},
                 {"sec", 0, 1},      {"min", 0, 60}, {"h", 0, 3600}};
    struct decimal number;
    const char *why = scan_decimal(&text, &number);
    if (why && why != not_a_number)
        return why;
    for (size_t i = 0; !why && i < COUNT_OF(units); i++) {
        if (strcasecmp(text, units[i].name) == 0) {
            number.tens += units[i].tens;
            return number.negative
                       ? "is negative"
                       : finish_real(&number, magnitude_of(&number) * units[i].factor, seconds);
        }
    }
    return why || *text ? "is not a duration such as 500ms, 2s or 5min"
                        : "needs a unit, as in 500ms, 2s or 5min";
}

const char *parse_share(const char *text, double *share)
{
    struct decimal number;
    const char *why = scan_decimal(&text, &number);
    if (why && why != not_a_number)
        return why;
    if (why || (*text && !text_equal(text, "%")))
        return "is not a percentage such as 5%";
    if (number.negative)
        return "is negative";
    if (*text)
        number.tens -= 2;
    else if (magnitude_of(&number) >= 0.1)
        return "could be a fraction or a percentage; write it with a % sign";
    return finish_real(&number, magnitude_of(&number), share);
}

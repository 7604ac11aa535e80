/* Numbers: what is read is finite, and a whole number reads alike as a real one. */
#include "fuzz.h"

#include "util/quantity.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_as_text(data, size);
    int64_t integer = 0;
    double real = 0;
    if (!parse_integer(text, &integer) && !parse_real(text, &real))
        REQUIRE(fabs(real - (double)integer) <= 1e-14 * fabs(real));
    REQUIRE(parse_real(text, &real) || isfinite(real));
    REQUIRE(parse_duration(text, &real) || (isfinite(real) && real >= 0));
    REQUIRE(parse_share(text, &real) || (isfinite(real) && real >= 0));
    parse_bytes(text, &integer);
    free(text);
    return 0;
}

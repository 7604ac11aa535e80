/* array-beam's reader: a refusal has a message, and every array is as long as the sizes say. */
#include "fuzz.h"

#include "../../plugins/array-beam/observation.h"

#include <math.h>

static void require_finite(const double *values, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        REQUIRE(isfinite(values[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = input_as_file(data, size);
    struct observation obs;
    struct observation_error error = {""};
    const bool read = observation_read(file, &obs, &error);
    fclose(file);
    REQUIRE(read || *error.text);
    if (!read)
        return 0;
    for (uint64_t station = 0; station < obs.stations; station++)
        REQUIRE(obs.first[station] < obs.first[station + 1]);
    require_finite(obs.frequencies, obs.channels);
    require_finite(obs.dates, obs.times);
    require_finite(obs.positions, 2 * obs.sources);
    require_finite(obs.sites, 2 * obs.stations);
    require_finite(obs.offsets, 3 * obs.first[obs.stations]);
    if (obs.gains)
        require_finite(obs.gains, obs.times * obs.sources * obs.channels * obs.stations);
    observation_free(&obs);
    return 0;
}

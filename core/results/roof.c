#include "results/roof.h"

#include "util/json.h"

json_t *ceiling_find(const json_t *host, bool gpu, int threads)
{
    const json_t *ceilings = json_object_get(host, "ceilings");
    for (size_t i = 0; i < json_array_size(ceilings); i++) {
        json_t *ceiling = json_array_get(ceilings, i);
        if (text_equal(get_text(ceiling, "device"), gpu ? "gpu" : "cpu") &&
            (gpu || get_number(ceiling, "threads") == threads))
            return ceiling;
    }
    return NULL;
}

double roof_bandwidth(const json_t *ceiling, struct work work)
{
    const double copy = get_number(ceiling, "bytes_per_s");
    const double peak = fmax(copy, get_number(ceiling, "peak_bytes_per_s"));
    const double share = fmax(0, fmin(work.copy_share, 1));
    return 1 / (share / copy + (1 - share) / peak);
}

struct roof roof_of(const json_t *ceiling, struct work work, double seconds)
{
    const double rate = get_number(json_object_get(ceiling, "ops_per_s"), work.unit);
    const double moving = work.bytes > 0 ? work.bytes / roof_bandwidth(ceiling, work) : 0;
    const double computing = work.executed_ops > 0 ? work.executed_ops / rate : 0;
    /* With one ceiling unknown there is no telling which binds. */
    if (!isfinite(moving + computing) || moving + computing <= 0)
        return (struct roof){NAN, false};
    return (struct roof){fmax(moving, computing) / seconds, moving >= computing};
}

#include "chart/kinds/kinds.h"

#include "util/strbuf.h"

#define COMMON_KEYS                                                                                \
    "kind title caption experiments variants where x split x-label y-label x-range y-range size "  \
    "style"
#define SERIES_KEYS COMMON_KEYS " series label. full-labels y-line note data."
#define SWEEP_KEYS SERIES_KEYS " x-line names transfers x-scale y-scale baseline bars sort summary"

const struct chart_kind chart_kinds[] = {
    {"roofline", "roofline", build_roofline, suits_roofline,
     SERIES_KEYS " x-line names roofs counted", MEASURE_AUTO, CHART_LOG_AXES},
    {"speedup", "speed-up", build_sweep, suits_speedup, SWEEP_KEYS, MEASURE_SPEEDUP,
     CHART_HAS_BARS | CHART_AGAINST_BASELINE},
    {"throughput", "throughput", build_sweep, suits_throughput, SWEEP_KEYS " y roofs", MEASURE_AUTO,
     CHART_HAS_BARS},
    {"time", "time", build_sweep, suits_time, SWEEP_KEYS, MEASURE_TIME, CHART_HAS_BARS},
    {"accuracy", "accuracy", build_accuracy, suits_accuracy,
     SERIES_KEYS " x-line names y x-scale y-scale", MEASURE_AUTO, CHART_ERROR_ON_X},
    {"tuning", "tuning", build_tuning, suits_tuning, COMMON_KEYS " x-scale y-scale", MEASURE_AUTO,
     CHART_ONE_SEARCH},
    {"history", "history", build_history, NULL, SERIES_KEYS " y y-scale baseline", MEASURE_TIME,
     CHART_OVER_FOLDERS},
    {0},
};

bool kind_takes(const struct chart_kind *kind, const char *key)
{
    struct strings keys = strings_split(kind->keys, " ");
    const bool takes = strings_find(&keys, key) >= 0;
    strings_free(&keys);
    return takes;
}

char *kinds_text(unsigned traits)
{
    struct strbuf text = {0};
    const char *last = "";
    for (const struct chart_kind *kind = chart_kinds; kind->name; kind++) {
        if ((kind->traits & traits) != traits)
            continue;
        strbuf_separate(&text, ", ");
        strbuf_add(&text, last);
        last = kind->name;
    }
    strbuf_separate(&text, " or ");
    strbuf_add(&text, last);
    return strbuf_take(&text);
}

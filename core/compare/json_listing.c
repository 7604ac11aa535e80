/* A comparison for other programs. */
#include "compare/changes.h"

#include "present/export_json.h"
#include "util/json.h"

static const char *const kind_names[CHANGE_KINDS] = {
    [CHANGE_SLOWER] = "slower",   [CHANGE_BROKEN] = "broken",   [CHANGE_SUSPECT] = "suspect",
    [CHANGE_MISSING] = "missing", [CHANGE_UNCLEAR] = "unclear", [CHANGE_FASTER] = "faster",
    [CHANGE_SAME] = "same",       [CHANGE_ADDED] = "new",       [CHANGE_MENDED] = "mended",
    [CHANGE_FAILING] = "fails",
};

static json_t *folder_json(const struct results *results)
{
    json_t *folder = json_object();
    put_text(folder, "folder", results->folder);
    put_text(folder, "tag", results->run.host_count ? results->run.hosts[0]->tag : "");
    put_text(folder, "commit", results->run.host_count ? results->run.hosts[0]->commit : "");
    return folder;
}

static json_t *change_json(const struct change *change)
{
    json_t *ratio = json_object();
    put_number(ratio, "median", change->ratio.median);
    put_number(ratio, "ci_low", change->ratio.low);
    put_number(ratio, "ci_high", change->ratio.high);
    return json_pack("{ss so sb so? so?}", "change", kind_names[change->kind], "ratio", ratio,
                     "uses_noise_floor", change->uses_floor, "old",
                     change->before ? case_json(change->before) : NULL, "new",
                     change->after ? case_json(change->after) : NULL);
}

void write_comparison_json(FILE *to, const struct comparison *comparison)
{
    json_t *totals = json_object(), *cases = json_array();
    for (size_t kind = 0; kind < CHANGE_KINDS; kind++)
        put_integer(totals, kind_names[kind], (long long)comparison->totals[kind]);
    struct strings lines = all_warnings(comparison);
    json_t *warnings = json_clean_strings(&lines);
    strings_free(&lines);
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(cases, change_json(&comparison->changes[i]));
    json_t *whole =
        json_pack("{sb sf so so so so so}", "passed", comparison_passes(comparison), "threshold",
                  comparison->thresholds.threshold, "old", folder_json(comparison->before->results),
                  "new", folder_json(comparison->after->results), "totals", totals, "warnings",
                  warnings, "cases", cases);
    json_dumpf(whole, to, JSON_INDENT(1) | JSON_USUAL_PRECISION);
    putc('\n', to);
    json_decref(whole);
}

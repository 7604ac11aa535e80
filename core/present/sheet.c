#include "present/sheet.h"

#include "ini/core_keys.h"
#include "present/scaling.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "query/measure.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define NOTABLE_SHARE 0.1 /* of a call's time */

static const char lower_precision[] = "lower precision";
static const char other_machine[] = "rounds left out";
static const char mixed_methods[] = "mixed methods";
static const char kept[] = "kept";

struct columns {
    struct column *cache, *memory, *machine, *variant, *time, *noise, *host, *rate, *bandwidth,
        *roof, *efficiency, *speedup, *speedup_noise, *with_transfers, *error, *error_share, *notes;
};

struct builder {
    const struct varying_keys *varying;
    struct grid *grid;
    struct columns columns;
    struct tally *notes;
    size_t fewest_rounds, most_rounds;
    const char *call_with_host_time; /* such as "a GPU call"; or NULL */
    bool has_interval, has_turns, has_speedup, has_threads, has_suspect, lacks_baseline;
};

static const char *note_explanation(const char *note)
{
    if (text_equal(note, lower_precision))
        return "Computed with fewer digits than the problem's precision, and held to a tolerance "
               "of its own.";
    if (text_equal(note, other_machine))
        return "The run was resumed on another machine. Only the rounds of one machine are pooled.";
    if (text_equal(note, mixed_methods))
        return "The run was resumed with a release that measures in another way. Run it again from "
               "the start.";
    if (text_equal(note, kept))
        return "From an earlier run of --watch, since no file that it is known to use has changed.";
    return warning_explanation(note);
}

struct strings explain_notes(const struct tally *notes)
{
    struct strings lines = {0};
    for (size_t i = 0; i < notes->names.count; i++) {
        const char *explanation = note_explanation(notes->names.items[i]);
        struct strbuf line = {0};
        strbuf_format(&line, "[%zu] %s (%zu case%s)", i + 1, notes->names.items[i],
                      notes->counts[i], plural((double)notes->counts[i]));
        if (explanation)
            strbuf_format(&line, ": %s", explanation);
        names_take(&lines, &line);
    }
    return lines;
}

static void summarise_rows(struct builder *builder)
{
    builder->fewest_rounds = SIZE_MAX;
    for (size_t i = 0; i < builder->varying->count; i++) {
        const struct outcome *outcome = builder->varying->results[i];
        if (outcome->round_count < builder->fewest_rounds)
            builder->fewest_rounds = outcome->round_count;
        if (outcome->round_count > builder->most_rounds)
            builder->most_rounds = outcome->round_count;
        builder->has_interval |= isfinite(outcome->seconds.low);
        builder->has_speedup |= outcome_is_compared(outcome);
        builder->has_threads |= outcome->record->threads > 0;
        builder->has_suspect |= outcome->suspect;
        builder->lacks_baseline |= !outcome->baseline;
    }
}

static void add_key_columns(const struct varying_keys *varying, struct grid *grid)
{
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        if (!key_is_column(key))
            continue;
        struct column *column =
            grid_add(grid, "", key_label(varying, key), key->numeric ? COLUMN_NUMBER : COLUMN_TEXT);
        for (size_t row = 0; row < varying->count; row++)
            grid_set(grid, column, row, key_value(key, varying->results[row]->record));
    }
}

static struct short_text metric_text(const struct metric *metric, double value)
{
    if (*metric->unit)
        return si_text(value, metric->unit);
    return value == floor(value) && fabs(value) < 1e9 ? exact_text(value) : rounded_text(value);
}

static void add_metric_column(const struct varying_keys *varying, struct grid *grid,
                              const struct metric *metric)
{
    struct column *column = grid_add(grid, "", arena_copy(&grid->arena, metric->heading),
                                     *metric->unit ? COLUMN_QUANTITY : COLUMN_NUMBER);
    for (size_t row = 0; row < varying->count; row++) {
        const struct field *field = fields_find(&varying->results[row]->metrics, metric->name);
        if (field && isnan(field->number) && !*metric->unit)
            grid_set(grid, column, row, field->text);
        else if (field)
            grid_set(grid, column, row, metric_text(metric, field->number).text);
    }
}

static bool is_ever_notable(const struct varying_keys *varying, const char *time)
{
    for (size_t row = 0; row < varying->count; row++)
        if (fields_number(&varying->results[row]->metrics, time) >=
            NOTABLE_SHARE * varying->results[row]->seconds.median)
            return true;
    return false;
}

static void add_metric_columns(const struct varying_keys *varying, struct grid *grid)
{
    struct tally names = {0};
    for (size_t row = 0; row < varying->count; row++)
        tally_fields(&names, &varying->results[row]->metrics);
    /* perflab's own figures of kernels are too many for a table, and `explain` has them. */
    bool has_kernels = false;
    for (size_t row = 0; row < varying->count; row++)
        has_kernels |= outcome_kernels(varying->results[row])->is_known ||
                       fields_find(&varying->results[row]->metrics, METRIC_ACTIVE_CYCLES) ||
                       fields_find(&varying->results[row]->metrics, METRIC_BUSY_THREADS);
    for (size_t i = 0; i < names.names.count; i++) {
        const struct metric metric = metric_named(names.names.items[i]);
        if (metric.heading && !(has_kernels && metric.group != GROUP_NONE) &&
            (!metric.is_beside_call || is_ever_notable(varying, metric.name)))
            add_metric_column(varying, grid, &metric);
    }
    tally_free(&names);
}

static void add_columns(struct builder *builder)
{
    struct grid *grid = builder->grid;
    struct columns *columns = &builder->columns;
    add_key_columns(builder->varying, grid);
    columns->cache = grid_add(grid, "", "cache", COLUMN_TEXT);
    columns->memory = grid_add(grid, "transfer", "memory", COLUMN_TEXT);
    columns->machine = grid_add(grid, "", "machine", COLUMN_NUMBER);
    columns->variant = builder->has_threads ? grid_add(grid, "variant", "(threads)", COLUMN_TEXT)
                                            : grid_add(grid, "", "variant", COLUMN_TEXT);
    grid->naming_columns = grid->column_count;
    columns->time = grid_add(grid, "", "time", COLUMN_QUANTITY);
    columns->noise = grid_add(grid, "", "+-", COLUMN_QUANTITY);
    columns->host = grid_add(grid, "host", "time", COLUMN_QUANTITY);
    columns->rate = grid_add(grid, "", "rate", COLUMN_NUMBER);
    columns->bandwidth = grid_add(grid, "", "bandwidth", COLUMN_NUMBER);
    columns->roof = grid_add(grid, "share of", "roof", COLUMN_TEXT);
    columns->efficiency = grid_add(grid, "parallel", "efficiency", COLUMN_QUANTITY);
    columns->speedup = grid_add(grid, "", "speed-up", COLUMN_QUANTITY);
    columns->speedup_noise = grid_add(grid, "", "+-", COLUMN_QUANTITY);
    columns->with_transfers = grid_add(grid, "with", "transfers", COLUMN_QUANTITY);
    add_metric_columns(builder->varying, grid);
    columns->error = grid_add(grid, "error /", "tolerance", COLUMN_NUMBER);
    columns->error_share = grid_add(grid, "tolerance", "used", COLUMN_NUMBER);
    columns->notes = grid_add(grid, "", "notes", COLUMN_TEXT);
}

PRINTF_LIKE(4)
static void set_cell(struct builder *builder, struct column *column, size_t row, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    grid_set(builder->grid, column, row, text);
    free(text);
}

/* Without ceilings, under a flop a byte is below any machine's ridge. */
static bool is_about_bytes(const struct outcome *outcome)
{
    const struct work *work = &outcome->record->work;
    return isfinite(outcome->roof.share) ? outcome->roof.memory_bound
                                         : work->bytes > 0 && work->executed_ops < work->bytes;
}

static void fill_measures(struct builder *builder, size_t row, const struct outcome *outcome)
{
    struct grid *grid = builder->grid;
    const struct columns *columns = &builder->columns;
    const struct record *record = outcome->record;
    if (builder->varying->cache_varies)
        grid_set(grid, columns->cache, row, record->cache);
    if (builder->varying->machine_varies)
        set_cell(builder, columns->machine, row, "%zu", record->machine);
    if (builder->varying->transfers_vary)
        grid_set(grid, columns->memory, row, record->transfer_memory);
    const char *manner =
        arena_pair(&grid->arena, arena_copy(&grid->arena, pick_text(record).text),
                   record->threads ? arena_copy(&grid->arena, threads_text(outcome).text) : "");
    if (*manner)
        set_cell(builder, columns->variant, row, "%s (%s)", record->variant, manner);
    else
        grid_set(grid, columns->variant, row, record->variant);
    grid_set(grid, columns->time, row, si_text(outcome->seconds.median, "s").text);
    if (isfinite(outcome->seconds.low))
        set_cell(builder, columns->noise, row, "%s%s",
                 outcome->round_count == 1 && builder->most_rounds > 1 ? "*" : "",
                 percent_text(interval_noise(outcome->seconds)).text);
    builder->has_turns |= record->is_from_turns;
    if (outcome_host_seconds(outcome) > outcome->seconds.median) {
        builder->call_with_host_time =
            outcome->record->host->gpu.is_true_gpu ? "a GPU call" : "an OpenCL call";
        grid_set(grid, columns->host, row, si_text(outcome_host_seconds(outcome), "s").text);
    }
    grid_set(grid, columns->rate, row, rate_text(builder->varying->rate, outcome).text);
    if (builder->varying->rate != MEASURE_BYTES && is_about_bytes(outcome))
        grid_set(grid, columns->bandwidth, row,
                 si_text(record->work.bytes / outcome->seconds.median, "B/s").text);
    if (isfinite(outcome->roof.share))
        set_cell(builder, columns->roof, row, "%4s %s", percent_text(outcome->roof.share).text,
                 roof_name(outcome));

    if (record->is_reference) {
        grid_set(grid, columns->error, row, "reference");
        grid_set(grid, columns->error_share, row, "reference");
    }
    if (!isfinite(record->error) || !isfinite(record->tolerance))
        return;
    set_cell(builder, columns->error, row, "%s/%s", error_text(record->error).text,
             error_text(record->tolerance).text);
    const double share = record->error == 0 ? 0 : record->error / record->tolerance;
    grid_set(grid, columns->error_share, row, share > 0 ? percent_text(share).text : "0%");
}

static void fill_speedups(struct builder *builder, size_t row, const struct outcome *outcome)
{
    struct grid *grid = builder->grid;
    const struct columns *columns = &builder->columns;
    if (!builder->has_speedup)
        return;
    if (outcome->baseline == outcome) {
        grid_set(grid, columns->speedup, row, "baseline");
        return;
    }
    grid_set(grid, columns->speedup, row, times_text(outcome->speedup.median).text);
    grid_set(grid, columns->speedup_noise, row,
             percent_text(interval_noise(outcome->speedup)).text);
    grid_set(grid, columns->with_transfers, row,
             times_text(outcome->speedup_with_transfers.median).text);
}

static void fill_notes(struct builder *builder, size_t row, const struct outcome *outcome)
{
    struct strings notes = outcome_warnings(outcome);
    if (record_is_reduced_precision(outcome->record))
        strings_add(&notes, lower_precision);
    if (*outcome->record->kept_from)
        strings_add(&notes, kept);
    if (outcome->rounds_elsewhere)
        strings_add(&notes, other_machine);
    for (size_t i = 1; i < outcome->round_count; i++)
        if (outcome->rounds[i]->method != outcome->rounds[0]->method &&
            strings_find(&notes, mixed_methods) < 0)
            strings_add(&notes, mixed_methods);
    struct strbuf numbers = {0};
    for (size_t i = 0; i < notes.count; i++)
        strbuf_format(&numbers, "%s%zu", i ? "," : "",
                      tally_add(builder->notes, notes.items[i]) + 1);
    if (notes.count)
        set_cell(builder, builder->columns.notes, row, "%s[%s]", outcome->suspect ? "SUSPECT " : "",
                 strbuf_text(&numbers));
    else if (outcome->suspect)
        grid_set(builder->grid, builder->columns.notes, row, "SUSPECT");
    strbuf_free(&numbers);
    strings_free(&notes);
}

/* Where the page is too narrow, the error becomes a share of the tolerance, and then the columns
 * that matter least go, one by one. If even that is not enough, they stay, and the table is printed
 * in parts. Gives the names of those that went. */
static struct strings fit_page(struct builder *builder, size_t width)
{
    struct columns *columns = &builder->columns;
    columns->error_share->hidden = true;
    if (width == 0 || grid_width(builder->grid, GRID_SPACED) <= width)
        return (struct strings){0};
    columns->error_share->hidden = columns->error->hidden;
    columns->error->hidden = true;
    bool all_about_bytes = !columns->bandwidth->hidden;
    for (size_t row = 0; row < builder->varying->count; row++)
        all_about_bytes &= is_about_bytes(builder->varying->results[row]);
    /* Each goes if the table does not fit with that packing. */
    struct {
        struct column *column;
        const char *name;
        enum grid_packing packing;
        bool has_gone;
    } spare[] = {
        {columns->speedup_noise, "the speed-up's +-", GRID_TIGHT, false},
        {all_about_bytes ? columns->rate : columns->bandwidth,
         all_about_bytes ? "rate" : "bandwidth", GRID_TIGHT, false},
        {columns->error_share, "tolerance used", GRID_TIGHT, false},
        {columns->host, "host time", GRID_TIGHT, false},
        {columns->roof, "share of roof", GRID_WRAPPED, false},
    };
    for (size_t i = 0; i < COUNT_OF(spare); i++) {
        spare[i].has_gone =
            !spare[i].column->hidden && grid_width(builder->grid, spare[i].packing) > width;
        spare[i].column->hidden |= spare[i].has_gone;
    }
    const bool fits = grid_width(builder->grid, GRID_WRAPPED) <= width;
    /* A narrow column may fit again, now that a wider one has gone. */
    for (size_t i = COUNT_OF(spare); i-- > 0;) {
        if (!spare[i].has_gone)
            continue;
        spare[i].column->hidden = false;
        spare[i].has_gone = fits && grid_width(builder->grid, GRID_TIGHT) > width;
        spare[i].column->hidden = spare[i].has_gone;
    }
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(spare); i++)
        if (spare[i].has_gone)
            strings_add(&names, spare[i].name);
    return names;
}

/* An input file may stand in for other parameters, whose defaults would then mislead. */
static char *describe_setting(const struct varying_keys *varying)
{
    bool reads_file = false;
    for (size_t k = 0; k < varying->keys.count; k++)
        reads_file |= varying->keys.items[k].folder > 0 && !varying->keys.items[k].is_tunable;
    struct strbuf setting = {0};
    const struct record *first = varying->part->outcomes[0].record;
    strbuf_format(&setting, "%s %s", *first->host->imported ? "imported from" : "workload",
                  first->plugin);
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        if (!key->varies && *key->first && (key->is_set || !reads_file))
            strbuf_format(&setting, ", %s=%s", key_label(varying, key), key->first + key->folder);
    }
    if (varying->count && !varying->cache_varies)
        strbuf_format(&setting, ", cache=%s", varying->results[0]->record->cache);
    if (varying->transfer_memory && !varying->transfers_vary &&
        !text_equal(varying->transfer_memory, "pinned"))
        strbuf_format(&setting, ", " TRANSFER_KEY "=%s", varying->transfer_memory);
    return strbuf_take(&setting);
}

static void describe_interval(struct strbuf *legend, const struct builder *builder)
{
    const struct varying_keys *varying = builder->varying;
    const bool is_imported = varying->count && *varying->results[0]->record->host->imported;
    strbuf_add(legend, is_imported ? "Times are of one call" : "Times are medians of one call");
    if (!builder->has_interval)
        strbuf_add(legend, ", from too few samples for an interval.");
    else if (builder->most_rounds == 1)
        strbuf_format(legend, "; +- is the 95%% interval within one process%s.",
                      builder->has_turns
                          ? ", or between repeats where the fastest variants were measured again"
                          : "");
    else if (builder->fewest_rounds == builder->most_rounds)
        strbuf_format(legend, "; +- is the 95%% interval between %zu rounds.",
                      builder->most_rounds);
    else
        strbuf_format(legend, "; +- is the 95%% interval between up to %zu rounds%s.",
                      builder->most_rounds,
                      builder->fewest_rounds == 1 ? ", or (*) within one process" : "");
    if (!builder->columns.with_transfers->hidden)
        strbuf_add(legend, " The columns time and speed-up leave out transfers.");
    if (!builder->columns.host->hidden)
        strbuf_format(legend, " The host's time in %s is given where it exceeds the device's.",
                      builder->call_with_host_time);
}

static void describe_baseline(struct strbuf *legend, const struct builder *builder)
{
    const struct varying_keys *varying = builder->varying;
    const char *named = varying->part->experiment->baseline.variant;
    if (builder->has_speedup) {
        struct tally labels = {0};
        for (size_t i = 0; i < varying->count; i++) {
            char *label = outcome_baseline_line_label(varying->results[i]);
            if (*label)
                tally_add(&labels, label);
            free(label);
        }
        strbuf_add(legend, named ? " Speed-ups are over "
                                 : " Speed-ups are over each problem's fastest CPU variant: ");
        add_some(legend, &labels.names, "; or ");
        strbuf_add(legend, ".");
        tally_free(&labels);
    }
    if (builder->lacks_baseline && (named || builder->has_speedup))
        strbuf_format(legend, " %s: %s has no %sresult%s for the same problem on the same machine.",
                      builder->has_speedup ? "Where there is none" : "There are no speed-ups",
                      named ? named : "the CPU", builder->has_suspect ? "trusted " : "",
                      varying->part->experiment->baseline.experiment ? ", or more than one," : "");
}

struct sheet sheet_of(const struct study_part *part, struct tally *notes, size_t width)
{
    struct varying_keys varying = varying_keys_of(part);
    struct sheet sheet = {.setting = describe_setting(&varying), .grid.row_count = varying.count};
    struct builder builder = {.varying = &varying, .grid = &sheet.grid, .notes = notes};
    summarise_rows(&builder);
    add_columns(&builder);
    const struct outcome **fewest = fewest_threads(varying.results, varying.count);
    for (size_t row = 0; row < varying.count; row++) {
        const struct outcome *outcome = varying.results[row];
        fill_measures(&builder, row, outcome);
        fill_speedups(&builder, row, outcome);
        fill_notes(&builder, row, outcome);
        if (fewest[row])
            grid_set(&sheet.grid, builder.columns.efficiency, row,
                     percent_text(parallel_efficiency(outcome, fewest[row])).text);
    }
    free(fewest);
    struct strings left_out = fit_page(&builder, width);

    struct strbuf legend = {0};
    describe_interval(&legend, &builder);
    describe_baseline(&legend, &builder);
    if (left_out.count) {
        strbuf_format(&legend, " Left out to fit %zu columns: ", width);
        add_listed(&legend, &left_out);
        strbuf_add(&legend, ". perflab export has every column.");
    }
    strings_free(&left_out);
    sheet.legend = strbuf_take(&legend);
    varying_keys_free(&varying);
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    free(sheet->setting);
    free(sheet->legend);
    grid_free(&sheet->grid);
}

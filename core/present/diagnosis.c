#include "present/diagnosis.h"

#include "present/blamed_lines.h"
#include "present/evidence.h"
#include "present/limiter_rules.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"

#include <math.h>
#include <string.h>

/* Below this share, a CPU's nearest roof is not what holds a kernel back. */
#define NEAR_ROOF 0.5
/* Fewer threads that get this many times nearer their roof show that scaling is poor. */
#define POOR_SCALING 1.5
#define WORTH_SAYING 1.1

/* NaN if it cannot be worked out. Each text is parsed once, since a folder has many cases. */
static double value_of(const char *text, const struct evidence *evidence)
{
    static struct map parsed;
    struct expression *expression = map_get(&parsed, text);
    if (!expression) {
        struct diagnostics diagnostics = {0};
        expression =
            expression_parse(&(struct entry){.key = "rule", .value = (char *)text}, &diagnostics);
        diagnostics_report(&diagnostics);
        map_put(&parsed, text, expression);
    }
    struct operand value;
    return expression && expression_value(expression, evidence_find, evidence, &value)
               ? value.number
               : NAN;
}

static const struct limiter_rule *rule_for(const struct evidence *evidence)
{
    const struct limiter_rule *rule =
        evidence->outcome->record->gpu ? gpu_limiter_rules : cpu_limiter_rules;
    while (rule[1].limiter && !(value_of(rule->condition, evidence) > 0))
        rule++;
    return rule;
}

static const struct limiter_rule *rule_of(const struct outcome *outcome)
{
    if (!outcome_is_sound(outcome))
        return NULL;
    const struct evidence evidence = evidence_of(outcome);
    return rule_for(&evidence);
}

const char *limiter_of(const struct outcome *outcome)
{
    const struct limiter_rule *rule = rule_of(outcome);
    return rule ? rule->limiter : "unknown";
}

bool has_fault(const struct outcome *outcome)
{
    const struct limiter_rule *rule = rule_of(outcome);
    return rule && rule->gain;
}

static struct short_text figure_text(double number, char form)
{
    switch (form) {
    case '%':
        return percent_text(number);
    case 'x':
        return number > 0 ? times_text(number) : (struct short_text){"none of"};
    case 'H':
        return si_text(number, "Hz");
    case 'n':
        return rounded_text(number);
    case '#':
        return exact_text(round(number));
    default:
        return si_text(number, (char[]){form, '\0'});
    }
}

/* Takes `*at` to the end of the template, or of the bracket that it is in. False if a figure that
 * is in no further bracket is unknown. */
static bool fill_in(struct strbuf *to, const char **at, const struct evidence *evidence)
{
    bool is_known = true;
    while (**at && **at != ']') {
        const char letter = *(*at)++;
        if (letter == '[') {
            struct strbuf clause = {0};
            strbuf_add(to, fill_in(&clause, at, evidence) ? strbuf_text(&clause) : "");
            strbuf_free(&clause);
            ++*at;
        } else if (letter == '{') {
            const char *form = strchr(*at, ':') + 1;
            char *name = format_text("%.*s", (int)(form - 1 - *at), *at);
            struct operand value = {0};
            is_known &= evidence_find(evidence, name, &value);
            strbuf_add(to, value.text ? value.text : figure_text(value.number, *form).text);
            free(name);
            *at = form + 2;
        } else {
            strbuf_format(to, "%c", letter);
        }
    }
    return is_known;
}

static bool is_warned(const struct outcome *outcome, const char *warning)
{
    return strings_find(&outcome->record->warnings, warning) >= 0;
}

/* NULL unless the roof says nothing of this case. */
static const char *doubt_of_roof(const struct outcome *outcome)
{
    if (!isfinite(outcome->roof.share))
        return NULL;
    if (outcome->roof.memory_bound && !outcome->roof.cache &&
        is_warned(outcome, WARNING_CACHE_RESIDENT))
        return "its data stays in a cache, so that roof does not bind it";
    if (is_warned(outcome, WARNING_ABOVE_ROOF) || outcome->roof.share > 1.1)
        return "that is above the roof, so check the declared work and the ceilings";
    return NULL;
}

static void add_reading(struct strbuf *to, const struct outcome *outcome, const char *reading)
{
    if (!isfinite(outcome->roof.share)) {
        strbuf_format(to, ": %s.", reading);
        return;
    }
    const struct work work = outcome->record->work;
    const struct short_text roof =
        outcome->roof.cache ? si_text(outcome->roof.cache->per_second, "B/s")
        : outcome->roof.memory_bound
            ? si_text(roof_bandwidth(outcome->ceiling, work), "B/s")
            : si_text(ceiling_rate(outcome->ceiling, work.unit), unit_rate_name(work.unit));
    strbuf_format(to, " reaches %s of the %s's measured %s roof (%s): %s.",
                  percent_text(outcome->roof.share).text, record_device_noun(outcome->record),
                  roof_name(outcome), roof.text, reading);
}

static double gain_by(const struct limiter_rule *rule, const struct evidence *evidence)
{
    const double gain = rule->gain ? value_of(rule->gain, evidence) : NAN;
    /* More threads bring more room below the roofs. */
    const double room = text_equal(rule->limiter, "serial") ? NAN : value_of("headroom", evidence);
    return isnan(gain) ? NAN : fmax(1, fmin(gain, fmin(room, value_of("1 / roof", evidence))));
}

double estimated_gain(const struct outcome *outcome)
{
    if (!outcome_is_sound(outcome))
        return NAN;
    const struct evidence evidence = evidence_of(outcome);
    return gain_by(rule_for(&evidence), &evidence);
}

static void add_first_line(struct strbuf *to, const struct outcome *outcome)
{
    const struct blamed_lines lines = blamed_lines_of(outcome);
    if (lines.count) {
        const struct hot_line *first = lines.items->line;
        strbuf_format(to, " %s of its time is due to ", percent_text(first->share).text);
        add_line_place(to, first);
        strbuf_format(to, *first->text ? ": `%s`." : ".%s", first->text);
    }
    free(lines.items);
}

static void add_remedy(struct strbuf *to, const struct limiter_rule *rule,
                       const struct evidence *evidence)
{
    const double gain = gain_by(rule, evidence), bound = value_of("1 / roof", evidence);
    if (rule->gain)
        strbuf_format(to, " %s", advice_on(rule->limiter, evidence->outcome->record->gpu));
    if (!(gain >= WORTH_SAYING) || !isfinite(gain))
        return;
    strbuf_format(to, " The estimated gain is %.*fx", gain < 10, gain);
    if (isfinite(bound))
        strbuf_format(to, "; the roof allows at most %.*fx", bound < 10, bound);
    strbuf_add(to, ".");
}

static bool is_near_roof(const struct outcome *outcome)
{
    return outcome->roof.share >= NEAR_ROOF && !doubt_of_roof(outcome);
}

static bool scales_poorly(const struct outcome *outcome, const struct outcome *on_fewer)
{
    return on_fewer && !is_near_roof(outcome) && !doubt_of_roof(outcome) &&
           !doubt_of_roof(on_fewer) &&
           (is_near_roof(on_fewer) || on_fewer->roof.share >= POOR_SCALING * outcome->roof.share);
}

void add_diagnosis(struct strbuf *to, const struct outcome *outcome, const struct outcome *on_fewer)
{
    if (!outcome_is_sound(outcome))
        return;
    const struct evidence evidence = evidence_of(outcome);
    const struct limiter_rule *rule = rule_for(&evidence);
    const bool is_clueless = !rule[1].limiter;
    if (is_clueless && !isfinite(outcome->roof.share))
        return;
    const char *doubt = doubt_of_roof(outcome), *reading = rule->reading;
    const bool blames_scaling =
        text_equal(rule->limiter, "unknown") && scales_poorly(outcome, on_fewer);
    if (doubt && (is_clueless || !*rule->evidence))
        reading = doubt;
    else if (blames_scaling)
        reading =
            is_near_roof(on_fewer) ? "its scaling limits it" : "its scaling is part of the cause";
    strbuf_add(to, outcome->record->variant);
    add_reading(to, outcome, reading);
    if (blames_scaling)
        strbuf_format(to, " On %d thread%s it reaches %s of the roof for so many.",
                      on_fewer->record->threads, plural(on_fewer->record->threads),
                      percent_text(on_fewer->roof.share).text);
    struct strbuf words = {0};
    if (fill_in(&words, &(const char *){rule->evidence}, &evidence) && words.length)
        strbuf_format(to, " %s", strbuf_text(&words));
    strbuf_free(&words);
    add_first_line(to, outcome);
    add_remedy(to, rule, &evidence);
}

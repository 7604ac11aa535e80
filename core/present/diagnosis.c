#include "present/diagnosis.h"

#include "present/blamed_lines.h"
#include "present/evidence.h"
#include "present/limiter_rules.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"

#include <math.h>
#include <string.h>

/* Below this share, a CPU's nearest roof is not what holds a kernel back. */
#define NEAR_ROOF 0.5
/* Fewer threads that get this many times nearer their roof show that scaling is poor. */
#define POOR_SCALING 1.5
#define WORTH_SAYING 1.1
/* The gain from which a kernel's fault is the call's limiter. */
#define NOTABLE_GAIN 1.25
#define MAIN_KERNEL_SHARE 0.5
#define MOST_LOSS 0.999
#define ROUNDING_ERROR 1e-9

static const struct diagnosis no_diagnosis = {"unknown", .gain = NAN};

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

/* The rule that holds for a case, or for one kernel of its call. */
struct finding {
    struct evidence evidence;
    const struct limiter_rule *rule;
    double gain;    /* NaN if it has no fault, or no estimate */
    bool is_capped; /* the gain is all that the roofs allow, so the real one may be far less */
};

/* The roofs bound the call's time, which need not include the host's. */
static bool is_below_roofs(const struct limiter_rule *rule)
{
    return !text_equal(rule->limiter, "host");
}

/* The most that the roofs allow it to gain; NaN if that is unknown. */
static double room_of(const struct finding *finding)
{
    const struct evidence *evidence = &finding->evidence;
    /* More threads bring more room below the roofs. */
    const double room =
        text_equal(finding->rule->limiter, "serial") ? NAN : value_of("headroom", evidence);
    return fmin(room, value_of("to_the_roof", evidence));
}

static double within_roofs(double gain, const struct finding *finding)
{
    return isnan(gain) ? NAN : fmax(1, fmin(gain, room_of(finding)));
}

static struct finding finding_from(struct evidence evidence)
{
    struct finding finding = {evidence, rule_for(&evidence), NAN, false};
    const double gain = finding.rule->gain ? value_of(finding.rule->gain, &evidence) : NAN;
    finding.gain = is_below_roofs(finding.rule) ? within_roofs(gain, &finding) : gain;
    finding.is_capped = is_below_roofs(finding.rule) && gain >= room_of(&finding);
    return finding;
}

/* Less than its share of the GPU's work, if the GPU idles for a part of the call. */
static double share_of_call(const struct finding *one)
{
    const struct kernel_facts *kernel = one->evidence.kernel;
    return fmin(kernel->share, kernel->seconds / one->evidence.outcome->seconds.median);
}

/* The share of the call's time that its kernels lose to that limiter. */
static double loss_to(const char *limiter, const struct finding *kernels, size_t count)
{
    double loss = 0;
    for (const struct finding *one = kernels; one < kernels + count; one++)
        if (text_equal(one->rule->limiter, limiter) && one->gain > 1)
            loss += share_of_call(one) * (1 - 1 / one->gain);
    return fmin(loss, MOST_LOSS);
}

static bool is_of_whole_call(const struct limiter_rule *rule)
{
    return !*rule->evidence || text_equal(rule->limiter, "launch") ||
           text_equal(rule->limiter, "host") || text_equal(rule->limiter, "power");
}

/* The figures of a call blend those of its kernels. So the fault that costs its kernels most comes
 * first, and without one the longest kernel represents the call. The list has that one first. */
static struct finding choose_among_kernels(const struct finding *call,
                                           const struct finding *kernels, size_t count)
{
    const struct finding *worst = kernels;
    double most = 0;
    for (const struct finding *one = kernels; one < kernels + count; one++) {
        const double loss =
            is_of_whole_call(one->rule) ? 0 : loss_to(one->rule->limiter, kernels, count);
        worst = loss > most ? one : worst;
        most = fmax(most, loss);
    }
    const double gain = within_roofs(1 / (1 - most), call);
    const bool is_notable = gain >= NOTABLE_GAIN;
    const bool is_of_passes = text_equal(call->rule->limiter, "extra-traffic") &&
                              kernels->evidence.kernel->share < 1 / NOTABLE_GAIN;
    if ((is_of_whole_call(call->rule) || is_of_passes) && (!is_notable || call->gain >= gain))
        return *call;
    struct finding chosen = is_notable ? *worst : *kernels;
    const bool lacks_counters = value_of("is_instrumented", &chosen.evidence) >
                                value_of("is_instrumented", &call->evidence);
    if (!is_notable && (lacks_counters || !(share_of_call(&chosen) >= MAIN_KERNEL_SHARE)))
        return *call;
    if (chosen.gain > 0)
        chosen.gain = within_roofs(1 / (1 - loss_to(chosen.rule->limiter, kernels, count)), call);
    chosen.is_capped |= chosen.gain >= room_of(call);
    return chosen;
}

static struct finding finding_of(const struct outcome *outcome)
{
    struct finding finding = finding_from(evidence_of(outcome)), *kernels = NULL;
    const struct kernel_list *list = outcome_kernels(outcome);
    size_t count = 0;
    /* A kernel that runs beside others need not fill the GPU alone. */
    for (size_t i = 0; i < list->count && runs_in_series(outcome); i++)
        if (list->items[i].metric_count)
            *APPEND(kernels, count) = finding_from(kernel_evidence_of(outcome, &list->items[i]));
    if (count)
        finding = choose_among_kernels(&finding, kernels, count);
    free(kernels);
    return finding;
}

static struct diagnosis diagnosis_from(struct finding finding)
{
    return (struct diagnosis){finding.rule->limiter, finding.rule->gain != NULL, finding.gain,
                              finding.evidence.kernel};
}

struct diagnosis diagnosis_of(const struct outcome *outcome)
{
    return outcome_is_sound(outcome) ? diagnosis_from(finding_of(outcome)) : no_diagnosis;
}

struct diagnosis kernel_diagnosis_of(const struct outcome *outcome,
                                     const struct kernel_facts *kernel)
{
    return outcome_is_sound(outcome)
               ? diagnosis_from(finding_from(kernel_evidence_of(outcome, kernel)))
               : no_diagnosis;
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

/* NULL unless the roof says nothing about this case. */
static const char *doubt_of_roof(const struct outcome *outcome)
{
    if (!isfinite(outcome->roof.share))
        return NULL;
    if (outcome->roof.memory_bound && !outcome->roof.cache &&
        is_warned(outcome, WARNING_CACHE_RESIDENT))
        return "keeps its data in a cache, so that roof does not apply";
    if (is_warned(outcome, WARNING_ABOVE_ROOF) || outcome->roof.share > 1.1)
        return ABOVE_THE_ROOF;
    return NULL;
}

static void add_share_of_roof(struct strbuf *to, const struct outcome *outcome)
{
    const struct work work = outcome->record->work;
    const struct short_text roof =
        outcome->roof.cache ? si_text(outcome->roof.cache->per_second, "B/s")
        : outcome->roof.memory_bound
            ? si_text(roof_bandwidth(outcome->ceiling, work), "B/s")
            : si_text(ceiling_rate(outcome->ceiling, work.unit), unit_rate_name(work.unit));
    strbuf_format(to, " reaches %s of the %s's measured %s roof (%s)",
                  percent_text(outcome->roof.share).text, record_device_noun(outcome->record),
                  roof_name(outcome), roof.text);
}

static void add_first_line(struct strbuf *to, const struct outcome *outcome, const char *subject)
{
    const struct blamed_lines lines = blamed_lines_of(outcome);
    if (lines.count) {
        const struct hot_line *first = lines.items->line;
        strbuf_format(to, " %s spends %s%s of its time %s ", subject,
                      outcome_sampled_round(outcome)->lines.are_estimated ? "an estimated " : "",
                      percent_text(first->share).text, first->line ? "at" : "in");
        add_line_place(to, first);
        strbuf_format(to, *first->text ? ": `%s`." : ".%s", first->text);
    }
    free(lines.items);
}

static void add_evidence(struct strbuf *to, const struct finding *finding)
{
    struct strbuf words = {0};
    if (fill_in(&words, &(const char *){finding->rule->evidence}, &finding->evidence) &&
        words.length)
        strbuf_format(to, " %s", strbuf_text(&words));
    strbuf_free(&words);
}

/* To one figure or a little more, which is all that an estimate is good for: 1.4, 3.5, 8, 25. */
static double rough(double gain)
{
    const double unit = pow(10, floor(log10(gain)));
    const double step = gain < 2 * unit ? unit / 10 : gain < 5 * unit ? unit / 2 : unit;
    return step * round(gain / step);
}

/* To two figures, and upwards, so that it is still a bound. */
static double rounded_up(double bound)
{
    const double step = pow(10, floor(log10(bound)) - 1);
    return step * ceil(bound / step * (1 - ROUNDING_ERROR));
}

static bool has_estimate(const struct finding *finding)
{
    return finding->gain >= WORTH_SAYING && isfinite(finding->gain);
}

/* `bound` is the most that the roof allows, or NaN. */
/* As when NumPy or BLAS does the work, so that the user has no loop to change. */
static bool is_in_cpu_library(const struct outcome *outcome)
{
    const struct blamed_lines lines = blamed_lines_of(outcome);
    const bool is_in_library = !outcome->record->gpu && lines.count && !lines.items->line->line;
    free(lines.items);
    return is_in_library;
}

static void add_remedy(struct strbuf *to, const struct finding *finding, const char *subject,
                       double bound)
{
    if (finding->rule->gain)
        strbuf_format(to, " %s",
                      advice_on(finding->rule->limiter, finding->evidence.outcome->record->gpu));
    if (finding->rule->gain && is_in_cpu_library(finding->evidence.outcome))
        strbuf_add(to, " If that code is in a library, try another function instead.");
    if (has_estimate(finding))
        strbuf_format(to, " %s this should make %s about %g times faster.",
                      finding->is_capped ? "If nothing else limits it, fixing" : "Fixing", subject,
                      fmin(rough(finding->gain), bound));
}

static void add_roof(struct strbuf *to, const struct outcome *outcome,
                     const struct finding *finding, double bound)
{
    strbuf_add(to, finding->rule->gain ? " It now" : " It");
    add_share_of_roof(to, outcome);
    if (has_estimate(finding) && isfinite(bound))
        strbuf_format(to, ", so it cannot get more than %g times faster", bound);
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
    const struct finding finding = finding_of(outcome);
    const struct limiter_rule *rule = finding.rule;
    const bool is_clueless = !rule[1].limiter;
    if (is_clueless && !isfinite(outcome->roof.share))
        return;
    const char *doubt = doubt_of_roof(outcome), *reading = rule->reading;
    const bool is_unknown = text_equal(rule->limiter, "unknown");
    const bool is_doubted = doubt && (is_clueless || !*rule->evidence);
    const bool is_scaling = is_unknown && scales_poorly(outcome, on_fewer);
    if (is_doubted)
        reading = doubt;
    else if (is_scaling)
        reading = is_near_roof(on_fewer) ? "is limited by poor scaling across threads"
                                         : "is partly limited by poor scaling across threads";
    /* Without a cause, the share of the roof is the answer. */
    const bool has_roof = isfinite(outcome->roof.share);
    const bool leads_with_roof = has_roof && (is_doubted || (is_unknown && !is_scaling));
    strbuf_add(to, outcome->record->variant);
    if (leads_with_roof)
        add_share_of_roof(to, outcome);
    strbuf_format(to, "%s %s.", leads_with_roof ? ". It" : "", reading);
    if (finding.evidence.kernel) {
        strbuf_add(to, is_unknown ? " Its longest kernel is " : " The bottleneck is the kernel ");
        add_function_name(to, finding.evidence.kernel->name);
        strbuf_format(to, ", which takes %s of the time.",
                      percent_text(finding.evidence.kernel->share).text);
    }
    if (has_line(rule->limiter))
        add_first_line(to, outcome, finding.evidence.kernel ? "The call" : "It");
    add_evidence(to, &finding);
    const struct evidence of_call = evidence_of(outcome);
    const double bound = is_below_roofs(rule) ? rounded_up(value_of("to_the_roof", &of_call)) : NAN;
    add_remedy(to, &finding, "it", bound);
    if (has_roof && !leads_with_roof)
        add_roof(to, outcome, &finding, bound);
    if (is_scaling)
        strbuf_format(to, " On %d thread%s it reaches %s of the roof for that thread count.",
                      on_fewer->record->threads, plural(on_fewer->record->threads),
                      percent_text(on_fewer->roof.share).text);
}

void add_kernel_diagnosis(struct strbuf *to, const struct outcome *outcome,
                          const struct kernel_facts *kernel)
{
    const struct finding finding = finding_from(kernel_evidence_of(outcome, kernel));
    strbuf_format(to, " %s.", finding.rule->reading);
    add_evidence(to, &finding);
    add_remedy(to, &finding, "this kernel", NAN);
}

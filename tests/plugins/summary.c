/* Multiplies b by a summary of the inputs that mild changes to them leave as it is. */
#include <math.h>
#include <perflab/plugin.h>
#include <stdbool.h>

struct problem {
    perflab_buffer *a, *b, *out, *reference;
    double first_a;
    bool has_reference;
};

struct prepared {
    double summary, *scratch;
    unsigned calls;
};

enum habit {
    HONEST,
    EARLY,
    SKIPS,
    UNSET_MAXIMUM,
    WOBBLES,
    WOBBLES_AND_LAPSES,
    REFUSES,
    RETURNS
};

static perflab_status setup(perflab_case *c)
{
    const uint64_t n = perflab_int(c, "n");
    const bool has_bytes = perflab_is(c, "summary", "distance") || perflab_is(c, "summary", "peak");
    const uint32_t role = perflab_is(c, "oddity", "halo") ? PERFLAB_OUTPUT | PERFLAB_PARTLY_WRITTEN
                          : perflab_is(c, "oddity", "generated") ? PERFLAB_GENERATED
                                                                 : PERFLAB_OUTPUT;
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->a = perflab_declare(c, "a", has_bytes ? PERFLAB_U8 : PERFLAB_F32, n, PERFLAB_INPUT);
    p->b = perflab_declare(c, "b", p->a->type, n, PERFLAB_INPUT);
    p->out = perflab_declare(c, "out", PERFLAB_F64, n, role);
    p->reference = perflab_declare(c, "ref", PERFLAB_F64, n, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
    PERFLAB_TRY(perflab_allocate(c));
    for (uint64_t i = 0; has_bytes && i < n; i++) {
        perflab_set(p->a, i, floor(256 * perflab_random(c, 0, i)));
        perflab_set(p->b, i, floor(256 * perflab_random(c, 1, i)));
    }
    if (!has_bytes) {
        perflab_fill(c, p->a, -1, 1);
        perflab_fill(c, p->b, 1, 2);
    }
    if (perflab_is(c, "oddity", "edited"))
        perflab_set(p->a, 0, 0.5);
    p->first_a = perflab_get(p->a, 0);
    c->items = (double)n;
    c->bytes = (double)p->out->bytes;
    return PERFLAB_OK;
}

static double summarise(perflab_case *c)
{
    const struct problem *p = c->problem;
    uint64_t place = 0;
    double positives = 0;
    double distance = 0;
    for (uint64_t i = 0; i < p->a->count; i++) {
        place = perflab_get(p->a, i) > perflab_get(p->a, place) ? i : place;
        positives += perflab_get(p->a, i) > 0;
        distance += fabs(perflab_get(p->a, i) - perflab_get(p->b, i));
    }
    return perflab_is(c, "summary", "place")       ? (double)place + 1
           : perflab_is(c, "summary", "positives") ? positives
           : perflab_is(c, "summary", "peak")      ? perflab_get(p->a, place)
                                                   : distance;
}

/* Of bytes, the summary is the whole answer. */
static double answer(const struct problem *p, double summary, uint64_t i)
{
    return p->a->type == PERFLAB_U8 ? summary : summary * perflab_get(p->b, i);
}

static uint64_t step_of(perflab_case *c)
{
    return perflab_is(c, "oddity", "halo") ? 2 : 1;
}

static void make_reference(perflab_case *c)
{
    struct problem *p = c->problem;
    const double summary = summarise(c);
    const uint64_t step = step_of(c);
    for (uint64_t i = 0; i < p->out->count; i++)
        perflab_set(p->reference, i, i % step ? NAN : answer(p, summary, i));
    p->has_reference = true;
}

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    if (perflab_is(c, "oddity", "early_reference") && !p->has_reference)
        make_reference(c);
    prepared->summary = summarise(c);
    if (*(const enum habit *)c->variant->data != UNSET_MAXIMUM)
        return PERFLAB_OK;
    return perflab_scratch(c, sizeof(double), (void **)&prepared->scratch);
}

static perflab_status run(perflab_case *c)
{
    const struct problem *p = c->problem;
    struct prepared *prepared = c->prepared;
    const enum habit habit = *(const enum habit *)c->variant->data;
    if (habit == REFUSES && perflab_get(p->a, 0) != p->first_a)
        return perflab_fail(c, "these are not my inputs");
    if (habit == RETURNS && !isnan(perflab_get(p->out, 0)))
        return PERFLAB_OK;
    double summary = habit == EARLY ? prepared->summary : summarise(c);
    if (habit == UNSET_MAXIMUM)
        summary = fmax(summary, *prepared->scratch);
    if (habit == WOBBLES || habit == WOBBLES_AND_LAPSES)
        summary *= 1 + 1e-15 * ++prepared->calls;
    if (habit == WOBBLES_AND_LAPSES && prepared->calls % 20 == 0)
        summary /= 2;
    double *out = p->out->host;
    const uint64_t step = step_of(c);
    for (uint64_t i = 0; i < p->out->count; i += step)
        if (habit != SKIPS || isnan(out[i]))
            out[i] = answer(p, summary, i);
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    if (!perflab_is(c, "oddity", "early_reference"))
        make_reference(c);
    *verdict = (perflab_verdict){perflab_error(c, p->out, p->reference->host, PERFLAB_MAX_REL),
                                 perflab_is(c, "oddity", "generated") ? 1e6 : 1e-6, PERFLAB_FULL};
    return PERFLAB_OK;
}

static const perflab_param params[] = {
    {"n", PERFLAB_INT, "4096", "elements", .min = 1},
    {"summary", PERFLAB_CHOICE, "place", "of a's largest, its positives, or its distance from b",
     .choices = "place, peak, positives, distance"},
    {"oddity", PERFLAB_CHOICE, "none", "what is odd about the problem",
     .choices = "none, edited, halo, generated, early_reference"},
    {0},
};

// clang-format off
#define CPU(name, help, does) \
    {"cpu/" name, help, .flags = PERFLAB_SERIAL, .data = &(const enum habit){does}}
// clang-format on

static const perflab_variant variants[] = {
    CPU("honest", "is sound", HONEST),
    CPU("early", "summarises in prepare", EARLY),
    CPU("skips", "passes over what looks written", SKIPS),
    CPU("unset_maximum", "takes the larger of the summary and unset scratch", UNSET_MAXIMUM),
    CPU("wobbles", "is sound, with other last bits in every call", WOBBLES),
    CPU("lapses", "wobbles, and is wrong in one call of twenty", WOBBLES_AND_LAPSES),
    CPU("refuses", "is sound, and fails on other inputs", REFUSES),
    CPU("returns", "does nothing if the first output looks written", RETURNS),
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "summary",    .summary = "Hides its faults from a mild exam",
    .params = params,      .variants = variants, .setup = setup,
    .prepare = prepare,    .run_cpu = run,       .verify = verify,
};

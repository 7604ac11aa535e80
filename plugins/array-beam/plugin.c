/* The gain of phased-array stations towards each source, at each time and frequency. */
#include "problem.h"
#include "variants.h"

#include <inttypes.h>
#include <stdlib.h>

extern const unsigned char plain_fatbin[], tuned_fatbin[];

/* Absolute. Realistic phases reach some hundreds of radians, where one f32 rounding is 1e-5. The
 * fast variants need more room for their polynomials and bands. */
#define PLAIN_TOLERANCE 2e-5
#define FAST_TOLERANCE 1e-4
#define PHASE_ROUNDINGS 8 /* what f32 can lose on the way to a phase, in units of roundoff */

struct method {
    perflab_status (*prepare)(perflab_case *c, struct job *job);
    perflab_status (*run)(perflab_case *c, const struct job *job);
    double tolerance;
};

#define COUNT_PARAM(name_, default_, help_, checks)                                                \
    {                                                                                              \
        .name = (name_), .type = PERFLAB_INT, .default_value = (default_), .help = (help_),        \
        .min = 1, .max = 1e12, .check_values = (checks)                                            \
    }

static const perflab_param params[] = {
    COUNT_PARAM("stations", "61", "arrays of antennas", "1, 3"),
    COUNT_PARAM("times", "20", "time steps", "1, 3"),
    COUNT_PARAM("sources", "150", "directions on the sky", "1, 7, 101"),
    COUNT_PARAM("channels", "10", "frequencies", "1, 10, 19"),
    COUNT_PARAM("elements", "500", "antennas in a station, on average", "1, 7, 401"),
    {.name = "sky",
     .type = PERFLAB_CHOICE,
     .default_value = "field",
     .help = "field puts the sources near the pointing; all spreads them over the sphere",
     .choices = "field, all",
     .check_values = "field, all"},
    {.name = "spacing",
     .type = PERFLAB_CHOICE,
     .default_value = "even",
     .help = "spacing of the channels; cpu/simd and gpu/tuned are faster on even ones",
     .choices = "even, uneven",
     .check_values = "even, uneven"},
    {.name = "observation",
     .type = PERFLAB_PATH,
     .default_value = "",
     .help = "an observation file, which replaces all the parameters above"},
    {.name = "block",
     .type = PERFLAB_INT,
     .default_value = "128",
     .help = "threads per block",
     .min = 1,
     .max = 1024,
     .flags = PERFLAB_TUNABLE,
     .check_values = "33, 1024"},
    {.name = "shared",
     .type = PERFLAB_INT,
     .default_value = "1",
     .help = "1 copies the elements to shared memory first",
     .min = 0,
     .max = 1,
     .flags = PERFLAB_TUNABLE,
     .check_values = "0, 1"},
    {0},
};

static const perflab_module plain_module = {.image = plain_fatbin};
static const perflab_module tuned_module = {.image = tuned_fatbin};

static const perflab_variant variants[] = {
    {.name = "cpu/naive",
     .help = "plain loops, with the C library's sine and cosine for every term",
     .data = &(const struct method){naive_prepare, naive_run, PLAIN_TOLERANCE}},
    {.name = "cpu/simd",
     .help = "vectors and polynomials; evenly spaced channels share their sines",
     .data = &(const struct method){simd_prepare, simd_run, FAST_TOLERANCE}},
    {.name = "gpu/reduce",
     .help = "one block of 32 threads per output, with a tree sum",
     .module = &plain_module,
     .data = &(const struct method){plain_prepare, reduce_run, PLAIN_TOLERANCE}},
    {.name = "gpu/direct",
     .help = "one thread per output",
     .uses = "block, shared",
     .module = &plain_module,
     .data = &(const struct method){plain_prepare, direct_run, PLAIN_TOLERANCE}},
    {.name = "gpu/tuned",
     .help = "like cpu/simd, or like gpu/table where it expects that to be faster",
     .module = &tuned_module,
     .data = &(const struct method){tuned_prepare, tuned_run, FAST_TOLERANCE}},
    {.name = "gpu/table",
     .help = "interpolates in a table of each station's beam; suits many sources",
     .module = &tuned_module,
     .data = &(const struct method){table_prepare, table_run, FAST_TOLERANCE}},
    {0},
};

/* A record would otherwise pass for one of the size that its parameters name. */
static void warn_of_replaced_params(perflab_case *c)
{
    for (const perflab_param *param = params; param->type != PERFLAB_PATH; param++) {
        const bool untouched =
            param->type == PERFLAB_INT
                ? perflab_int(c, param->name) == strtoll(param->default_value, NULL, 10)
                : perflab_is(c, param->name, param->default_value);
        if (!untouched)
            perflab_warn(c, "%s has no effect, as the observation comes from a file", param->name);
    }
}

static perflab_status setup(perflab_case *c)
{
    if (!perflab_is(c, "observation", ""))
        warn_of_replaced_params(c);
    return problem_setup(c);
}

static const struct method *method_of(const perflab_case *c)
{
    return c->variant->data;
}

static perflab_status prepare(perflab_case *c)
{
    struct job *job = c->prepared = perflab_keep(c, sizeof *job);
    PERFLAB_TRY(problem_job(c, job));
    return method_of(c)->prepare(c, job);
}

static perflab_status run(perflab_case *c)
{
    return method_of(c)->run(c, c->prepared);
}

/* With a user's file, a miss need not be the variant's fault. */
static perflab_status explain_miss(perflab_case *c, struct mismatch worst, double tolerance)
{
    const struct problem *p = c->problem;
    const struct observation *obs = &p->host.obs;
    if (obs->gains) {
        const double off = reference_error(obs, worst.output, obs->gains[worst.output]);
        if (off > worst.error / 2) {
            perflab_warn(c, "gain %" PRIu64 " of the file is itself %.2g from the definition",
                         worst.output + 1, off);
            return PERFLAB_OK;
        }
    }
    if (worst.error <= PHASE_ROUNDINGS * perflab_roundoff(PERFLAB_F32) * p->largest_phase)
        return perflab_decline(c,
                               "phases reach %.0f radians, too large for f32: rounding them gives "
                               "an error of %.2g, and the tolerance is %.2g",
                               p->largest_phase, worst.error, tolerance);
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    struct problem *p = c->problem;
    const struct mismatch worst = reference_compare(c, &p->reference, p->gains->host);
    const bool full = p->reference.count == p->gains->count;
    *verdict = (perflab_verdict){worst.error, method_of(c)->tolerance,
                                 full ? PERFLAB_FULL : PERFLAB_SAMPLED};
    if (p->from_file && worst.error > verdict->tolerance)
        return explain_miss(c, worst, verdict->tolerance);
    return PERFLAB_OK;
}

static perflab_status check_file(perflab_case *c, const char *param, const char *path)
{
    (void)param;
    struct observation obs;
    PERFLAB_TRY(problem_read(c, path, &obs));
    observation_free(&obs);
    return PERFLAB_OK;
}

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,
    .name = "array-beam",
    .summary = "the beam of a radio telescope, which needs many sines and cosines",
    .item_name = "terms",
    .params = params,
    .variants = variants,
    .setup = setup,
    .prepare = prepare,
    .run_cpu = run,
    .run_gpu = run,
    .verify = verify,
    .check_file = check_file,
};

#include "planning.h"

#include <unistd.h>

static void cases_are_grouped_by_problem_with_the_cpu_first(void **state)
{
    (void)state;
    struct plan *plan = plan_of(MM "variants = gpu/lib, cpu/blas\nn = 8, 4\nprecision = f64, f32");
    for (size_t i = 0; i < plan->case_count; i++)
        assert_int_equal(plan->cases[i].problem, i / 2);
    assert_plan(plan, "n precision variant",
                "8 f64 cpu/blas; 8 f64 gpu/lib; 8 f32 cpu/blas; 8 f32 gpu/lib; "
                "4 f64 cpu/blas; 4 f64 gpu/lib; 4 f32 cpu/blas; 4 f32 gpu/lib");
}

static void a_key_multiplies_only_the_variants_that_use_it(void **state)
{
    (void)state;
    assert_cases(MM "block = 32, 64\nthreads = 2, all", "variant block threads",
                 "cpu/naive 256 1; cpu/blas 256 2; cpu/blas 256 all; gpu/tiled 32 all; "
                 "gpu/tiled 64 all; gpu/lib 256 all");
    assert_cases(ONE "cache = hot, cold", "cache", "hot; cold");
}

static void tuples_vary_together(void **state)
{
    (void)state;
    assert_cases(MM "variants = gpu/lib\nm, n = (1, 2), (4k, 3), (1, 2)", "m n", "1 2; 4000 3");
    assert_cases(MM "variants = cpu/blas, gpu/lib\nn, threads = (8, 1), (16, 2), (8, 4)",
                 "n variant threads",
                 "8 cpu/blas 1; 8 cpu/blas 4; 8 gpu/lib all; 16 cpu/blas 2; 16 gpu/lib all");
    assert_refused(MM "m, n = (1, 2, 3)", "3 values for 2 keys");
    assert_refused(MM "m, n = 1, 2", "not a tuple");
    assert_refused(MM "m, n = (1..4, 2)", "is a range");
    assert_refused(MM "n, n = (1, 2)", "n is repeated");
    assert_refused(MM "m, n = (1, 2)\nn = 3", "test.ini:4: n: the key is repeated");
}

static void a_default_may_name_another_parameter(void **state)
{
    (void)state;
    struct plan *plan = plan_of(MM "variants = gpu/lib\nn = 3, 5");
    assert_true(plan->experiments[0].is_set[0] && !plan->experiments[0].is_set[1]);
    assert_plan(plan, "m", "3; 5");
    assert_refused(MM "n = 2e15", "m must be at most 1e+15");
}

static void every_value_is_checked(void **state)
{
    (void)state;
    assert_refused(MM "n = 4, 0", "test.ini:3: n: 0 is out of range; n must be at least 1");
    assert_refused(MM "tune.block = 32..2048 times 2", "2048 is out of range");
    assert_refused(MM "precision = f32, f46", "did you mean 'f64'?");
    assert_refused(MM "threads = 0", "at least 1");
    assert_refused(MM "precison = f32", "did you mean 'precision'?");
    assert_refused(MM "variants = cpu/bals", "did you mean 'cpu/blas'?");
    assert_refused("[experiment a]\nplugin = broken", "libgone.so is missing");
    assert_refused("[experiment a]\nn = 1", "test.ini:1: plugin:");
    assert_refused("[run]\ntitle = x", "has no experiment");
}

static void errors_come_together_in_line_order(void **state)
{
    (void)state;
    assert_refused("[run]\nmax-time = 2\n" MM "baseline = cpu/bals\nn = x\nstray\n"
                   "[experiment b]\nplugin = mn\n",
                   "test.ini:2: max-time: '2' needs a unit, as in 500ms, 2s or 5min\n"
                   "test.ini:5: baseline: unknown variant 'cpu/bals'; did you mean 'cpu/blas'?\n"
                   "test.ini:6: n: 'x' is not a number\n"
                   "test.ini:7: 'stray' is neither KEY = VALUE nor a [section]\n"
                   "test.ini:9: plugin: unknown workload 'mn'; did you mean 'mm'?");
}

static void where_rules_cases_out(void **state)
{
    (void)state;
    assert_cases(MM "n = 8, 16\nwhere = variant != \"cpu/naive\" or n < 16\n"
                    "variants = cpu/naive, gpu/lib",
                 "variant n", "cpu/naive 8; gpu/lib 8; gpu/lib 16");
    assert_cases(MM "block = 32, 64\nwhere = block == 64 and threads > 1", "variant block",
                 "cpu/blas 256; gpu/tiled 64; gpu/lib 256");
    assert_cases(ONE "threads = 1, 2, all\nwhere = threads == 'all' or threads < 2", "threads",
                 "1; all");
    assert_refused(MM "where = n < 0", "test.ini:3: where: leaves [experiment a] empty");
    assert_refused(MM "where = blok > 1", "did you mean 'block'?");
    assert_refused(MM "where = variant != 'cpu/niave'", "did you mean 'cpu/naive'?");
    assert_refused(MM "where = precision == f32", "text needs quotes");
    assert_refused(MM "where = precision > 3", "is text");
    assert_refused(MM "where = n == 'f32'", "is text");
}

static void a_search_is_one_case(void **state)
{
    (void)state;
    struct plan *plan = plan_of(MM "variants = gpu/tiled, gpu/lib\ntune.block = 32..128 times 2\n"
                                   "tune.shared = 0, 1\nwhere = shared == 0 or block >= 64");
    assert_true(plan->cases[0].searched && !plan->cases[1].searched);
    assert_int_equal(plan->experiments[0].tuning[0].count, 3);
    assert_false(plan->experiments[0].is_set[3]);
    assert_true(plan->outline->experiments[0].axes[0].searched);
    union value values[5];
    memcpy(values, plan->cases[0].values, sizeof values);
    values[3].integer = 32;
    assert_true(plan_allows(&plan->cases[0], values));
    values[4].integer = 1;
    assert_false(plan_allows(&plan->cases[0], values));
    assert_plan(plan, "variant", "gpu/tiled; gpu/lib");
    assert_cases(MM "variants = gpu/tiled\nn = 16, 32\ntune.block = 32, 64\nwhere = block <= n",
                 "n", "32");
    assert_refused(MM "tune.n = 1, 2", "not a tunable");
    assert_refused(MM "block = 32\ntune.block = 64", "repeated");
}

static void settings_are_read(void **state)
{
    (void)state;
    struct plan *plan = plan_of(
        "[run]\nmax-time = 2s\nseed = 7\n" MM "max-time = 500ms\nmax_noise = 2%\ntimeout = 2min\n"
        "max-memory = 2GiB\nrun-rounds = 3\nmin-samples = 20\ntune-strategy = Random\n"
        "tune-budget = 200\ntune-objective = energy\n[experiment b]\nplugin = mm\ntune-budget = "
        "1h");
    const struct settings *a = &plan->experiments[0].settings, *b = &plan->experiments[1].settings;
    assert_true(a->max_time == 0.5 && a->max_noise == 0.02 && a->timeout == 120 && a->seed == 7);
    assert_true(a->max_memory == 1U << 31 && a->rounds == 3 && a->min_samples == 20);
    assert_true(a->tune_strategy == TUNE_RANDOM && a->tune_count == 200 && a->tune_seconds == 0);
    assert_true(a->tune_energy && a->measure_energy && !b->measure_energy);
    assert_true(b->max_time == 2 && b->tune_seconds == 3600 && b->tune_count == 0);
    plan_free(plan);
    assert_refused(MM "seed = -1", "from 0 to 2^53");
    assert_refused(MM "max-time = 1s, 2s", "one value");
    assert_refused(MM "tune-objective = energy\nmeasure-energy = no", "contradicts");
}

static void run_holds_defaults_for_the_plugins_that_have_them(void **state)
{
    (void)state;
    assert_cases("[run]\nn = 2\nprecision = f64\n" ONE
                 "[experiment b]\nplugin = mm\nvariants = gpu/lib\nn = 3",
                 "n precision", "2; 3 f64");
    assert_refused("[run]\nprecison = f64\n" MM, "test.ini:2: precison: unknown key");
    assert_refused("[run]\nm, n = (1, 2)\n" MM "n = 3", "only be replaced together");
}

static void baselines_are_spelt_as_the_plan_has_them(void **state)
{
    (void)state;
    struct plan *plan =
        plan_of(MM "n = 1k\nthreads = 1, all\n[experiment b]\nplugin = one\n"
                   "n = 5\nbaseline = A : CPU/BLAS Threads = 1, n=1k precision=F32");
    const struct baseline *baseline = &outline_experiment(plan->outline, "b")->baseline;
    assert_string_equal(baseline->experiment, "a");
    assert_string_equal(baseline->variant, "cpu/blas");
    assert_int_equal(baseline->binding_count, 3);
    assert_true(baseline->bindings[1].number == 1000 && isnan(baseline->bindings[2].number));
    assert_string_equal(baseline->bindings[2].text, "f32");
    plan_free(plan);
}

static void a_baseline_that_can_match_nothing_is_refused(void **state)
{
    (void)state;
    assert_refused(MM "variants = gpu/lib\nbaseline = cpu/blas", "does not run cpu/blas");
    assert_refused(MM "baseline = cpu/blas threads=1", "does not run cpu/blas with threads=1");
    assert_refused(MM "baseline = gpu/lib block=256", "matches nothing");
    assert_refused(MM "tune.block = 32, 64\nbaseline = gpu/tiled block=96", "matches nothing");
    plan_free(plan_of(MM "tune.block = 32, 64\nbaseline = gpu/tiled block=32"));
    assert_refused(MM "baseline = b:cpu/blas", "unknown experiment 'b'");
    assert_refused(MM "baseline = cpu/blas cpu/naive", "not of the form");
    assert_refused(MM "n = 1, 2\n[experiment b]\nplugin = one\nn = 3\nbaseline = a:gpu/lib",
                   "agrees with one here on n");
    assert_refused(MM "m = 1, 2\n[experiment b]\nplugin = one\nbaseline = a:gpu/lib",
                   "sweeps m, which one does not have");
}

static void overrides_replace_keys(void **state)
{
    (void)state;
    char *overrides[] = {"a.n=1", "A.N = 2, 3", "a.block=64", "run.precision=f64", "a.where="};
    struct plan_request request = sample_request();
    request.overrides = &(struct strings){overrides, COUNT_OF(overrides)};
    assert_plan(
        plan_with(MM "variants = gpu/tiled\nn = bad\ntune.block = 32\nwhere = n > 9", request),
        "n block precision", "2 64 f64; 3 64 f64");
    overrides[0] = "b.n=1";
    assert_refused_with(MM, request, "--set b.n=1: unknown experiment 'b'");
    overrides[0] = "n=1";
    assert_refused_with(MM, request, "EXPERIMENT.KEY=VALUE");
    overrides[0] = "a.title=two\nlines";
    assert_refused_with(MM, request, "control character");
    overrides[0] = "a.m=0";
    assert_refused_with(MM, request, "--set a.m=0: m: 0 is out of range");
}

static void only_keeps_what_baselines_name_and_the_plots_of_those(void **state)
{
    (void)state;
    char *only[] = {"c"};
    struct plan_request request = sample_request();
    request.only = &(struct strings){only, 1};
    struct plan *plan = plan_with(ONE "[experiment b]\nplugin = broken\n[experiment c]\n"
                                      "plugin = one\nbaseline = a:cpu/only\n"
                                      "[plot p]\nexperiments = b\n[plot q]\nexperiments = b, c",
                                  request);
    assert_int_equal(plan->outline->plot_count, 1);
    assert_string_equal(plan->outline->plots[0].entries[0].value, "c");
    assert_plan(plan, "experiment", "a; c");
    assert_refused_with(ONE, request, "--only: unknown experiment 'c'");
}

static void a_device_keeps_its_variants(void **state)
{
    (void)state;
    static const char text[] = MM "baseline = cpu/blas\n[experiment b]\nplugin = one";
    struct plan_request request = sample_request();
    request.gpu_only = true;
    struct plan *plan = plan_with(text, request);
    assert_null(plan->outline->experiments[0].baseline.variant);
    assert_plan(plan, "variant", "gpu/tiled; gpu/lib");
    request.gpu_only = false;
    request.cpu_only = true;
    plan = plan_with(text, request);
    assert_string_equal(plan->outline->experiments[0].baseline.variant, "cpu/blas");
    assert_plan(plan, "variant", "cpu/naive; cpu/blas; cpu/only");
    assert_refused_with(MM "variants = gpu/lib", request, "no CPU case");
}

static void quick_takes_few_samples(void **state)
{
    (void)state;
    struct plan_request request = sample_request();
    request.quick = true;
    struct plan *quick = plan_with(
        ONE "run-rounds = 5\ntune-budget = 9s\n[experiment b]\nplugin = mm\nmax-time = 1ms",
        request);
    char *config = plan_config_text(quick);
    struct plan *plans[] = {quick, plan_of(config)};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        const struct settings *a = &plans[i]->experiments[0].settings;
        assert_true(a->max_time == 0.05 && a->min_samples == 3 && a->rounds == 1);
        assert_true(a->tune_seconds == 9 && plans[i]->experiments[1].settings.max_time == 1e-3);
        plan_free(plans[i]);
    }
    free(config);
}

static void a_path_is_relative_to_the_file_and_never_a_range(void **state)
{
    (void)state;
    char folder[] = "/tmp/perflab 'plan' #XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *ini = format_text("%s/x.ini", folder), *data = format_text("%s/1..3, \"\u00e9\"", folder);
    assert_true(replace_file(data, "abc", 3));
    struct plan_request request = sample_request();
    request.path = ini;
    struct plan *plan = plan_with(ONE "file = '1..3, \"\u00e9\"'\nbaseline = cpu/only", request);
    assert_int_equal(plan->input_count, 1);
    assert_string_equal(plan->inputs[0].digest.hex, digest_bytes("abc", 3).hex);
    assert_string_equal(strrchr(plan->cases[0].values[3].text, '/'), strrchr(data, '/'));
    plan_free(plan);
    assert_plan(plan_with(ONE "n, file = (1, './1..3, \"\u00e9\"'), (2, '')", request), "n",
                "1; 2");
    assert_refused_with(ONE "file = gone.txt", request, "gone.txt: No such file");
    assert_refused_with(ONE "file = .", request, "not an ordinary file");
    assert_true(unlink(data) == 0 && rmdir(folder) == 0);
    free(data);
    free(ini);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_are_grouped_by_problem_with_the_cpu_first),
        cmocka_unit_test(a_key_multiplies_only_the_variants_that_use_it),
        cmocka_unit_test(tuples_vary_together),
        cmocka_unit_test(a_default_may_name_another_parameter),
        cmocka_unit_test(every_value_is_checked),
        cmocka_unit_test(errors_come_together_in_line_order),
        cmocka_unit_test(where_rules_cases_out),
        cmocka_unit_test(a_search_is_one_case),
        cmocka_unit_test(settings_are_read),
        cmocka_unit_test(run_holds_defaults_for_the_plugins_that_have_them),
        cmocka_unit_test(baselines_are_spelt_as_the_plan_has_them),
        cmocka_unit_test(a_baseline_that_can_match_nothing_is_refused),
        cmocka_unit_test(overrides_replace_keys),
        cmocka_unit_test(only_keeps_what_baselines_name_and_the_plots_of_those),
        cmocka_unit_test(a_device_keeps_its_variants),
        cmocka_unit_test(quick_takes_few_samples),
        cmocka_unit_test(a_path_is_relative_to_the_file_and_never_a_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

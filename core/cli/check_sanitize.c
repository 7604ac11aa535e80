#include "cli/check_sanitize.h"

#include "supervisor/case_json.h"
#include "supervisor/machine.h"
#include "supervisor/scratch_folder.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/strbuf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SANITIZER "compute-sanitizer"
/* Kernels run this much slower under it, or more. */
#define TIMEOUT_FACTOR 10

enum {
    MOST_LINES = 3,
    USUAL_CASES = 6 /* of a variant, spread over all that are checked */
};

/* Beside nvcc, if the toolkit's folder is not on the PATH. */
char *sanitizer_path(void)
{
    char *path = path_of_program(SANITIZER);
    const char *const toolkits[] = {getenv("CUDA_HOME"), "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; !path && i < COUNT_OF(toolkits); i++) {
        path = toolkits[i] ? format_text("%s/bin/" SANITIZER, toolkits[i]) : NULL;
        if (path && !is_file(path)) {
            free(path);
            path = NULL;
        }
    }
    return path;
}

/* The beginning of its first report, or NULL. Racecheck's warnings are hazards within a warp, which
 * count as faults since Volta. */
static char *first_report(const char *log_path)
{
    char *log = read_file(log_path, 1 << 26, NULL);
    struct strings lines = strings_split(log, "\n");
    struct strbuf report = {0};
    for (size_t i = 0, taken = 0; i < lines.count && taken < MOST_LINES; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], "= ");
        if (taken && !*line)
            break;
        if (!*line || text_equal(line, "COMPUTE-SANITIZER") || strstr(line, "SUMMARY: "))
            continue;
        strbuf_separate(&report, " ");
        strbuf_add(&report, line);
        taken++;
    }
    strings_free(&lines);
    free(log);
    return report.length ? strbuf_take(&report) : NULL;
}

struct sanitizer_run {
    const char *program;
    char *log_path;
    const struct host *host;
    const struct checked_case **cases;
    size_t count;
    bool takes_all;
};

static struct sanitizer_result run_tool(const struct sanitizer_run *run, const char *tool)
{
    /* To the sanitizer a guard zone is valid memory. */
    const char *const wrapper[] = {"env",         "PERFLAB_GPU_GUARDS=off",
                                   run->program,  "--tool",
                                   tool,          "--log-file",
                                   run->log_path, "--print-limit",
                                   "1",           "--report-api-errors",
                                   "no",          NULL};
    struct worker worker = {.wrapper = wrapper};
    json_t *failure = NULL;
    for (size_t i = 0; !failure && i < run->count; i++) {
        const struct plan_case *one = run->cases[i]->one;
        const double timeout = one->experiment->settings.timeout;
        struct request request = case_request(REQUEST_CALL, run->host, one, run->cases[i]->values);
        json_t *reply = worker_ask(&worker, one->experiment->plugin, &request,
                                   run->takes_all ? TIMEOUT_FACTOR * timeout : timeout);
        failure = reply_failed(reply) ? json_incref(reply) : NULL;
        json_decref(reply);
        case_request_free(&request);
    }
    worker_stop(&worker);
    char *report = first_report(run->log_path);
    /* It refuses some devices and sandboxes, before any kernel has run. */
    struct sanitizer_result result = {
        .is_fault = failure ? !reply_ended_in_setup(failure) &&
                                  (report || reply_status(failure) != STATUS_TIMEOUT)
                            : report != NULL};
    if (report)
        result.text = format_text("%s: %s", tool, report);
    else if (failure)
        result.text = format_text("%s: %s: %s", tool, status_name(reply_status(failure)),
                                  reply_message(failure));
    free(report);
    json_decref(failure);
    return result;
}

static void choose_cases(struct sanitizer_run *run, const struct checked_cases *cases,
                         const struct variant_info *variant)
{
    for (size_t i = 0; i < cases->count; i++)
        if (cases->items[i].one->variant == variant)
            *APPEND(run->cases, run->count) = &cases->items[i];
    if (run->takes_all || run->count <= USUAL_CASES)
        return;
    for (size_t i = 0; i < USUAL_CASES; i++)
        run->cases[i] = run->cases[i * run->count / USUAL_CASES];
    run->count = USUAL_CASES;
}

struct sanitizer_result sanitize_variant(const char *program, const struct checked_cases *cases,
                                         const struct host *host,
                                         const struct variant_info *variant, bool takes_all)
{
    static const char *const tools[] = {"memcheck", "racecheck", "synccheck"};
    if (!scratch_folder())
        return (struct sanitizer_result){.text = format_text("cannot make a folder in %s: %s",
                                                             scratch_parent(), strerror(errno))};
    struct sanitizer_run run = {program, format_text("%s/sanitizer.log", scratch_folder()), host,
                                .takes_all = takes_all};
    choose_cases(&run, cases, variant);
    struct sanitizer_result result = {0};
    for (size_t i = 0; !result.text && i < COUNT_OF(tools); i++)
        result = run_tool(&run, tools[i]);
    unlink(run.log_path);
    free(run.log_path);
    free(run.cases);
    return result;
}

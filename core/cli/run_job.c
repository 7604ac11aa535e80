#include "cli/run_job.h"

#include "cli/planning.h"
#include "cli/provenance.h"
#include "present/present.h"
#include "present/subjects.h"
#include "report/publish.h"
#include "supervisor/signals.h"
#include "supervisor/worker_process.h"

#include <stdlib.h>

struct planned_job job_plan(const struct run_job *job)
{
    const struct arguments *arguments = job->arguments;
    struct planned_job planned = {.catalog = catalog_open(option_values(arguments, "plugin-dir"))};
    if (planned.catalog)
        planned.plan =
            plan_for_command(job->text ? job->text_name : job->options.config_path, job->text,
                             arguments, planned.catalog, job->options.device, NULL);
    return planned;
}

void planned_job_free(struct planned_job *planned)
{
    plan_free(planned->plan);
    catalog_close(planned->catalog);
}

struct output {
    const struct run_job *job;
    enum study_portion unprinted;
};

static void print_opening(void *context, const struct study *study)
{
    struct output *output = context;
    if (output->job->preface)
        output->job->preface(output->job->context, study);
    present_study(stdout, study, STUDY_OPENING);
    fflush(stdout);
    output->unprinted = STUDY_REST;
}

enum exit_status job_measure(const struct run_job *job, const struct plan *plan, char **folder)
{
    struct output output = {job, STUDY_WHOLE};
    struct run_options options = job->options;
    char *commit = commit_of(job->arguments, options.config_path);
    options.commit = commit;
    options.find_subjects = verdict_subjects;
    options.take_times = print_opening;
    options.context = &output;
    signals_catch();
    enum exit_status status = run_plan(plan, &options, folder);
    signals_exit_at_once();
    if (*folder && !interrupted() &&
        publish_folder(*folder, output.unprinted, !option_value(job->arguments, "no-charts"),
                       options.strict) != EXIT_FINE)
        status = EXIT_CASE_FAILED;
    fflush(stdout);
    worker_await_dismissed();
    free(commit);
    return status;
}

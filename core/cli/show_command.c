/* `show`: one results folder, written to standard output. */
#include "cli/command.h"
#include "cli/sources.h"
#include "present/present.h"

static enum exit_status run_show(const struct arguments *arguments)
{
    struct sources sources = {0};
    const bool readable = read_sources(&sources, &arguments->operands);
    if (readable)
        present_study(stdout, sources.studies[0], STUDY_WHOLE);
    sources_free(&sources);
    return readable ? EXIT_FINE : EXIT_BAD_INPUT;
}

const struct command show_command = {
    .name = "show",
    .operands = "DIR",
    .summary = "Print the table and verdicts of a results folder",
    .details = "Reads only the folder, so it needs neither the workload nor a GPU. The newest "
               "folder is results/latest.",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run_show,
};

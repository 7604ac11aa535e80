/* `merge`: joins shards, and then publishes the folder as a run does. */
#include "cli/command.h"
#include "cluster/merge.h"
#include "report/publish.h"

#include <stdint.h>

static enum exit_status run_merge(const struct arguments *arguments)
{
    const char *out = option_value(arguments, "out");
    if (!out) {
        complain("merge needs --out DIR, the folder for the joined results");
        return EXIT_BAD_INPUT;
    }
    const enum exit_status status = merge_shards(&arguments->operands, out);
    return status == EXIT_FINE
               ? publish_folder(out, STUDY_WHOLE, !option_value(arguments, "no-charts"),
                                option_value(arguments, "strict"))
               : status;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "SHARD...",
    .summary = "Join the shards of a run into one results folder",
    .details = "Each SHARD is the folder of a finished `run --shard I/N`, and all N must be given. "
               "The shards are not changed.",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"out", "DIR", "the folder for the joined results (required)", false},
            {"no-charts", NULL, "print the table, but write no charts or report", false},
            STRICT_OPTION,
            {0},
        },
    .run = run_merge,
};

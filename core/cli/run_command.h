/* What `race` shares with `run`. */
#ifndef PERFLAB_CLI_RUN_COMMAND_H
#define PERFLAB_CLI_RUN_COMMAND_H

#include "cli/command.h"

extern const struct command_option run_command_options[];

/* Runs the file at `path`; or else `text`, if that is not NULL. Then `path` only gives the results
 * their name and their commit, and messages say `text_name`. */
enum exit_status run_experiments(const struct arguments *arguments, const char *path,
                                 const char *text, const char *text_name);

#endif

/* A command is a table: parsing, --help and error messages all read it. */
#ifndef PERFLAB_CLI_COMMAND_H
#define PERFLAB_CLI_COMMAND_H

#include "util/exit_status.h"
#include "util/text.h"

struct command_option {
    const char *name;  /* without the dashes; NULL ends the table */
    const char *value; /* its placeholder in --help; NULL for a flag */
    const char *help;
    bool repeatable;
};

struct arguments {
    const struct command *command;
    struct strings operands;
    struct strings passed_on; /* what follows "--", if the command takes that */
    struct strings *values;   /* for each option; a flag has one empty value */
};

struct command {
    const char *name;
    const char *operands; /* as in "perflab run FILE" */
    const char *summary;
    const char *details; /* optional paragraph for --help */
    size_t fewest_operands, most_operands;
    bool passes_on;
    const struct command_option *options;
    enum exit_status (*run)(const struct arguments *arguments);
};

/* NULL if the option was not given. */
const char *option_value(const struct arguments *arguments, const char *name);
const struct strings *option_values(const struct arguments *arguments, const char *name);

/* Parses argv (argv[0] is the command's name), then runs the command or prints its help. */
enum exit_status command_main(const struct command *command, int argc, char **argv);

#define ONLY_OPTION                                                                                \
    {                                                                                              \
        "only", "EXPERIMENT", "run only this experiment", true                                     \
    }
#define SET_OPTION                                                                                 \
    {                                                                                              \
        "set", "EXPERIMENT.KEY=VALUE", "override a key of the INI file", true                      \
    }
#define QUICK_OPTION                                                                               \
    {                                                                                              \
        "quick", NULL, "take few samples, for a fast but rough result", false                      \
    }
#define STRICT_OPTION                                                                              \
    {                                                                                              \
        "strict", NULL, "exit 1 if a case is suspect", false                                       \
    }
#define DEVICE_OPTION                                                                              \
    {                                                                                              \
        "device", "DEVICE",                                                                        \
            "use only cpu, gpu[:N] or opencl[:N], or two of them, as in cpu,opencl", false         \
    }

#define PLUGIN_DIR_OPTION                                                                          \
    {                                                                                              \
        "plugin-dir", "DIR", "look for plugins here first", true                                   \
    }

extern const struct command run_command, race_command, list_command, machine_command, show_command,
    plot_command, report_command, export_command, compare_command, new_command, check_command,
    merge_command, submit_command, explain_command, profile_command, import_command;

#endif

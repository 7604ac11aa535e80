/* perflab COMMAND: finds the command in the table of them all. */
#include "cli/command.h"
#include "cli/paragraph.h"
#include "util/memory.h"
#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &run_command,    &race_command,    &list_command,    &machine_command,
    &show_command,   &explain_command, &profile_command, &plot_command,
    &report_command, &export_command,  &compare_command, &import_command,
    &new_command,    &check_command,   &merge_command,   &submit_command,
};

static void print_overview(FILE *to)
{
    fputs("usage: perflab COMMAND [OPTION]...\n\nVerifies and times CPU and GPU kernels, and "
          "compares them with the machine's\nlimits.\n\ncommands:\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        print_item(to, 2, commands[i]->name, 11, "%s", commands[i]->summary);
    char *example = path_of_data("configs/roofline.ini");
    fprintf(to, "\nEach command takes --help. To begin:\n    perflab run %s\n", example);
    free(example);
}

static enum exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *word = argv[1];
    if (text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help")) {
        print_overview(stdout);
        return EXIT_FINE;
    }
    if (text_equal(word, "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(commands[i]->name, word))
            return command_main(commands[i], argc - 1, argv + 1);

    struct strings known = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        strings_add(&known, commands[i]->name);
    const char *nearest = strings_nearest(&known, word);
    if (nearest)
        complain("there is no command '%s'; did you mean '%s'?", word, nearest);
    else
        complain("there is no command '%s'; see perflab --help", word);
    strings_free(&known);
    return EXIT_BAD_INPUT;
}

/* Otherwise a results file could be given a closed stream's number, and messages with it. Writes to
 * the stand-in fail as they would have. */
static void occupy_standard_streams(void)
{
    int descriptor = -1;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

/* The locale stays "C", so that numbers read and print alike everywhere. */
int main(int argc, char **argv)
{
    occupy_standard_streams();
    const enum exit_status status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write to standard output: %s", strerror(errno));
    if (status != EXIT_FINE)
        return status;
    return EXIT_CASE_FAILED;
}

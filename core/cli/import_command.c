/* `import`: another tool's results, as a folder. */
#include "cli/provenance.h"
#include "report/publish.h"
#include "results/import.h"
#include "util/scan.h"

#include <string.h>

static bool is_rename(const char *text)
{
    static const char spelling[] = "abcdefghijklmnopqrstuvwxyz_" DIGITS;
    const size_t old = strspn(text, spelling);
    const bool fits = old && text[old] == '=' && text[old + 1] &&
                      strspn(text + old + 1, spelling) == strlen(text + old + 1);
    if (!fits)
        complain("--rename takes OLD=NEW in lower case, such as arg0=n, not '%s'", text);
    return fits;
}

static enum exit_status run_import(const struct arguments *arguments)
{
    const struct import_request request = {.file = arguments->operands.items[0],
                                           .format = option_value(arguments, "format"),
                                           .out = option_value(arguments, "out"),
                                           .device = option_value(arguments, "device"),
                                           .name = option_value(arguments, "name"),
                                           .renames = option_values(arguments, "rename"),
                                           .tag = option_value(arguments, "tag"),
                                           .commit = option_value(arguments, "commit")};
    if (!request.format || !request.out) {
        complain("import needs --format gbench, nvbench or t4, and --out DIR");
        return EXIT_BAD_INPUT;
    }
    if (request.device && !text_equal(request.device, "cpu") &&
        !text_equal(request.device, "gpu")) {
        complain("--device takes cpu or gpu, not '%s'", request.device);
        return EXIT_BAD_INPUT;
    }
    if (request.name && (!*request.name || !text_equal(request.format, "t4"))) {
        complain("--name takes a name, and is only for --format t4");
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < request.renames->count; i++)
        if (!is_rename(request.renames->items[i]))
            return EXIT_BAD_INPUT;
    const enum exit_status status = import_results(&request);
    /* The other tool's failed cases are no failure of the import. */
    if (status == EXIT_FINE)
        publish_folder(request.out, STUDY_WHOLE, false, false);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "Import results from Google Benchmark, NVBench or a tuner",
    .details = "Writes a results folder that show, plot, report and compare can read. Its cases "
               "are marked as unverified.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"format", "FORMAT", "gbench, nvbench or t4 (required)", false},
            {"out", "DIR", "the new results folder (required)", false},
            {"rename", "OLD=NEW", "rename a key", true},
            {"name", "NAME", "what to call a t4 file's search (default: the file's name)", false},
            {"device", "cpu|gpu", "where the cases ran (default: cpu for gbench, gpu for t4)",
             false},
            TAG_OPTION,
            {"commit", "TEXT", "the commit that was measured", false},
            {0},
        },
    .run = run_import,
};

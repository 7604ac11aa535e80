#include "cli/provenance.h"

#include "plan/values.h"
#include "util/memory.h"
#include "util/program.h"

char *commit_of(const struct arguments *arguments, const char *file)
{
    const char *given = option_value(arguments, "commit");
    if (given)
        return copy_text(text_equal(given, NO_COMMIT) ? "" : given);
    struct strings command = strings_split("git -c core.fsmonitor=false -C", " "), lines = {0};
    struct strings rest = strings_split("describe --always --dirty --abbrev=64 --exclude=*", " ");
    *APPEND(command.items, command.count) = folder_of(file);
    for (size_t i = 0; i < rest.count; i++)
        strings_add(&command, rest.items[i]);
    const bool is_known =
        run_for_lines(&command, (struct program_options){.errors = ERRORS_DROPPED}, &lines) &&
        lines.count;
    char *commit = copy_text(is_known ? lines.items[0] : "");
    strings_free(&lines);
    strings_free(&rest);
    strings_free(&command);
    return commit;
}

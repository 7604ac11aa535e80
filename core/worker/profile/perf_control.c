#include "worker/profile/perf_control.h"

#include "protocol/wire.h"
#include "util/text.h"

#include <stdlib.h>

static FILE *open_pipe(const char *name, const char *mode)
{
    const char *folder = getenv(PERF_VARIABLE);
    char *path = format_text("%s/%s", folder ? folder : "/nonexistent", name);
    FILE *pipe = fopen(path, mode);
    free(path);
    return pipe;
}

bool perf_control_open(struct perf_control *perf)
{
    perf->answers = open_pipe(PERF_ANSWERS, "re");
    perf->commands = perf->answers ? open_pipe(PERF_COMMANDS, "we") : NULL;
    return perf->commands;
}

void perf_switch(const struct perf_control *perf, bool is_on)
{
    if (!perf->commands)
        return;
    fputs(is_on ? "enable\n" : "disable\n", perf->commands);
    fflush(perf->commands);
    for (int letter = 0; letter != '\n' && letter != EOF;)
        letter = getc(perf->answers);
}

void perf_control_close(struct perf_control *perf)
{
    fclose(perf->commands);
    fclose(perf->answers);
}

#include "util/program.h"

#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char **environment_for(const struct program_options *options)
{
    char **kept = NULL;
    size_t count = 0;
    for (char **variable = environ; *variable; variable++) {
        bool is_unset = false;
        for (size_t i = 0; i < COUNT_OF(options->unset); i++)
            is_unset |= options->unset[i] && starts_with(*variable, options->unset[i]);
        if (!is_unset)
            *APPEND(kept, count) = *variable;
    }
    for (size_t i = 0; i < COUNT_OF(options->set) && options->set[i]; i++)
        *APPEND(kept, count) = (char *)options->set[i];
    *APPEND(kept, count) = NULL;
    return kept;
}

struct program program_start(const struct strings *words, struct program_options options)
{
    struct program program = {.output_file = memfd_create("output", MFD_CLOEXEC)};
    if (program.output_file < 0)
        return (struct program){.output_file = -1, .start_error = errno};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, program.output_file, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (options.errors == ERRORS_IN_OUTPUT)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    else if (options.errors == ERRORS_DROPPED)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (options.folder)
        posix_spawn_file_actions_addchdir_np(&actions, options.folder);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char **arguments = allocate_zeroed(words->count + 1, sizeof *arguments);
    char **environment = environment_for(&options);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    program.start_error =
        posix_spawnp(&program.pid, words->items[0], &actions, &attributes, arguments, environment);
    free(arguments);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return program;
}

bool program_finish(struct program *program)
{
    while (!program->start_error && waitpid(program->pid, &program->status, 0) < 0 &&
           errno == EINTR)
        continue;
    const off_t end = lseek(program->output_file, 0, SEEK_END);
    const size_t size = end > 0 ? (size_t)end : 0;
    program->output = allocate_zeroed(size + 1, 1);
    (void)!pread(program->output_file, program->output, size, 0);
    close(program->output_file);
    return !program->start_error && !program->status;
}

bool run_for_lines(const struct strings *words, struct program_options options,
                   struct strings *lines)
{
    struct program program = program_start(words, options);
    if (program.start_error && options.errors == ERRORS_SHOWN)
        complain("cannot run %s: %s", words->items[0], strerror(program.start_error));
    const bool succeeded = program_finish(&program);
    *lines = strings_split(program.output, "\n");
    free(program.output);
    return succeeded;
}

#include "worker/compile/command.h"

#include "protocol/scratch.h"
#include "util/files.h"
#include "util/memory.h"
#include "worker/device/cpu/threads.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char **list_of(const struct names *names)
{
    char **list = allocate_zeroed(names->count + 1, sizeof *list);
    for (size_t i = 0; i < names->count; i++)
        list[i] = names->items[i];
    return list;
}

static struct names environment_for(const char *temporary)
{
    struct names variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!temporary || !(starts_with(*variable, "LC_ALL=") || starts_with(*variable, "TMPDIR=")))
            names_add(&variables, *variable);
    if (temporary) {
        names_add(&variables, "LC_ALL=C");
        names_format(&variables, "TMPDIR=%s", temporary);
    }
    return variables;
}

static int spawn(pid_t *child, const struct names *words, const char *folder, const char *temporary,
                 int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    struct names variables = environment_for(temporary);
    char **arguments = list_of(words), **environment = list_of(&variables);
    const int error =
        posix_spawnp(child, words->items[0], &actions, &attributes, arguments, environment);
    free(arguments);
    free(environment);
    names_free(&variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

struct command_result command_run(const struct names *words, const char *folder,
                                  const char *temporary)
{
    threads_unpin_caller();
    const int output = memfd_create("output", MFD_CLOEXEC);
    pid_t child = 0;
    struct command_result result = {
        .start_error = output < 0 ? errno : spawn(&child, words, folder, temporary, output)};
    while (!result.start_error && waitpid(child, &result.status, 0) < 0 && errno == EINTR)
        continue;
    const off_t end = lseek(output, 0, SEEK_END);
    const size_t size = end > 0 ? (size_t)end : 0;
    result.output = allocate_zeroed(size + 1, 1);
    (void)!pread(output, result.output, size, 0);
    close(output);
    return result;
}

/* This worker's subfolder, which is made when it is first needed. */
static const char *own_folder(void)
{
    const char *folder = getenv(SCRATCH_VARIABLE);
    return folder && (mkdir(folder, 0700) == 0 || errno == EEXIST) ? folder : NULL;
}

char *scratch_folder_new(void)
{
    static unsigned made;
    char *folder = own_folder() ? format_text("%s/%u", own_folder(), ++made) : NULL;
    if (folder && mkdir(folder, 0700) == 0)
        return folder;
    free(folder);
    return NULL;
}

char *shared_scratch_folder(const char *name)
{
    const char *own = getenv(SCRATCH_VARIABLE);
    char *folder = own ? format_text("%.*s/%s", (int)(strrchr(own, '/') - own), own, name) : NULL;
    if (folder && (mkdir(folder, 0700) == 0 || errno == EEXIST))
        return folder;
    free(folder);
    return NULL;
}

void note_activity(const char *phrase)
{
    if (!own_folder())
        return;
    char *path = format_text("%s/" ACTIVITY_FILE, own_folder());
    if (phrase)
        write_scratch_file(path, phrase);
    else
        unlink(path);
    free(path);
}

void write_scratch_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (file) {
        fputs(text, file);
        fclose(file);
    }
}

void scratch_folder_free(char *folder)
{
    if (folder)
        remove_folder(folder);
    free(folder);
}

#include "worker/compile/command.h"

#include "protocol/scratch.h"
#include "util/files.h"
#include "worker/device/cpu/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct program command_run(const struct strings *words, const char *folder, const char *temporary)
{
    threads_unpin_caller();
    char *setting = temporary ? format_text("TMPDIR=%s", temporary) : NULL;
    const struct program_options for_parsing = {
        .folder = folder, .unset = {"LC_ALL=", "TMPDIR="}, .set = {"LC_ALL=C", setting}};
    struct program program =
        program_start(words, temporary ? for_parsing : (struct program_options){.folder = folder});
    program_finish(&program);
    free(setting);
    return program;
}

const char *own_scratch_folder(void)
{
    const char *folder = getenv(SCRATCH_VARIABLE);
    return folder && (mkdir(folder, 0700) == 0 || errno == EEXIST) ? folder : NULL;
}

char *scratch_folder_new(void)
{
    static unsigned made;
    char *folder = own_scratch_folder() ? format_text("%s/%u", own_scratch_folder(), ++made) : NULL;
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

char *shared_scratch_file(const char *folder_name, const char *name)
{
    char *folder = shared_scratch_folder(folder_name);
    char *path = folder ? format_text("%s/%s", folder, name) : NULL;
    free(folder);
    return path;
}

int shared_lock_take(const char *name)
{
    char *path = shared_scratch_file("locks", name);
    const int lock = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (lock >= 0)
        flock(lock, LOCK_EX);
    free(path);
    return lock;
}

void shared_lock_release(int lock)
{
    if (lock >= 0)
        close(lock);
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

#include "supervisor/scratch_folder.h"

#include "util/files.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    INHERITED_DESCRIPTORS = 1024
};

static char *folder;

static void remove_at_exit(void)
{
    remove_folder(folder);
}

/* A process that is killed cannot clean up. So a shell in a session of its own waits for the end of
 * a pipe that only this process holds open. The second try is for a compiler that was still dying.
 */
static void remove_after_death(void)
{
    static const char script[] = "read -r _; rm -rf -- \"$0\" || { sleep 1; rm -rf -- \"$0\"; }";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    if (fork() != 0) {
        close(ends[0]);
        return;
    }
    setsid();
    dup2(ends[0], STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < INHERITED_DESCRIPTORS; descriptor++)
        close(descriptor);
    execle("/bin/sh", "sh", "-c", script, folder, NULL, (char *[]){NULL});
    _exit(EXIT_FAILURE);
}

bool scratch_folder_exists(void)
{
    return folder;
}

const char *scratch_parent(void)
{
    const char *parent = getenv("TMPDIR");
    return parent && *parent ? parent : "/tmp";
}

const char *scratch_folder(void)
{
    if (folder)
        return folder;
    char *pattern = format_text("%s/perflab-XXXXXX", scratch_parent());
    if (mkdtemp(pattern) && (folder = realpath(pattern, NULL))) {
        atexit(remove_at_exit);
        remove_after_death();
    }
    free(pattern);
    return folder;
}

#include "worker/compile/activity.h"

#include "protocol/scratch.h"
#include "worker/compile/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct entry *noted;

/* If the file cannot be made, the notes go nowhere. */
static struct activity *shared_activity(void)
{
    static struct activity unshared, *activity;
    if (activity)
        return activity;
    const char *folder = own_scratch_folder();
    char *path = folder ? format_text("%s/" ACTIVITY_FILE, folder) : NULL;
    const int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    void *mapped = file >= 0 && write(file, &unshared, sizeof unshared) == sizeof unshared
                       ? mmap(NULL, sizeof unshared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (file >= 0)
        close(file);
    free(path);
    return activity = mapped == MAP_FAILED ? &unshared : mapped;
}

void note_activity(const char *phrase)
{
    struct activity *activity = shared_activity();
    snprintf(activity->phrase, sizeof activity->phrase, "%s", phrase ? phrase : "");
}

void note_statement(const struct entry *key)
{
    if (key == noted)
        return;
    struct activity *activity = shared_activity();
    noted = key;
    activity->line = key ? key->place.line : 0;
    if (!key)
        return;
    /* This may be on the clock. */
    static const char *file;
    if (file != key->place.file)
        snprintf(activity->file, sizeof activity->file, "%s", file = key->place.file);
    for (size_t i = 0; i < sizeof activity->key && (i == 0 || key->key[i - 1]); i++)
        activity->key[i] = key->key[i];
}

const struct entry *noted_statement(void)
{
    return noted;
}

void exit_with_exception(const char *what)
{
    struct activity *activity = shared_activity();
    snprintf(activity->exception, sizeof activity->exception, "%s", what ? what : "");
    activity->has_thrown = true;
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

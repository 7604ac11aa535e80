#include "worker/device/cuda/driver_cache.h"

#include "util/text.h"

#include <ftw.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Never closed, since closing one takes the kernel many milliseconds. */
static int notifier = -1;
static bool is_blind;

static int watch_folder(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)place;
    is_blind = kind == FTW_D && inotify_add_watch(notifier, path, IN_CLOSE_NOWRITE) < 0;
    return is_blind;
}

/* The driver opens the index on a miss too. */
static bool take_kernel_reads(void)
{
    alignas(struct inotify_event) char events[4096];
    bool found = false;
    for (ssize_t size = 0; (size = read(notifier, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            found |= !(event->mask & IN_ISDIR) && event->len && !text_equal(event->name, "index");
            at += sizeof *event + event->len;
        }
    }
    return found;
}

void driver_cache_watch(void)
{
    is_blind = false;
    if (text_equal(getenv("CUDA_CACHE_DISABLE"), "1"))
        return;
    if (notifier < 0)
        notifier = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    const char *chosen = getenv("CUDA_CACHE_PATH");
    const char *home = getenv("HOME");
    char *folder =
        chosen ? format_text("%s", chosen) : format_text("%s/.nv/ComputeCache", home ? home : "");
    nftw(folder, watch_folder, 8, FTW_MOUNT);
    free(folder);
    take_kernel_reads();
}

bool driver_cache_was_read(void)
{
    return take_kernel_reads() || is_blind;
}

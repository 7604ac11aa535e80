/* The cause may be reported by perflab, a compiler, a reference command or a library. All of them
 * quote the C library's or the driver's words for it, so those are looked for. */
#include "supervisor/machine_failure.h"

#include "protocol/reply.h"
#include "supervisor/scratch_folder.h"
#include "util/memory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>

enum {
    LEAST_FREE_BYTES = 1 << 20
};

static bool is_unexplained(const json_t *reply)
{
    return reply && (reply_status(reply) == STATUS_ERROR || reply_status(reply) == STATUS_CRASHED);
}

static bool names_error(const json_t *reply, const int *errors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(reply_message(reply), strerror(errors[i])))
            return true;
    return false;
}

static bool is_scratch_full(void)
{
    struct statvfs disk;
    return scratch_folder_exists() && statvfs(scratch_parent(), &disk) == 0 && disk.f_blocks > 0 &&
           (disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES || (disk.f_files && !disk.f_favail));
}

bool failed_for_storage(const json_t *reply)
{
    static const int errors[] = {ENOSPC, EDQUOT, EFBIG, EIO, ESTALE};
    return is_unexplained(reply) &&
           (names_error(reply, errors, COUNT_OF(errors)) ||
            strstr(reply_message(reply), strsignal(SIGXFSZ)) ||
            strstr(reply_message(reply), "set TMPDIR") || is_scratch_full());
}

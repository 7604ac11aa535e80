#include "worker/compile/read_log.h"

#include "protocol/scratch.h"
#include "worker/device/system_files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void read_log_add(const char *workload, const char *variant, const char *path, struct digest digest)
{
    const char *name = getenv(READ_LOG_VARIABLE);
    const int log =
        name && !is_system_file(path) ? open(name, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (log < 0)
        return;
    char *entry = format_text(READER_FORMAT "\t%s\t%s", workload, variant, digest.hex, path);
    write_all(log, entry, strlen(entry) + 1);
    free(entry);
    close(log);
}

void read_log_add_build(const char *workload, const char *variant, struct digest description,
                        struct digest inputs)
{
    char *name = format_text(LOGGED_BUILD "%s", description.hex);
    read_log_add(workload, variant, name, inputs);
    free(name);
}

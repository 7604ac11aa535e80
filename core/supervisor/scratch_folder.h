/* This command's folder in TMPDIR. It is removed when the command ends, however that happens. */
#ifndef PERFLAB_SUPERVISOR_SCRATCH_FOLDER_H
#define PERFLAB_SUPERVISOR_SCRATCH_FOLDER_H

#include <stdbool.h>

/* Makes the folder on the first call. NULL, with errno set, if that fails. */
const char *scratch_folder(void);

bool scratch_folder_exists(void);

/* Where it is made. */
const char *scratch_parent(void);

#endif

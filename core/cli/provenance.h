/* Which version of the user's work a run measures. */
#ifndef PERFLAB_CLI_PROVENANCE_H
#define PERFLAB_CLI_PROVENANCE_H

#include "cli/command.h"

#define NO_COMMIT "none"
#define TAG_OPTION                                                                                 \
    {                                                                                              \
        "tag", "TEXT", "a name for this run, such as a branch or a release", false                 \
    }
#define COMMIT_OPTION                                                                              \
    {                                                                                              \
        "commit", "TEXT", "record this commit, or " NO_COMMIT ", instead of asking git", false     \
    }

/* --commit, or else the git commit of the folder that holds `file`, with -dirty after it if tracked
 * files have changed; "" if there is none. The caller frees it. */
char *commit_of(const struct arguments *arguments, const char *file);

#endif

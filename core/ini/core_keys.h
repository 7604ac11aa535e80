/* The keys that mean the same for every plugin and do not sweep. */
#ifndef PERFLAB_INI_CORE_KEYS_H
#define PERFLAB_INI_CORE_KEYS_H

#include "plan/plan.h"

#define TUNE_PREFIX "tune."

/* The core key that `key` spells, perhaps with _ for -; NULL if there is none. */
const char *core_key(const char *key);
void add_core_keys(struct names *names);

/* `section` spells its core keys with hyphens. */
struct settings read_settings(const struct section *section, struct diagnostics *diagnostics);

/* What --quick does, to the settings and to the section that they were read from. */
void make_quick(struct settings *settings, struct section *section);

#endif

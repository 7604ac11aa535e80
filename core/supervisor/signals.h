/* Ctrl-C and its kin end a run between records, never inside one. */
#ifndef PERFLAB_SUPERVISOR_SIGNALS_H
#define PERFLAB_SUPERVISOR_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

void signals_catch(void);
/* For when nothing is left to lose: an interrupt then exits with status 130 at once. */
void signals_exit_at_once(void);
bool interrupted(void);

/* The process groups to end when exiting at once. */
void signals_add_group(pid_t group);
void signals_remove_group(pid_t group);

#endif

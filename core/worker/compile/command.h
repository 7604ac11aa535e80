/* Other programs, run with no shell, and the folders that they work in. */
#ifndef PERFLAB_WORKER_COMPILE_COMMAND_H
#define PERFLAB_WORKER_COMPILE_COMMAND_H

#include "util/program.h"

/* `temporary` is for a tool whose output is parsed: it speaks English, and keeps its temporary
 * files there. NULL leaves the environment alone. The calling thread is left unpinned. */
struct program command_run(const struct strings *words, const char *folder, const char *temporary);

/* This worker's folder, which is made when it is first needed. NULL if there is none. */
const char *own_scratch_folder(void);
/* A new folder that ends with this worker at the latest. NULL, with errno set, if there is none. */
char *scratch_folder_new(void);
/* Removes it, and frees its name. */
void scratch_folder_free(char *folder);
/* A folder that all the workers of this command share. NULL, with errno set, if there is none. */
char *shared_scratch_folder(const char *name);
/* The path of a file in such a folder, to be freed; or NULL. */
char *shared_scratch_file(const char *folder_name, const char *name);
/* Waits until no other worker of this command holds that lock. It only saves work or memory, so
 * a failure is ignored. */
int shared_lock_take(const char *name);
void shared_lock_release(int lock);
/* For a file that can be done without. Unlike replace_file, it does not wait for the disk. */
void write_scratch_file(const char *path, const char *text);

#endif

/* Whole files and folders. On failure each leaves the cause in errno and prints nothing. */
#ifndef PERFLAB_UTIL_FILES_H
#define PERFLAB_UTIL_FILES_H

#include "util/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* NUL-terminated contents, to be freed; NULL with EFBIG beyond `limit` bytes. `size` may be NULL.
 */
char *read_file(const char *path, size_t limit, size_t *size);

bool write_all(int descriptor, const void *data, size_t size);
/* For a temporary file: it does not wait for the disk, and leaves no file after a failure. */
bool write_new_file(const char *path, const void *data, size_t size);

/* Readers see the old file or the whole new one, and a link at `path` is replaced, not followed. */
bool replace_file(const char *path, const void *data, size_t size);

/* Drafts are replace_file's, and folders with this prefix and six more characters. Those in a
 * folder are safe until the descriptor from hold_drafts is closed; a kill abandons them. */
#define DRAFT_FOLDER_PREFIX ".drawing-"
int hold_drafts(const char *folder);
void remove_abandoned_drafts(const char *folder);

bool make_folders(const char *path);
/* With all that it holds, following no link. */
void remove_folder(const char *path);
bool is_folder(const char *path);
bool is_file(const char *path);
/* The sorted paths of those in a folder whose names fit a shell's pattern. */
struct strings files_matching(const char *folder, const char *pattern);

/* XXH3-128 in hexadecimal: it tells contents apart, and is no defence against forgery. */
struct digest {
    char hex[33];
};
struct digest digest_bytes(const void *data, size_t size);
bool digest_file(const char *path, struct digest *digest);

/* XXH3-64. To hash several pieces, give each result as the next seed. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
/* Changes whenever the file is written or replaced, and is much cheaper than a digest. */
uint64_t file_stamp(const char *path);
/* The clock that a file's times come from; and whether it, or a link by that name, has been written
 * or replaced since such a time. */
struct timespec file_clock_now(void);
bool has_changed_since(const char *path, struct timespec start);

#endif

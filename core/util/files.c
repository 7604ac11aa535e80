#include "util/files.h"

#include "util/memory.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Hands each piece of a file to `take`, which returns false with errno set to stop. */
static bool read_pieces(const char *path, bool (*take)(void *, const char *, size_t), void *context)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char piece[1 << 16];
    ssize_t size = 0;
    do
        size = read(file, piece, sizeof piece);
    while (size > 0 ? take(context, piece, (size_t)size) : size < 0 && errno == EINTR);
    const int cause = errno;
    close(file);
    errno = cause;
    return size == 0;
}

struct collector {
    FILE *stream;
    size_t room;
};

static bool collect(void *context, const char *piece, size_t size)
{
    struct collector *collector = context;
    if (size > collector->room) {
        errno = EFBIG;
        return false;
    }
    collector->room -= size;
    return fwrite(piece, 1, size, collector->stream) == size;
}

char *read_file(const char *path, size_t limit, size_t *size)
{
    char *contents = NULL;
    size_t length = 0;
    struct collector collector = {open_memstream(&contents, &length), limit};
    if (!collector.stream)
        return NULL;
    const bool whole = read_pieces(path, collect, &collector);
    const int cause = errno;
    if (fclose(collector.stream) != 0 || !whole) {
        free(contents);
        errno = cause;
        return NULL;
    }
    if (size)
        *size = length;
    return contents;
}

bool write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool write_new_file(const char *path, const void *data, size_t size)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    const bool is_written = write_all(file, data, size);
    if (close(file) == 0 && is_written)
        return true;
    const int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

int hold_drafts(const char *folder)
{
    const int hold = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (hold >= 0)
        flock(hold, LOCK_SH | LOCK_NB);
    return hold;
}

void remove_abandoned_drafts(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    const bool is_idle = flock(dirfd(listing), LOCK_EX | LOCK_NB) == 0;
    for (const struct dirent *entry; is_idle && (entry = readdir(listing));) {
        if (fnmatch(DRAFT_FOLDER_PREFIX "??????", entry->d_name, 0) != 0 &&
            fnmatch("*.+([0-9])-+([0-9]).tmp", entry->d_name, FNM_EXTMATCH) != 0)
            continue;
        char *path = format_text("%s/%s", folder, entry->d_name);
        remove_folder(path);
        free(path);
    }
    closedir(listing);
}

bool replace_file(const char *path, const void *data, size_t size)
{
    char *folder = copy_text(path);
    const int hold = hold_drafts(dirname(folder));
    free(folder);
    /* Process ids repeat between the nodes that share a cluster's file system. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char *draft = format_text("%s.%ld-%ld.tmp", path, (long)getpid(), now.tv_nsec);
    const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool done = file >= 0 && write_all(file, data, size) && fsync(file) == 0;
    done = file >= 0 && close(file) == 0 && done && rename(draft, path) == 0;
    const int cause = errno;
    if (!done && file >= 0)
        unlink(draft);
    if (hold >= 0)
        close(hold);
    free(draft);
    errno = cause;
    return done;
}

bool make_folders(const char *path)
{
    char *parent = copy_text(path);
    int cause = 0;
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!cause && !is_folder(parent) && mkdir(parent, 0777) != 0 && errno != EEXIST)
            cause = errno;
        *slash = '/';
    }
    free(parent);
    errno = cause;
    return !cause && (mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path)));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

struct strings files_matching(const char *folder, const char *pattern)
{
    struct strings paths = {0};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, 0) == 0)
            strings_format(&paths, "%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

static struct digest in_hex(XXH128_hash_t hash)
{
    struct digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

struct digest digest_bytes(const void *data, size_t size)
{
    return in_hex(XXH3_128bits(data, size));
}

static bool absorb(void *state, const char *piece, size_t size)
{
    return XXH3_128bits_update(state, piece, size) == XXH_OK;
}

bool digest_file(const char *path, struct digest *digest)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    if (!read_pieces(path, absorb, &state))
        return false;
    *digest = in_hex(XXH3_128bits_digest(&state));
    return true;
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const uint64_t fields[] = {status.st_ino, (uint64_t)status.st_size,
                               (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    return XXH3_64bits(fields, sizeof fields);
}

struct timespec file_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

bool has_changed_since(const char *path, struct timespec start)
{
    struct stat file, link;
    return stat(path, &file) != 0 || lstat(path, &link) != 0 || !is_before(file.st_ctim, start) ||
           !is_before(link.st_ctim, start);
}

/* New mappings are found by comparing /proc/self/maps before and after. The heap is one mapping, so
 * its free blocks are plugged first: all that is allocated from it then lies above its old top. */
#include "worker/device/cpu/footprint.h"

#include "util/memory.h"

#include <inttypes.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

#define SHADOW_BYTES ((uint64_t)1 << 40)

enum {
    LARGEST_PLUG = 1 << 20,
    SMALLEST_PLUG = 16,
    /* Of a mapping that may be mostly unused, where the system does not tell. */
    LARGEST_UNKNOWN = 16 << 20,
    PAGES_AT_ONCE = 1 << 12
};

static char *end_of(struct span span)
{
    return (char *)span.data + span.bytes;
}

static void append(struct spans *spans, char *start, const char *end)
{
    if (start < end)
        *APPEND(spans->items, spans->count) = (struct span){start, (size_t)(end - start)};
}

static int by_address(const void *a, const void *b)
{
    const char *first = ((const struct span *)a)->data, *second = ((const struct span *)b)->data;
    return (first > second) - (first < second);
}

void footprint_add(struct spans *footprint, const struct spans *more)
{
    for (size_t i = 0; i < more->count; i++)
        append(footprint, more->items[i].data, end_of(more->items[i]));
    if (footprint->count == 0)
        return;
    qsort(footprint->items, footprint->count, sizeof *footprint->items, by_address);
    struct spans merged = {0};
    for (const struct span *span = footprint->items; span < footprint->items + footprint->count;
         span++) {
        struct span *last = merged.count ? &merged.items[merged.count - 1] : NULL;
        if (!last || (char *)span->data >= end_of(*last))
            append(&merged, span->data, end_of(*span));
        else if (end_of(*span) > end_of(*last))
            last->bytes = (size_t)(end_of(*span) - (char *)last->data);
    }
    free(footprint->items);
    *footprint = merged;
}

static struct spans difference(const struct spans *from, const struct spans *without)
{
    struct spans left = {0};
    size_t next = 0;
    for (size_t i = 0; i < from->count; i++) {
        char *at = from->items[i].data, *end = end_of(from->items[i]);
        while (next < without->count && end_of(without->items[next]) <= at)
            next++;
        for (size_t w = next; w < without->count && (char *)without->items[w].data < end; w++) {
            append(&left, at, without->items[w].data);
            at = end_of(without->items[w]);
        }
        append(&left, at, end);
    }
    return left;
}

void footprint_remove(struct spans *footprint, struct span span)
{
    const struct spans left = difference(footprint, &(struct spans){&span, 1});
    free(footprint->items);
    *footprint = left;
}

/* A sandbox may call every page resident. */
static bool knows_residency(void)
{
    static int answer = -1;
    if (answer < 0) {
        unsigned char state = 1;
        void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        answer = mincore(page, 1, &state) == 0 && !(state & 1);
        munmap(page, 1);
    }
    return answer;
}

size_t thread_stack_bytes(void)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

enum mapping_kind {
    READABLE,
    WRITABLE, /* apart from a device's, and a sanitizer's shadow */
    DATA      /* readable, and no code, stack or device */
};

/* A file's constants count as resident while they are in the page cache, so large ones, which are a
 * GPU library's kernels, are no data. */
static struct spans mappings(enum mapping_kind kind)
{
    struct spans spans = {0};
    const size_t stack_bytes = thread_stack_bytes();
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        const uintptr_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        const bool is_large = end - start > LARGEST_UNKNOWN;
        const bool is_device = strstr(rest, " /dev/") && !strstr(rest, " /dev/zero");
        const bool is_data = rest[3] != 'x' && !strchr(rest, '[') && end - start != stack_bytes &&
                             !is_device && !(is_large && (rest[2] != 'w' || !knows_residency()));
        const bool is_writable = rest[2] == 'w' && !is_device && end - start < SHADOW_BYTES;
        if (rest[1] == 'r' && (kind == READABLE || (kind == DATA ? is_data : is_writable)))
            append(&spans, (char *)start, (char *)end); // NOLINT(performance-no-int-to-ptr)
    }
    free(line);
    if (maps)
        fclose(maps);
    return spans;
}

bool footprint_of_process(struct spans *resident)
{
    if (!knows_residency())
        return false;
    const struct spans all = mappings(WRITABLE);
    footprint_resident(&all, resident);
    free(all.items);
    return true;
}

static char *heap_top(void)
{
    return (char *)sbrk(0) - mallinfo2().keepcost;
}

struct footprint_mark footprint_begin(void)
{
    struct footprint_mark mark = {.mappings = mappings(DATA), .heap_top = heap_top()};
    for (size_t bytes = LARGEST_PLUG; bytes >= SMALLEST_PLUG; bytes /= 2) {
        for (bool was_free = true; was_free;) {
            void **plug = memory_or_exit(malloc(bytes));
            was_free = (char *)plug < mark.heap_top;
            *plug = mark.plugs;
            mark.plugs = was_free ? plug : mark.plugs;
            if (!was_free)
                free(plug);
        }
    }
    return mark;
}

void footprint_update(const struct footprint_mark *mark, struct spans *footprint)
{
    char *top = heap_top();
    const struct spans now = mappings(DATA);
    struct spans added = difference(&now, &mark->mappings);
    append(&added, mark->heap_top, top);
    footprint_add(footprint, &added);
    free(added.items);
    free(now.items);
}

void footprint_end(struct footprint_mark *mark, struct spans *footprint)
{
    if (footprint)
        footprint_update(mark, footprint);
    for (void *next = NULL; mark->plugs; mark->plugs = next) {
        next = *(void **)mark->plugs;
        free(mark->plugs);
    }
    free(mark->mappings.items);
    *mark = (struct footprint_mark){0};
}

void footprint_remove_unreadable(struct spans *footprint)
{
    const struct spans readable = mappings(READABLE), unreadable = difference(footprint, &readable);
    const struct spans left = difference(footprint, &unreadable);
    free(readable.items);
    free(unreadable.items);
    free(footprint->items);
    *footprint = left;
}

struct file_search {
    const char *path;
    bool writable_only;
    struct spans found;
};

static int add_segments(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct file_search *search = context;
    for (int i = 0; text_equal(file->dlpi_name, search->path) && i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        char *start =
            (char *)(file->dlpi_addr + segment->p_vaddr); // NOLINT(performance-no-int-to-ptr)
        if (segment->p_type == PT_TLS && file->dlpi_tls_data)
            append(&search->found, file->dlpi_tls_data,
                   (char *)file->dlpi_tls_data + segment->p_memsz);
        if (segment->p_type == PT_LOAD &&
            ((segment->p_flags & PF_W) || (!search->writable_only && !(segment->p_flags & PF_X) &&
                                           segment->p_memsz <= LARGEST_UNKNOWN)))
            append(&search->found, start, start + segment->p_memsz);
    }
    return 0;
}

void footprint_add_file(struct spans *footprint, const char *path, bool writable_only)
{
    struct file_search search = {path, writable_only, {0}};
    dl_iterate_phdr(add_segments, &search);
    footprint_add(footprint, &search.found);
    free(search.found.items);
}

/* One page that has been unmapped makes mincore fail for all of them. */
static void find_resident(char *start, size_t pages, size_t page, unsigned char *states)
{
    if (mincore(start, pages * page, states) == 0)
        return;
    for (size_t i = 0; i < pages; i++)
        if (mincore(start + i * page, page, &states[i]) != 0)
            states[i] = 0;
}

bool is_mapped(struct span span)
{
    const size_t before = (uintptr_t)span.data % (size_t)sysconf(_SC_PAGESIZE);
    return msync((char *)span.data - before, before + span.bytes, MS_ASYNC) == 0;
}

void footprint_resident(const struct spans *footprint, struct spans *to)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (const struct span *span = footprint->items; span < footprint->items + footprint->count;
         span++) {
        char *start = span->data, *end = end_of(*span);
        for (char *at = start - (uintptr_t)start % page; at < end; at += PAGES_AT_ONCE * page) {
            unsigned char states[PAGES_AT_ONCE];
            const size_t left = ((size_t)(end - at) + page - 1) / page;
            const size_t pages = left < PAGES_AT_ONCE ? left : PAGES_AT_ONCE;
            find_resident(at, pages, page, states);
            for (size_t first = 0, last = 0; first < pages; first = last + 1) {
                for (last = first; last < pages && (states[last] & 1);)
                    last++;
                char *from = at + first * page, *until = at + last * page;
                append(to, from > start ? from : start, until < end ? until : end);
            }
        }
    }
}

/* The memory holds the sanitizer's own red zones. */
__attribute__((no_sanitize_address)) static uint64_t sum_of(struct span span)
{
    const size_t skipped = -(uintptr_t)span.data % sizeof(uint64_t);
    const uint64_t *words = (const uint64_t *)((char *)span.data + skipped);
    uint64_t sum = 0;
    for (size_t i = 0; skipped + (i + 1) * sizeof *words <= span.bytes; i++)
        sum += words[i] * ((uintptr_t)&words[i] | 1);
    return sum;
}

uint64_t footprint_checksum(const struct spans *footprint)
{
    struct spans resident = {0};
    footprint_resident(footprint, &resident);
    uint64_t sum = 0;
    for (size_t i = 0; i < resident.count; i++)
        sum += sum_of(resident.items[i]);
    free(resident.items);
    return sum;
}

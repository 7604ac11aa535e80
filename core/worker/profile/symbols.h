/* From an address in this process to its library, its function, and the user's line. */
#ifndef PERFLAB_WORKER_PROFILE_SYMBOLS_H
#define PERFLAB_WORKER_PROFILE_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

struct symbols;

/* Each text lasts as long as the symbols do. */
struct code_place {
    const char *library; /* its path; "" for code that was made at run time */
    /* Of the innermost function, inlined or not, whose source is the user's; NULL if there is none.
     */
    const char *file;
    int line;
};

/* For the libraries that are loaded now. `plugin` and `experiment_file` are paths, or NULL.
 * Gives NULL if libdw is not installed. */
struct symbols *symbols_open(const char *plugin, const char *experiment_file);
void symbols_close(struct symbols *symbols);

const struct code_place *place_at(struct symbols *symbols, uintptr_t address);
/* Perhaps mangled; "" if the library does not say. */
const char *function_at(struct symbols *symbols, uintptr_t address);
/* Whether the library at that address defines or uses a symbol that begins so. */
bool library_mentions(struct symbols *symbols, uintptr_t address, const char *prefix);
/* Without the blanks around it; "" if the file is missing, or is newer than the library. */
const char *text_at(struct symbols *symbols, const struct code_place *place);

#endif

#include "worker/engines/toolchain.h"

#include "util/memory.h"
#include "util/paths.h"
#include "util/text.h"
#include "worker/device/cpu/threads.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_SECTION = 1 << 16
};

static bool read_at(FILE *file, uint64_t offset, void *to, size_t size)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(to, 1, size, file) == size;
}

/* The strings of an ELF file's .comment section. */
static struct strings read_signatures(FILE *file)
{
    static const char wanted[] = ".comment";
    struct strings signatures = {0};
    ElfW(Ehdr) header;
    ElfW(Shdr) names, section;
    if (!read_at(file, 0, &header, sizeof header) ||
        !read_at(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
        return signatures;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof wanted];
        if (!read_at(file, header.e_shoff + i * sizeof section, &section, sizeof section) ||
            !read_at(file, names.sh_offset + section.sh_name, name, sizeof name) ||
            memcmp(name, wanted, sizeof name) != 0 || section.sh_size > LONGEST_SECTION)
            continue;
        char *text = allocate_zeroed(section.sh_size + 1, 1);
        if (read_at(file, section.sh_offset, text, section.sh_size))
            for (const char *at = text; at < text + section.sh_size; at += strlen(at) + 1)
                if (*at && !starts_with(at, "Linker: "))
                    strings_add(&signatures, at);
        free(text);
    }
    return signatures;
}

char *toolchain_compilers(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    struct strings all = read_signatures(file);
    fclose(file);
    /* The start-up files are GCC's, whatever compiled the rest. */
    struct strings others = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!starts_with(all.items[i], "GCC: "))
            strings_add(&others, all.items[i]);
    char *text = all.count ? strings_join(others.count ? &others : &all, "; ") : NULL;
    strings_free(&others);
    strings_free(&all);
    return text;
}

void toolchain_adopt_openmp(const char *path, char **arguments)
{
    static const char mark[] = LLVM_OPENMP_MARK;
    void *plugin = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    void *entry = plugin ? dlsym(plugin, mark) : NULL;
    const char *preloaded = getenv("LD_PRELOAD");
    Dl_info runtime;
    if (!entry || dlsym(RTLD_DEFAULT, mark) || !dladdr(entry, &runtime) ||
        text_equal(runtime.dli_fname, path) || (preloaded && strstr(preloaded, runtime.dli_fname)))
        return;
    char *libraries = format_text("%s %s", preloaded ? preloaded : "", runtime.dli_fname);
    setenv("LD_PRELOAD", libraries, 1);
    threads_expect_other_openmp();
    char *self = path_of_self();
    execv(self, arguments);
    free(self);
    free(libraries);
}

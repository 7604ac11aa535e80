#include "emulator.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/program.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

bool is_emulating(void)
{
    return getenv("STAND_IN_EMULATE");
}

enum compile_result keep_source(const struct compile_job *job, struct compiled *compiled)
{
    compiled->image = copy_text(job->source);
    return COMPILE_OK;
}

static void build(const char *text, const char *library)
{
    char *source = format_text("%s.cpp", library);
    struct strings lines = {0};
    struct strings command = strings_split(
        "c++ -std=c++17 -O1 -w -fwhole-program -fno-strict-aliasing -shared -fPIC -include", " ");
    strings_add(&command, getenv("STAND_IN_EMULATE"));
    strings_add(&command, source);
    strings_add(&command, "-o");
    strings_add(&command, library);
    if (replace_file(source, text, strlen(text)))
        run_for_lines(&command, (struct program_options){.errors = ERRORS_SHOWN}, &lines);
    strings_free(&command);
    strings_free(&lines);
    free(source);
}

bool emulate_launch(const char *source, const perflab_kernel_call *call)
{
    char *text = format_text("%s\nEMULATE(%s)\n", source, call->kernel);
    char *folder = path_of_cache("emulated");
    char *path = format_text("%s/%s.so", folder, digest_bytes(text, strlen(text)).hex);
    if (!is_file(path))
        build(text, path);
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    free(folder);
    free(text);
    if (!library)
        return device_fail("%s", dlerror());
    bool (*emulate)(const void *, unsigned, unsigned, unsigned, unsigned) =
        dlsym(library, "emulate");
    const perflab_grid *grid = &call->grid;
    const bool fine = emulate(call->arguments[0], grid->blocks[0], grid->threads[0],
                              grid->shared_bytes, call->cluster[0]);
    dlclose(library);
    return fine || device_fail("%s misuses its threads, barriers or shared memory", call->kernel);
}

#include "worker/device/cuda/nvrtc_facts.h"

#include "worker/device/backends.h"

#include <stdio.h>

enum {
    FIRST_SPECIFIC_CAPABILITY = 90
};

static int newest_known_up_to(int capability);

struct architecture architecture_for(int capability, bool is_specific)
{
    const int known = newest_known_up_to(capability);
    struct architecture chosen = {.is_native = known == capability};
    const char *suffix =
        is_specific && chosen.is_native && known >= FIRST_SPECIFIC_CAPABILITY ? "a" : "";
    snprintf(chosen.ptx, sizeof chosen.ptx, "compute_%d%s", known, suffix);
    snprintf(chosen.code, sizeof chosen.code, "%s_%d%s", chosen.is_native ? "sm" : "compute", known,
             suffix);
    return chosen;
}

#ifdef HAVE_NVRTC_H

#include "util/memory.h"
#include "worker/device/code_cache.h"
#include "worker/device/cuda/toolkit.h"
#include "worker/device/library_search.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcAddNameExpression) X(nvrtcCompileProgram) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) \
    X(nvrtcGetCUBIN) X(nvrtcGetCUBINSize) X(nvrtcGetLoweredName) X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetPTX) X(nvrtcGetPTXSize) X(nvrtcGetProgramLog) X(nvrtcGetProgramLogSize) \
    X(nvrtcGetSupportedArchs) X(nvrtcVersion)
// clang-format on

static struct {
    NVRTC_FUNCTIONS(SYMBOL_MEMBER)
    char version_text[16];
    bool has_own_cache;
} nvrtc;

static bool start(void)
{
    if (nvrtc_version())
        return true;
    char name[64];
    snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    void *library = open_shared_library(name, RTLD_NOW);
    if (!library)
        return device_fail("this variant is compiled at run time, and %s was not found", name);
    if (!load_symbols(library, NVRTC_FUNCTIONS(SYMBOL_NAME), &nvrtc))
        return device_fail("opening NVRTC: %s", dlerror());
    int major = 0;
    int minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    /* Some releases ask for this by name alone, and do not look beside themselves. */
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", major, minor);
    open_shared_library(name, RTLD_NOW);
    nvrtc.has_own_cache = 100 * major + minor >= 1209;
    snprintf(nvrtc.version_text, sizeof nvrtc.version_text, "%d.%d", major, minor);
    return true;
}

const char *nvrtc_version(void)
{
    return nvrtc.version_text[0] ? nvrtc.version_text : NULL;
}

/* A chip older than all that NVRTC knows is left for it to refuse. */
static int newest_known_up_to(int capability)
{
    int count = 0;
    if (!start() || nvrtc.nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS)
        return capability;
    int *ascending = allocate_zeroed((size_t)count, sizeof *ascending);
    nvrtc.nvrtcGetSupportedArchs(ascending);
    int newest = capability;
    for (int i = 0; i < count && ascending[i] <= capability; i++)
        newest = ascending[i];
    free(ascending);
    return newest;
}

static enum compile_result explain_failure(nvrtcProgram program, struct compiled *compiled)
{
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = compiled->log = allocate_zeroed(size + 1, 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    struct strings lines = strings_split(log, "\n");
    const char *cause = lines.count ? lines.items[0] : "no reason given";
    for (size_t i = lines.count; i-- > 0;)
        if (strstr(lines.items[i], "error") && !strstr(lines.items[i], "detected in"))
            cause = lines.items[i];
    const bool too_large = strstr(cause, "uses too much") != NULL;
    device_fail("%s: %s", too_large ? "exceeds the device" : "does not compile", cause);
    strings_free(&lines);
    return too_large ? COMPILE_TOO_LARGE : COMPILE_FAILED;
}

static struct strings with_local_options(const struct strings *given)
{
    struct strings options = {0};
    for (size_t i = 0; i < given->count; i++)
        strings_add(&options, given->items[i]);
    /* A hit in NVRTC's own cache would shorten a first call unseen. */
    if (nvrtc.has_own_cache)
        strings_add(&options, "--no-cache");
    struct strings folders = toolkit_include_folders();
    for (size_t i = 0; i < folders.count; i++)
        strings_format(&options, "-I%s", folders.items[i]);
    strings_free(&folders);
    return options;
}

/* The address of a variable is what names it, and that of a kernel does too. */
static struct strings addresses_of(const struct strings *names)
{
    struct strings addresses = {0};
    for (size_t i = 0; i < names->count; i++)
        strings_format(&addresses, "%s%s", strchr(names->items[i], '&') ? "" : "&",
                       names->items[i]);
    return addresses;
}

static enum compile_result run_compiler(const struct compile_job *job, const char *key,
                                        struct compiled *compiled)
{
    (void)key;
    nvrtcProgram program = NULL;
    if (nvrtc.nvrtcCreateProgram(&program, job->source, UNNAMED_SOURCE, 0, NULL, NULL) !=
        NVRTC_SUCCESS) {
        device_fail("NVRTC does not start");
        return COMPILE_FAILED;
    }
    struct strings all = with_local_options(job->options);
    struct strings addresses = addresses_of(job->names);
    for (size_t i = 0; i < addresses.count; i++)
        nvrtc.nvrtcAddNameExpression(program, addresses.items[i]);
    const bool is_native = architecture_for(job->capability, false).is_native;
    enum compile_result result = COMPILE_OK;
    if (nvrtc.nvrtcCompileProgram(program, (int)all.count, (const char *const *)all.items) ==
            NVRTC_SUCCESS &&
        (is_native ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize)(program, &compiled->size) ==
            NVRTC_SUCCESS) {
        compiled->image = allocate_zeroed(compiled->size + 1, 1);
        (is_native ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX)(program, compiled->image);
        for (size_t i = 0; i < addresses.count; i++) {
            const char *linked = job->names->items[i];
            nvrtc.nvrtcGetLoweredName(program, addresses.items[i], &linked);
            strings_add(&compiled->linked_names, linked);
        }
    } else {
        result = explain_failure(program, compiled);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    strings_free(&addresses);
    strings_free(&all);
    return result;
}

/* It may get the headers of another toolkit than its own. */
static char *describe_nvrtc(void)
{
    struct strings folders = toolkit_include_folders();
    char *headers = folders.count ? realpath(folders.items[0], NULL) : NULL;
    char *identity = format_text("NVRTC %s %s", nvrtc.version_text, headers ? headers : "");
    free(headers);
    strings_free(&folders);
    return identity;
}

enum compile_result compile_by_nvrtc(const struct compile_job *job, struct compiled *compiled)
{
    if (!start())
        return COMPILE_UNAVAILABLE;
    struct strings all = {0};
    strings_format(&all, "-arch=%s", architecture_for(job->capability, job->is_specific).code);
    /* It changes no instruction. */
    strings_add(&all, "-lineinfo");
    for (size_t i = 0; i < job->options->count; i++)
        strings_add(&all, job->options->items[i]);
    struct compile_job for_chip = *job;
    for_chip.options = &all;
    char *identity = describe_nvrtc();
    const enum compile_result result = compile_through_cache(
        &(struct cached_compiler){identity, ".cubin", run_compiler, false}, &for_chip, compiled);
    free(identity);
    strings_free(&all);
    return result;
}

#else

static int newest_known_up_to(int capability)
{
    return capability;
}

const char *nvrtc_version(void)
{
    return NULL;
}

#endif

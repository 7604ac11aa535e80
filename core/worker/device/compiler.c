#include "worker/device/compiler.h"

#include "worker/device/device.h"

#ifdef HAVE_NVRTC_H

#include "util/files.h"
#include "util/layout.h"
#include "util/memory.h"
#include "util/paths.h"
#include "worker/device/included_files.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    char version_text[16];
    bool has_own_cache;
    __typeof__(nvrtcVersion) *version;
    __typeof__(nvrtcCreateProgram) *create;
    __typeof__(nvrtcCompileProgram) *compile;
    __typeof__(nvrtcGetProgramLogSize) *log_size;
    __typeof__(nvrtcGetProgramLog) *log;
    __typeof__(nvrtcGetCUBINSize) *image_size;
    __typeof__(nvrtcGetCUBIN) *image;
    __typeof__(nvrtcDestroyProgram) *destroy;
} nvrtc;

/* The tree may have been built on another machine, with its toolkit somewhere else. */
static struct names toolkit_library_folders(void)
{
    struct names folders = {0};
    if (getenv("CUDA_HOME")) {
        char *folder = format_text("%s/lib64", getenv("CUDA_HOME"));
        names_add(&folders, folder);
        free(folder);
    }
    names_add(&folders, CUDA_LIBDIR);
    names_add(&folders, "/usr/local/cuda/lib64");
    return folders;
}

static void *open_library(void)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    void *library = dlopen(name, RTLD_NOW);
    struct names folders = toolkit_library_folders();
    for (size_t i = 0; !library && i < folders.count; i++) {
        char *path = format_text("%s/%s", folders.items[i], name);
        library = dlopen(path, RTLD_NOW);
        free(path);
    }
    names_free(&folders);
    if (!library)
        device_fail("this variant is compiled at run time, and %s was not found", name);
    return library;
}

static bool start(void)
{
    if (compiler_version())
        return true;
    void *library = open_library();
    if (!library)
        return false;
    if (!((nvrtc.version = dlsym(library, "nvrtcVersion")) &&
          (nvrtc.create = dlsym(library, "nvrtcCreateProgram")) &&
          (nvrtc.compile = dlsym(library, "nvrtcCompileProgram")) &&
          (nvrtc.log_size = dlsym(library, "nvrtcGetProgramLogSize")) &&
          (nvrtc.log = dlsym(library, "nvrtcGetProgramLog")) &&
          (nvrtc.image_size = dlsym(library, "nvrtcGetCUBINSize")) &&
          (nvrtc.image = dlsym(library, "nvrtcGetCUBIN")) &&
          (nvrtc.destroy = dlsym(library, "nvrtcDestroyProgram"))))
        return device_fail("opening NVRTC: %s", dlerror());
    int major = 0;
    int minor = 0;
    nvrtc.version(&major, &minor);
    nvrtc.has_own_cache = 100 * major + minor >= 1209;
    snprintf(nvrtc.version_text, sizeof nvrtc.version_text, "%d.%d", major, minor);
    return true;
}

const char *compiler_version(void)
{
    return nvrtc.version_text[0] ? nvrtc.version_text : NULL;
}

static enum compile_result explain_failure(nvrtcProgram program)
{
    size_t size = 0;
    nvrtc.log_size(program, &size);
    char *log = allocate_zeroed(size + 1, 1);
    nvrtc.log(program, log);
    struct names lines = names_split(log, "\n");
    const char *cause = lines.count ? lines.items[0] : "no reason given";
    for (size_t i = lines.count; i-- > 0;)
        if (strstr(lines.items[i], "error") && !strstr(lines.items[i], "detected in"))
            cause = lines.items[i];
    const bool too_large = strstr(cause, "uses too much") != NULL;
    device_fail("%s: %s", too_large ? "exceeds the device" : "does not compile", cause);
    names_free(&lines);
    free(log);
    return too_large ? COMPILE_TOO_LARGE : COMPILE_FAILED;
}

static struct names with_local_options(const struct names *given)
{
    struct names options = {0};
    for (size_t i = 0; i < given->count; i++)
        names_add(&options, given->items[i]);
    /* A hit in NVRTC's own cache would shorten a first call unseen. */
    if (nvrtc.has_own_cache)
        names_add(&options, "--no-cache");
    struct names folders = toolkit_library_folders();
    for (size_t i = 0; i < folders.count; i++) {
        char *include = format_text("-I%s/../include", folders.items[i]);
        if (is_folder(include + 2))
            names_add(&options, include);
        free(include);
    }
    names_free(&folders);
    return options;
}

static enum compile_result run_compiler(const char *source, const struct names *options,
                                        char **image, size_t *size)
{
    nvrtcProgram program = NULL;
    if (nvrtc.create(&program, source, "kernel.cu", 0, NULL, NULL) != NVRTC_SUCCESS) {
        device_fail("NVRTC does not start");
        return COMPILE_FAILED;
    }
    struct names all = with_local_options(options);
    enum compile_result result = COMPILE_OK;
    if (nvrtc.compile(program, (int)all.count, (const char *const *)all.items) == NVRTC_SUCCESS &&
        nvrtc.image_size(program, size) == NVRTC_SUCCESS) {
        *image = allocate_zeroed(*size + sizeof(struct digest), 1);
        nvrtc.image(program, *image);
    } else {
        result = explain_failure(program);
    }
    nvrtc.destroy(&program);
    names_free(&all);
    return result;
}

/* The toolkit's own headers go with its version. */
static char *cache_path(const char *source, const struct names *options)
{
    char *folder = path_of_cache("kernels");
    char *included = folder ? included_files_digest(source, options) : NULL;
    char *path = NULL;
    if (included) {
        char *joined = names_join(options, "\n");
        char *key = format_text("%s\n%s\n%s\n\n%s", nvrtc.version_text, joined, included, source);
        path = format_text("%s/%s.cubin", folder, digest_bytes(key, strlen(key)).hex);
        free(key);
        free(joined);
    }
    free(included);
    free(folder);
    return path;
}

/* A cached image ends with its own digest, so that a damaged one is compiled again, not run. */
static char *read_cached(const char *path)
{
    size_t size = 0;
    char *image = read_file(path, (size_t)1 << 30, &size);
    if (image && size > sizeof(struct digest)) {
        size -= sizeof(struct digest);
        if (text_equal(digest_bytes(image, size).hex, image + size))
            return image;
    }
    free(image);
    return NULL;
}

static void write_cached(const char *path, char *image, size_t size)
{
    const struct digest digest = digest_bytes(image, size);
    memcpy(image + size, &digest, sizeof digest);
    replace_file(path, image, size + sizeof digest);
}

enum compile_result compile_source(const char *source, const char *architecture,
                                   const struct names *options, struct compiled *compiled)
{
    *compiled = (struct compiled){0};
    if (!start())
        return COMPILE_UNAVAILABLE;
    struct names all = {0};
    char *target = format_text("-arch=%s", architecture);
    names_add(&all, target);
    for (size_t i = 0; i < options->count; i++)
        names_add(&all, options->items[i]);
    char *path = cache_path(source, &all);
    compiled->image = path ? read_cached(path) : NULL;
    compiled->from_cache = compiled->image != NULL;
    enum compile_result result = COMPILE_OK;
    if (!compiled->from_cache) {
        size_t size = 0;
        result = run_compiler(source, &all, &compiled->image, &size);
        /* An included file may have been saved meanwhile. */
        char *path_now = cache_path(source, &all);
        if (compiled->image && path && text_equal(path, path_now))
            write_cached(path, compiled->image, size);
        free(path_now);
    }
    free(path);
    free(target);
    names_free(&all);
    return result;
}

#else

const char *compiler_version(void)
{
    return NULL;
}

enum compile_result compile_source(const char *source, const char *architecture,
                                   const struct names *options, struct compiled *compiled)
{
    (void)source;
    (void)architecture;
    (void)options;
    *compiled = (struct compiled){0};
    device_fail("this variant is compiled at run time, and perflab was built without NVRTC");
    return COMPILE_UNAVAILABLE;
}

#endif

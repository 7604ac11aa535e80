#include "worker/device/cuda/cupti_launches.h"

#include "util/memory.h"
#include "worker/device/cuda/cuda_private.h"
#include "worker/device/cuda/cupti_library.h"
#include "worker/device/cuda/lines/cubin.h"

#include <cupti.h>
#include <cupti_pcsampling.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define DRIVER_FUNCTIONS(X) X(cuKernelGetFunction) X(cuFuncGetModule) X(cuMemcpyDtoDAsync_v2)
// clang-format on
#define CALLBACK_OF(function) CUPTI_DRIVER_TRACE_CBID_##function

enum {
    MOST_KERNELS = 256
};

static struct {
    DRIVER_FUNCTIONS(SYMBOL_MEMBER)
} driver;

static struct {
    CUPTI_MEMBER(cuptiSubscribe);
    CUPTI_MEMBER(cuptiEnableCallback);
    CUPTI_MEMBER(cuptiGetCubinCrc);
} cupti;

/* The first parameter of each points to the new module. */
static const CUpti_CallbackId loads[] = {CALLBACK_OF(cuModuleLoad), CALLBACK_OF(cuModuleLoadData),
                                         CALLBACK_OF(cuModuleLoadDataEx),
                                         CALLBACK_OF(cuModuleLoadFatBinary)};

static const struct launch_kind {
    CUpti_CallbackId id;
    bool has_config, is_per_thread;
} launch_kinds[] = {{.id = CALLBACK_OF(cuLaunchKernel)},
                    {CALLBACK_OF(cuLaunchKernel_ptsz), .is_per_thread = true},
                    {.id = CALLBACK_OF(cuLaunchCooperativeKernel)},
                    {CALLBACK_OF(cuLaunchCooperativeKernel_ptsz), .is_per_thread = true},
                    {CALLBACK_OF(cuLaunchKernelEx), .has_config = true},
                    {CALLBACK_OF(cuLaunchKernelEx_ptsz), true, true}};

struct loaded_module {
    struct cubin cubin;
    uint32_t id;
    CUmodule handle; /* NULL until it is known */
    struct loaded_module *earlier;
};

static struct {
    pthread_mutex_t lock;
    bool is_open;
    struct loaded_module *latest;
    struct launched_kernels *followed;
} state = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

/* Of this thread, if a call of the driver's has just loaded one. */
static _Thread_local struct loaded_module *just_loaded;

static void note_module(const CUpti_ModuleResourceData *data)
{
    const struct span image = {(void *)data->pCubin, data->cubinSize};
    just_loaded = NULL;
    if (!cubin_has_lines(image))
        return;
    CUpti_GetCubinCrcParams sum = {CUpti_GetCubinCrcParamsSize, image.bytes, image.data, 0};
    cupti.cuptiGetCubinCrc(&sum);
    just_loaded = allocate_zeroed(1, sizeof *just_loaded);
    *just_loaded = (struct loaded_module){
        {{memcpy(allocate_zeroed(image.bytes, 1), image.data, image.bytes), image.bytes},
         sum.cubinCrc},
        .id = data->moduleId,
        .earlier = state.latest};
    state.latest = just_loaded;
}

/* Its entry stays, since a list of kernels may point to it. */
static void forget_module(const CUpti_ModuleResourceData *data)
{
    for (struct loaded_module *module = state.latest; module; module = module->earlier) {
        if (module->id == data->moduleId) {
            free(module->cubin.image.data);
            module->cubin.image = (struct span){0};
            module->handle = NULL;
        }
    }
}

/* CUPTI gives no handle with a module. The runtime loads one for its first launch, so a handle that
 * is new belongs to the latest that has the kernel. */
static const struct cubin *cubin_of(CUmodule handle, const char *name)
{
    struct loaded_module *unclaimed = NULL;
    for (struct loaded_module *module = state.latest; handle && module; module = module->earlier) {
        if (module->handle == handle)
            return &module->cubin;
        if (!unclaimed && !module->handle && cubin_has_kernel(module->cubin.image, name))
            unclaimed = module;
    }
    if (unclaimed)
        unclaimed->handle = handle;
    return unclaimed ? &unclaimed->cubin : NULL;
}

const struct cubin *launches_find_cubin(const char *name)
{
    pthread_mutex_lock(&state.lock);
    struct loaded_module *module = state.latest;
    while (module && !cubin_has_kernel(module->cubin.image, name))
        module = module->earlier;
    pthread_mutex_unlock(&state.lock);
    return module ? &module->cubin : NULL;
}

struct launch {
    CUfunction *function; /* among the parameters, where the driver reads it after the callback */
    struct kernel_facts facts;
    CUstream stream;
};

/* The parameters of the plain kinds begin alike. */
static struct launch launch_of(const struct launch_kind *kind, const CUpti_CallbackData *call)
{
    cuLaunchKernelEx_params *extended = (void *)call->functionParams;
    cuLaunchKernel_params *plain = (void *)call->functionParams;
    const CUlaunchConfig config =
        kind->has_config
            ? *extended->config
            : (CUlaunchConfig){plain->gridDimX,          plain->gridDimY,  plain->gridDimZ,
                               plain->blockDimX,         plain->blockDimY, plain->blockDimZ,
                               .hStream = plain->hStream};
    return (struct launch){kind->has_config ? &extended->f : &plain->f,
                           {.name = call->symbolName ? call->symbolName : "",
                            .grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                            .block = {config.blockDimX, config.blockDimY, config.blockDimZ}},
                           !config.hStream && kind->is_per_thread ? CU_STREAM_PER_THREAD
                                                                  : config.hStream};
}

/* NULL if there are too many. */
static struct launched_kernel *entry_for(struct launched_kernel launched)
{
    struct launched_kernels *list = state.followed;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].function == launched.function &&
            is_same_launch(&list->items[i].facts, &launched.facts))
            return &list->items[i];
    if (list->count == MOST_KERNELS)
        return NULL;
    launched.facts.name = arena_copy(&list->arena, launched.facts.name);
    struct launched_kernel *entry = ARENA_APPEND(&list->arena, list->items, list->count);
    *entry = launched;
    return entry;
}

static void copy_variables(const struct launched_kernel *kernel, bool back, CUstream stream)
{
    for (size_t i = 0; i < kernel->variable_count; i++) {
        const struct variable_copy *one = &kernel->variables[i];
        driver.cuMemcpyDtoDAsync_v2(back ? one->original : one->copy,
                                    back ? one->copy : one->original, one->bytes, stream);
    }
}

/* The runtime passes a kernel for a function. Asking for its function loads its module. */
static void begin_launch(struct launch launch, uint64_t *substituted)
{
    struct launched_kernel launched = {.facts = launch.facts};
    if (driver.cuKernelGetFunction(&launched.function, (CUkernel)*launch.function) != CUDA_SUCCESS)
        launched.function = *launch.function;
    driver.cuFuncGetModule(&launched.module, launched.function);
    pthread_mutex_lock(&state.lock);
    launched.cubin = cubin_of(launched.module, launch.facts.name);
    const struct launched_kernel *entry = state.followed ? entry_for(launched) : NULL;
    *substituted = entry && entry->substitute ? 1 + (uint64_t)(entry - state.followed->items) : 0;
    launched = *substituted ? *entry : launched;
    pthread_mutex_unlock(&state.lock);
    copy_variables(&launched, false, launch.stream);
    if (*substituted)
        *launch.function = launched.substitute;
}

static void end_launch(struct launch launch, uint64_t substituted)
{
    pthread_mutex_lock(&state.lock);
    const struct launched_kernel launched = substituted && state.followed
                                                ? state.followed->items[substituted - 1]
                                                : (struct launched_kernel){0};
    pthread_mutex_unlock(&state.lock);
    copy_variables(&launched, true, launch.stream);
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const bool begins = call->callbackSite == CUPTI_API_ENTER;
    for (const struct launch_kind *kind = launch_kinds;
         kind < launch_kinds + COUNT_OF(launch_kinds); kind++) {
        if (kind->id != id)
            continue;
        if (begins)
            begin_launch(launch_of(kind, call), call->correlationData);
        else
            end_launch(launch_of(kind, call), *call->correlationData);
        return;
    }
    if (!begins && just_loaded && *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS)
        just_loaded->handle = *((const cuModuleLoadData_params *)call->functionParams)->module;
    just_loaded = NULL;
}

static void on_event(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void *data)
{
    (void)context;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        on_call(id, data);
        return;
    }
    const CUpti_ResourceData *resource = data;
    pthread_mutex_lock(&state.lock);
    (id == CUPTI_CBID_RESOURCE_MODULE_LOADED ? note_module
                                             : forget_module)(resource->resourceDescriptor);
    pthread_mutex_unlock(&state.lock);
}

bool launches_open(void)
{
    if (state.is_open)
        return true;
    if (!load_symbols(dlopen("libcuda.so.1", RTLD_NOW), DRIVER_FUNCTIONS(SYMBOL_NAME), &driver))
        return device_fail("opening the driver: %s", dlerror());
    CUpti_SubscriberHandle own = NULL;
    if (!CUPTI_FIND(cupti, cuptiSubscribe) || !CUPTI_FIND(cupti, cuptiEnableCallback) ||
        !CUPTI_FIND(cupti, cuptiGetCubinCrc) ||
        !CUPTI_CALL(cupti, cuptiSubscribe, &own, on_event, NULL))
        return false;
    cupti.cuptiEnableCallback(1, own, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
    cupti.cuptiEnableCallback(1, own, CUPTI_CB_DOMAIN_RESOURCE,
                              CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        cupti.cuptiEnableCallback(1, own, CUPTI_CB_DOMAIN_DRIVER_API, loads[i]);
    for (size_t i = 0; i < COUNT_OF(launch_kinds); i++)
        cupti.cuptiEnableCallback(1, own, CUPTI_CB_DOMAIN_DRIVER_API, launch_kinds[i].id);
    return state.is_open = true;
}

void launches_follow(struct launched_kernels *kernels)
{
    pthread_mutex_lock(&state.lock);
    state.followed = kernels;
    pthread_mutex_unlock(&state.lock);
}

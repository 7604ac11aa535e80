/* A machine as one run found it: an entry of `hosts` in run.json. Its strings are cleaned and never
 * NULL. A count that is absent is 0, and any other number NaN. */
#ifndef PERFLAB_RESULTS_HOST_H
#define PERFLAB_RESULTS_HOST_H

#include "protocol/plugin_info.h"
#include "results/ceiling.h"
#include "results/fields.h"

struct opencl_device {
    const char *name, *platform;
    const char *type;    /* "GPU", "CPU" or "accelerator" */
    const char *problem; /* why it cannot be used; or empty */
};

struct host {
    const char *perflab, *started, *hostname, *system;
    const char *tag, *commit;
    const char *imported; /* the format of another tool's file */
    struct {
        const char *name, *simd;
        int cores, threads_limit;
        int fast_cores; /* of the fastest kind; 0 if all are of one */
        double memory_bytes;
    } cpu;
    bool has_gpu;
    const char *gpu_problem, *counters_problem;
    const char *cuda_problem; /* if OpenCL has taken its place unasked */
    struct {
        const char *name, *driver, *runtime;
        perflab_backend backend;
        bool is_true_gpu;
        const char *noun; /* what to call it: "GPU", unless it is another kind of OpenCL device */
        int index, capability, multiprocessors;
        double peak_clock_hz, memory_bytes;
    } gpu;
    struct opencl_device *opencl_devices; /* listed only by `perflab machine` */
    size_t opencl_device_count;
    struct fields libraries;       /* each text is a version */
    struct fields plugins, inputs; /* each with its hash; an input's name is its path */
    struct strings failures;       /* that belong to no case */
    struct ceiling *ceilings;
    size_t ceiling_count;
    json_t *json; /* as stored, with any fields that a later release adds */
    struct arena arena;
};

/* Keeps a reference to `json`. NULL gives a host of which nothing is known. */
struct host *host_read(json_t *json);
void host_free(struct host *host);

/* `no_ceiling` if there is none. `threads` is ignored for the GPU. */
const struct ceiling *host_ceiling(const struct host *host, bool gpu, int threads);
/* "" if the host did not use that plugin or input file. */
const char *hash_among(const struct fields *files, const char *name);

/* The host of a run that starts now, from a worker's description. The rest add to it. */
struct host *host_begin(json_t *description);
/* The same from an earlier run's, with its ceilings, its libraries and its unchanged inputs. */
struct host *host_begin_again(const struct host *earlier);
/* Either may be NULL or empty. */
void host_note_version(struct host *host, const char *tag, const char *commit);
void host_note_gpu_problem(struct host *host, const char *problem);
void host_note_cuda_problem(struct host *host, const char *problem);
void host_note_opencl_devices(struct host *host, const json_t *description);
void host_note_counters_problem(struct host *host, const char *problem);
void host_note_failure(struct host *host, const char *failure);
void host_note_plugin(struct host *host, const char *name, const char *path, const char *hash);
void host_note_input(struct host *host, const char *path, const char *hash);
/* Adds the files that compilers have read to the inputs. Gives one that has another hash there. */
const char *host_note_sources(struct host *host, json_t *sources);
/* An input that is no longer as the host found it, or NULL. */
const char *host_changed_input(const struct host *host, const struct host *unless_in);
/* True if any was new, or has another version. */
bool host_note_libraries(struct host *host, json_t *libraries);
/* Keeps the better of each figure, if that device has a ceiling already. */
void host_note_ceiling(struct host *host, json_t *ceiling);

/* The hashes of shared libraries and of builds, as a reply has them. The last gives the first name
 * that this host has with another hash, or NULL. */
size_t host_code_count(const struct host *host);
void host_note_code(struct host *host, json_t *hashes);
const char *host_changed_code(const struct host *host, json_t *hashes);

#endif

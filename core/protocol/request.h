/* What the supervisor can ask of a worker. A new field is a member here and a row in request.c. */
#ifndef PERFLAB_PROTOCOL_REQUEST_H
#define PERFLAB_PROTOCOL_REQUEST_H

#include "protocol/plugin_info.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* One JSON line goes each way. A reply has its request's number, a status and perhaps a message. It
 * may ask for the request to be repeated in a fresh worker, or after a study of the reference on
 * other inputs. worker_ask does both. */
enum request_kind {
    /* Describes the machine, and starts its GPU if asked. */
    REQUEST_HOST,
    /* Measures one device's limits. */
    REQUEST_CEILING,
    /* Gives the plugin's tables. */
    REQUEST_DESCRIBE,
    /* Gives a hash of the plugin's libraries. */
    REQUEST_IDENTIFY,
    /* Has the plugin read an input file. */
    REQUEST_CHECK_FILE,
    /* Gives the buffers that setup declares, and checks that an INI variant's names exist. */
    REQUEST_DECLARE,
    /* Fills the kernel cache. For CUDA this needs no GPU. */
    REQUEST_COMPILE,
    /* Gives a record's measured fields, and the libraries and sources that were used. The reply
     * has `in_setup` if the variant was never reached. */
    REQUEST_MEASURE,
    /* Verifies the case, and then corrupts its outputs to test verify. */
    REQUEST_AUDIT,
    /* Verifies one call, for a sanitizer to watch or on a second draw of the inputs. */
    REQUEST_CALL,
    /* Runs the perturbation test, and gives the warnings that make the case suspect. */
    REQUEST_PERTURB,
    /* Finds the case wrong if a reduction or a search leaves out some of its terms. */
    REQUEST_TEST_TERMS,
    /* Warns of work that is done in setup, stage or collect, or kept from the last call. */
    REQUEST_TEST_STAGING,
    /* Captures a call as a graph. Gives its operations and kernels, and whether every stream
     * joins. */
    REQUEST_TRACE,
    /* Gives the kernels' shares of the time. This and the next two need CUPTI, and reply
     * `lacks_tool` without it. */
    REQUEST_TIMELINE,
    /* Gives the GPU's counters. */
    REQUEST_COUNT,
    /* Gives a GPU case's hot lines, and the metrics of its instrumented kernels. */
    REQUEST_LOCATE,
    /* Gives a CPU case's hot lines, or is skipped if the samples cannot be trusted. */
    REQUEST_SAMPLE,
    /* Verifies the case, and shows its calls to an attached profiler. */
    REQUEST_PROFILE,
    /* Verifies the case, and keeps it open. */
    REQUEST_HOLD,
    /* Times the case that is held. */
    REQUEST_BURST,
    /* Verifies the held case again, and closes it. */
    REQUEST_RELEASE,
    /* Tears down the problem that is kept, unless it is the request's. */
    REQUEST_DROP,
    REQUEST_UNKNOWN
};

/* How far a perturbation test goes. A sound plugin may refuse the bolder levels, or hang or crash.
 */
enum perturbation_level {
    LEVEL_ANY_INPUTS,
    LEVEL_SCALED_INPUTS,
    LEVEL_REAL_INPUTS /* and no faults in the answer */
};

/* What a workload's reference can tell by running on other inputs. Each costs several runs, so it
 * is made only when a reply asks for it. */
enum reference_study {
    STUDY_SENSITIVITY = 1, /* worker/check/sensitivity.h */
    STUDY_TERMS = 2        /* worker/check/dropped_terms.h */
};

/* The host's end of a GPU case's timed transfers. */
enum transfer_memory {
    TRANSFER_PINNED,
    TRANSFER_PAGEABLE,
    TRANSFER_NONE, /* none are timed */
    TRANSFER_MEMORY_COUNT
};

extern char *transfer_memory_names[TRANSFER_MEMORY_COUNT];

/* Indices that leave the choice of an OpenCL device to the worker. */
enum {
    ANY_GPU = -1,
    ANY_DEVICE = -2 /* a GPU if there is one */
};

enum {
    ANY_BACKEND = -1 /* the run has started no GPU, but a reference or an oracle may need one */
};

struct gpu_address {
    int backend; /* a perflab_backend */
    int index;
};

/* For the requests that take times. */
struct timing_request {
    double min_time, max_time, max_noise;
    int min_samples;
    double give_up_above;   /* seconds; 0 for never */
    double first_run_limit; /* a first call that runs longer is the only sample; 0 for none */
    bool energy;
    bool is_brief;            /* one measurement of many, so the costlier steps are left out */
    bool is_baseline;         /* brief, but others are set against it, so it is tested in full */
    bool is_repeat;           /* of a case or a trial that has its record */
    uint64_t verified_answer; /* the checksum of outputs that need no verifying again; or 0 */
    bool works_off_stream;    /* as an earlier request has found */
};

/* For the tests that follow a measurement. */
struct perturbation_request {
    int level;           /* an enum perturbation_level */
    double call_seconds; /* as measured; 0 if the test's own times cannot be trusted */
    uint64_t answer;     /* the checksum of the measured outputs */
    double call_limit;   /* processor seconds after which a call ends the worker; 0 for none */
    bool tests_verify;   /* by fault injection */
    bool is_small_case;  /* set by perflab check, which can afford the slow tests */
};

struct case_request {
    const char *variant;
    json_t *params, *tuning; /* each name to its value, for all that the plugin declares */
    uint64_t seed;
    bool is_signed_draw; /* other inputs, with both signs, for a KernelBench problem */
    uint64_t max_memory; /* 0: whatever is free */
    struct gpu_address gpu;
    int capability, multiprocessors;
    int threads;
    bool hot;
    int transfer_memory; /* an enum transfer_memory */
    bool searching;      /* a tuning that exceeds the device is then skipped, not an error */
    bool compiles_ahead; /* a request to compile also compiles the kernels that Python would */
    int spills_below;    /* bytes; a kernel with no fewer is not launched. 0 for no limit */
    int studies;         /* the bits of enum reference_study to make first */
    bool may_patch;      /* the kernels, for the counters or the lines that need it */
    bool may_sample;     /* the GPU's warps, now or in a later request */
    struct timing_request timing;
    struct perturbation_request perturbation;
};

struct device_request {
    bool gpu;
    struct gpu_address address;
    int threads; /* of the CPU */
    bool lists_opencl;
};

struct file_request {
    const char *param, *path;
};

/* Each kind reads at most one of `one`, `device` and `file`. */
struct request {
    enum request_kind kind;
    struct case_request one;
    struct device_request device;
    struct file_request file;
    /* With a worker's first request, if a file adds to its plugin or stands for one. */
    json_t *spec;
    uint64_t number; /* which its reply repeats */
};

/* Sets those tunables of its variant that `tuning` has, by their names in a record. */
void request_retune(struct request *request, const struct plugin_info *plugin,
                    const json_t *tuning);

json_t *request_encode(const struct request *request);
/* Its texts and objects point into `message`. */
struct request request_decode(const json_t *message);

#endif

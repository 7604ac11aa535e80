/* OpenCL C to an image, through the device's driver. */
#include "worker/device/opencl/opencl_private.h"

#include "protocol/elements.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/device/code_cache.h"
#include "worker/device/opencl/opencl_image.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

/* A parameter whose type goes by a name of the source's own. */
struct alias {
    char *name;
    struct kernel_parameter *parameter;
};

struct kernel_tables {
    struct opencl_image *image;
    struct alias *aliases;
    size_t alias_count;
};

static char *log_of(cl_program program)
{
    size_t size = 0;
    opencl.clGetProgramBuildInfo(program, opencl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate_zeroed(size + 1, 1);
    opencl.clGetProgramBuildInfo(program, opencl.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* NULL after a failure, which leaves the driver's words in *log unless that is NULL. */
static cl_program build(const char *source, const char *options, char **log)
{
    cl_int status = CL_SUCCESS;
    cl_program program =
        opencl.clCreateProgramWithSource(opencl.context, 1, &source, NULL, &status);
    if (status == CL_SUCCESS)
        status = opencl.clBuildProgram(program, 1, &opencl.device, options, NULL, NULL);
    if (opencl_ok(status, "does not compile"))
        return program;
    if (program && log)
        *log = log_of(program);
    if (program)
        opencl.clReleaseProgram(program);
    return NULL;
}

/* Drivers word the lack of f64 differently, so the source is tried with f32 in its place. */
static bool builds_without_f64(const char *source, const char *options)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    struct strbuf narrowed = {0};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        strbuf_format(&narrowed,
                      "#define double%s float%s\n#define convert_double%s convert_float%s\n",
                      widths[i], widths[i], widths[i], widths[i]);
    strbuf_add(&narrowed, source);
    char *lenient = format_text("%s -w -cl-single-precision-constant", options);
    cl_program program = build(strbuf_text(&narrowed), lenient, NULL);
    if (program)
        opencl.clReleaseProgram(program);
    free(lenient);
    strbuf_free(&narrowed);
    return program;
}

static enum compile_result explain_failure(const char *source, const char *options, const char *log)
{
    struct strings lines = strings_split(log, "\n");
    const char *cause = NULL;
    const char *sequel = ""; /* of a line that only announces the errors */
    for (size_t i = 0; !cause && i < lines.count; i++) {
        if (strcasestr(lines.items[i], "error") || starts_with(lines.items[i], "ptxas fatal"))
            cause = trim(lines.items[i], BLANKS);
        if (cause && cause[strlen(cause) - 1] == ':' && i + 1 < lines.count)
            sequel = lines.items[i + 1];
    }
    enum compile_result result = COMPILE_FAILED;
    if (opencl.gpu->lacks_f64 &&
        ((cause && strstr(cause, "fp64")) || builds_without_f64(source, options))) {
        result = COMPILE_UNAVAILABLE;
        device_fail(NO_F64);
    } else if (cause && (strstr(cause, "uses too much") || strstr(cause, "exceeds limit"))) {
        result = COMPILE_TOO_LARGE;
        device_fail("exceeds the device: %s", cause);
    } else if (cause && starts_with(cause, "ptxas") && strstr(cause, "Parsing error near '}'")) {
        device_fail("does not compile: NVIDIA's driver needs every kernel to have a parameter (%s)",
                    cause);
    } else if (lines.count) {
        device_fail("does not compile: %s%s%s", cause ? cause : lines.items[0], *sequel ? " " : "",
                    sequel);
    }
    strings_free(&lines);
    return result;
}

static perflab_type type_spelt(const char *name)
{
    for (int type = PERFLAB_F32; type <= LAST_TYPE; type++)
        if (element_type(type)->type_class != ELEMENT_BFLOAT &&
            text_equal(element_type(type)->opencl, name))
            return type;
    return 0;
}

static bool is_void_or_vector(const char *name)
{
    char *element = format_text("%.*s", (int)strcspn(name, DIGITS), name);
    const char *lanes = name + strlen(element);
    const bool is_vector = type_spelt(element) && !lanes[strspn(lanes, DIGITS)];
    free(element);
    return is_vector || text_equal(name, "void");
}

static bool read_parameter(struct kernel_tables *tables, cl_kernel kernel, cl_uint index,
                           struct kernel_parameter *parameter)
{
    char name[1024] = "";
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (!opencl_ok(opencl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME,
                                             sizeof name - 1, name, NULL),
                   "asking for a kernel's parameters"))
        return false;
    opencl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                              NULL);
    opencl.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                              &qualifiers, NULL);
    const bool is_pointer = strchr(name, '*');
    const char *element = trim(name, BLANKS "*");
    *parameter = (struct kernel_parameter){
        .kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL     ? PARAMETER_LOCAL
                : is_pointer                             ? PARAMETER_BUFFER
                : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? PARAMETER_NUMBER
                                                         : PARAMETER_OTHER,
        .type = (unsigned char)type_spelt(element),
        .is_in_constant_memory = space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
        .is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST};
    if (!parameter->type && !is_void_or_vector(element) &&
        (parameter->kind == PARAMETER_NUMBER || parameter->kind == PARAMETER_BUFFER))
        *APPEND(tables->aliases, tables->alias_count) =
            (struct alias){copy_text(element), parameter};
    return true;
}

static bool read_kernel(struct kernel_tables *tables, cl_program program, const char *name,
                        struct kernel_signature *signature)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = opencl.clCreateKernel(program, name, &status);
    if (!opencl_ok(status, name))
        return false;
    opencl.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof signature->count, &signature->count,
                           NULL);
    bool fine =
        (signature->count <= MOST_KERNEL_PARAMETERS && strlen(name) <= LONGEST_KERNEL_NAME) ||
        device_fail("%.80s has over %d parameters, or a name of over %d characters", name,
                    MOST_KERNEL_PARAMETERS, LONGEST_KERNEL_NAME);
    if (fine)
        stpcpy(signature->name, name);
    for (cl_uint i = 0; fine && i < signature->count; i++)
        fine = read_parameter(tables, kernel, i, &signature->parameters[i]);
    opencl.clReleaseKernel(kernel);
    return fine;
}

static void add_probe(struct strbuf *source, size_t number, const char *alias)
{
    strbuf_add(source, "\n__kernel __attribute__((reqd_work_group_size(1");
    for (int type = PERFLAB_F32; type <= LAST_TYPE; type++)
        if (element_type(type)->type_class != ELEMENT_BFLOAT &&
            (type != PERFLAB_F64 || !opencl.gpu->lacks_f64))
            strbuf_format(source, " + %d * __builtin_types_compatible_p(%s, %s)", type, alias,
                          element_type(type)->opencl);
    strbuf_format(source, ", 1, 1))) void perflab_alias_%zu(int unused) {}\n", number);
}

/* A driver gives a typedef's name, and not what it stands for. So the source is compiled again with
 * a kernel for each, whose required size is a number for the type. What stays unknown is 0. */
static void resolve_aliases(const struct kernel_tables *tables, const char *source,
                            const char *options)
{
    struct strbuf probed = {0};
    strbuf_add(&probed, source);
    for (size_t i = 0; i < tables->alias_count; i++)
        add_probe(&probed, i, tables->aliases[i].name);
    cl_program program = build(strbuf_text(&probed), options, NULL);
    strbuf_free(&probed);
    for (size_t i = 0; program && i < tables->alias_count; i++) {
        char *name = format_text("perflab_alias_%zu", i);
        cl_kernel kernel = opencl.clCreateKernel(program, name, NULL);
        size_t sizes[3] = {0};
        opencl.clGetKernelWorkGroupInfo(kernel, opencl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                        sizeof sizes, sizes, NULL);
        tables->aliases[i].parameter->type =
            sizes[0] - 1 <= LAST_TYPE ? (unsigned char)(sizes[0] - 1) : 0;
        opencl.clReleaseKernel(kernel);
        free(name);
    }
    if (program)
        opencl.clReleaseProgram(program);
}

static struct strings kernel_names(cl_program program)
{
    size_t size = 0;
    opencl.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *list = allocate_zeroed(size + 1, 1);
    opencl.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, list, NULL);
    struct strings names = strings_split(list, ";");
    free(list);
    return names;
}

static bool make_image(cl_program program, const char *source, const char *options,
                       struct compiled *compiled)
{
    struct strings names = kernel_names(program);
    size_t binary_bytes = 0;
    opencl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary_bytes, &binary_bytes,
                            NULL);
    const size_t size = sizeof(struct opencl_image) +
                        names.count * sizeof(struct kernel_signature) + binary_bytes +
                        strlen(options) + 1;
    struct kernel_tables tables = {.image = allocate_zeroed(size + 1, 1)};
    *tables.image = (struct opencl_image){binary_bytes, names.count};
    void *binary = tables.image->kernels + names.count;
    stpcpy((char *)binary + binary_bytes, options);
    bool fine = opencl_ok(
        opencl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL),
        "asking for the compiled kernels");
    for (size_t i = 0; fine && i < names.count; i++)
        fine = read_kernel(&tables, program, names.items[i], &tables.image->kernels[i]);
    if (fine && tables.alias_count)
        resolve_aliases(&tables, source, options);
    for (size_t i = 0; i < tables.alias_count; i++)
        free(tables.aliases[i].name);
    free(tables.aliases);
    strings_free(&names);
    if (fine)
        *compiled = (struct compiled){.image = (char *)tables.image, .size = size};
    else
        free(tables.image);
    return fine;
}

/* Drivers split their options at every blank, so such a macro goes into the source, and such a
 * folder by the name of a descriptor. */
static char *join_options(const struct strings *options, struct strbuf *source, int *descriptors)
{
    struct strbuf text = {0};
    strbuf_add(&text, "-cl-kernel-arg-info");
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        const bool is_awkward = starts_with(option, "-I") && strpbrk(option, BLANKS "\"'\\");
        descriptors[i] = is_awkward ? open(option + 2, O_PATH | O_CLOEXEC) : -1;
        if (descriptors[i] >= 0)
            strbuf_format(&text, " -I/proc/%d/fd/%d", (int)getpid(), descriptors[i]);
        else if (starts_with(option, "-D") && strchr(option, '=') && strpbrk(option, BLANKS))
            strbuf_format(source, "#define %.*s %s\n#line 1\n", (int)strcspn(option + 2, "="),
                          option + 2, strchr(option, '=') + 1);
        else if (!is_awkward)
            strbuf_format(&text, " %s", option);
    }
    return strbuf_take(&text);
}

static enum compile_result run_compiler(const struct compile_job *job, const char *key,
                                        struct compiled *compiled)
{
    /* A driver's own cache may overlook an edit of an included file, so the source says of it. */
    char *mark = key ? copy_text(digest_bytes(key, strlen(key)).hex)
                     : format_text("%d_%.0f", (int)getpid(), 1e9 * seconds_now());
    struct strbuf text = {0};
    int *descriptors = allocate_zeroed(job->options->count + 1, sizeof *descriptors);
    char *options = join_options(job->options, &text, descriptors);
    strbuf_format(&text, "%s\n#define perflab_build_%s\n", job->source, mark);
    char *source = strbuf_take(&text);
    cl_program program = build(source, options, &compiled->log);
    const enum compile_result result = !program ? explain_failure(source, options, compiled->log)
                                       : make_image(program, source, options, compiled)
                                           ? COMPILE_OK
                                           : COMPILE_FAILED;
    if (program)
        opencl.clReleaseProgram(program);
    for (size_t i = 0; i < job->options->count; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(descriptors);
    free(options);
    free(source);
    free(mark);
    return result;
}

/* Such as POCL_EXTRA_BUILD_FLAGS and AMD_OCL_BUILD_OPTIONS_APPEND. */
static bool environment_adds_options(void)
{
    static const char *const patterns[] = {"*CL_*BUILD_FLAGS*=?*", "*CL_*OPTIONS*=?*",
                                           "CLOVER_*OPTIONS=?*", "IGC_*=?*"};
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            if (fnmatch(patterns[i], *variable, 0) == 0)
                return true;
    return false;
}

enum compile_result compile_opencl(const struct compile_job *job, struct compiled *compiled)
{
    static char version[128];
    const struct cached_compiler compiler = {opencl.identity, ".clbin", run_compiler,
                                             environment_adds_options()};
    const enum compile_result result = compile_through_cache(&compiler, job, compiled);
    opencl.clGetDeviceInfo(opencl.device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    compiled->driver_version = version;
    return result;
}

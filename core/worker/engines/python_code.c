#include "worker/engines/python_code.h"

#include "protocol/warning_codes.h"
#include "util/json.h"
#include "util/number_text.h"
#include "worker/compile/activity.h"
#include "worker/compile/build.h"
#include "worker/compile/read_log.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/kernelbench.h"
#include "worker/engines/python_adapter.h"
#include "worker/engines/shared_libraries.h"
#include "worker/problem/services.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static bool is_host_code(const struct python_code *code)
{
    return code->bound->variant == code->scope->spec->host_code;
}

/* A file that has changed since Python read it gets a digest that does not match it. */
static void note_file(const struct python_code *code, const char *path, bool has_changed)
{
    char *real = realpath(path, NULL);
    struct digest digest;
    if (real && digest_file(real, &digest)) {
        if (has_changed)
            digest = digest_bytes(digest.hex, strlen(digest.hex));
        put_text(build_sources(), real, digest.hex);
        put_text(code_hashes(), real, digest.hex);
        read_log_add(code->scope->spec->name, code->bound->variant->name, path, digest);
    }
    free(real);
}

static json_t *opening_request(const struct python_code *code, perflab_case *c)
{
    const struct variant_spec *variant = code->bound->variant;
    json_t *files = json_array(), *statements = json_array();
    for (size_t i = 0; i < variant->sources.count; i++) {
        char *path = path_from(variant->folder, variant->sources.items[i]);
        note_file(code, path, false);
        json_array_append_new(files, json_string(path));
        free(path);
    }
    for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++) {
        const struct entry *entry = variant->statements[key];
        json_array_append_new(statements, entry ? json_pack("[ssis]", entry->key, entry->place.file,
                                                            entry->place.line, entry->value)
                                                : json_null());
    }
    return json_pack("{ss ss ss so so so*}", "name", variant->name, "folder", variant->folder,
                     "arrays", variant->arrays, "files", files, "statements", statements, "model",
                     variant->model ? kernelbench_model(code->scope, c, variant) : NULL);
}

/* A real goes as a list of its text, since JSON has no infinity. */
static json_t *values_of(const struct python_code *code, const perflab_case *c)
{
    json_t *values = json_object();
    for (size_t i = 0; i < code->bound->names.count; i++) {
        const struct bound_name *name = &code->bound->names.items[i];
        const bool is_number = name->use == USE_NUMBER || name->use == USE_CONSTANT;
        if (name->use == USE_STREAM)
            put_integer(values, name->name, (long long)(intptr_t)c->stream);
        else if (is_number && is_floating(name->type))
            json_object_set_new(values, name->name,
                                json_pack("[s]", exact_text(name->number).text));
        else if (is_number)
            put_integer(values, name->name, (long long)name->number);
        else if (name->use != USE_BUFFER)
            put_text(values, name->name, name->text);
    }
    return values;
}

static perflab_status note_environment(const struct python_code *code, perflab_case *c)
{
    json_t *reply = NULL, *value = NULL;
    json_t *request = json_pack("{sb}", "is_apart", is_host_code(code));
    PERFLAB_TRY(adapter_ask(c, "describe", code->number, request, &reply));
    const char *path = NULL;
    json_object_foreach (json_object_get(reply, "has_changed"), path, value)
        note_file(code, path, json_is_true(value));
    char *name =
        format_text("%s:%s environment", code->scope->spec->name, code->bound->variant->name);
    put_text(services_libraries(), name, get_text(reply, "versions"));
    free(name);
    if (!is_host_code(code)) {
        struct instance *instance = problem_of(c)->instance;
        snprintf(instance->library, sizeof instance->library, "%s", get_text(reply, "library"));
        instance->compiles_in_calls = get_flag(reply, "may_compile");
    }
    json_decref(reply);
    return PERFLAB_OK;
}

static perflab_status load(const struct python_code *code, perflab_case *c)
{
    struct problem *problem = problem_of(c);
    const struct variant_choice *choice = &problem->instance->choice;
    json_t *request = json_pack("{s[OO?i] sb sb}", "case", problem->params, choice->tuning,
                                c->threads, "can_move", problem->can_be_moved, "anew",
                                is_host_code(code) || !choice->may_keep_state);
    put_flag(request, "judges",
             is_host_code(code) || choice->variant == problem->loaded->reference);
    /* A GPU that has been started computes a KernelBench problem's answer much sooner. */
    const struct variant_spec *variant = code->bound->variant;
    if (variant->is_gpu || (variant->model == MODEL_REFERENCE && problem->mirrored &&
                            device_gpu(choice->gpu)->gpu->backend == PERFLAB_CUDA)) {
        json_t *gpu = device_gpu(choice->gpu)->gpu->describe();
        json_object_set(request, "gpu", json_object_get(gpu, "index"));
        json_decref(gpu);
    }
    /* A library sizes its pool by the processors that its importer may use. */
    threads_expect_other_openmp();
    note_statement(code->bound->variant->file_entry);
    PERFLAB_TRY(adapter_ask(c, "load", code->number, request, NULL));
    note_statement(NULL);
    return note_environment(code, c);
}

perflab_status python_open(struct python_code *code, perflab_case *c, enum open_depth depth)
{
    json_t *reply = NULL;
    json_t *request = opening_request(code, c);
    put_flag(request, "will_load", depth == OPEN_LOADED);
    const perflab_status status = adapter_ask(c, "open", 0, request, &reply);
    problem_of(c)->result.has_faulty_statements = status == PERFLAB_FAILED;
    PERFLAB_TRY(status);
    code->number = (int)json_integer_value(json_object_get(reply, "code"));
    json_decref(reply);
    return depth == OPEN_LOADED ? load(code, c) : PERFLAB_OK;
}

static json_t *describe_buffer(const struct bound_name *name)
{
    const struct bound_buffer *buffer = name->buffer;
    const struct shape *shape = seen_shape(buffer);
    json_t *sizes = json_array();
    for (size_t i = 0; i < shape->rank; i++)
        json_array_append_new(sizes, json_integer((json_int_t)shape->sizes[i]));
    const char *role = !buffer->buffer || buffer->role == PERFLAB_SCRATCH ? "scratch"
                       : buffer->role == PERFLAB_INPUT                    ? "input"
                                                                          : "output";
    return json_pack("{ss sI ss si so sb ss}", "name", name->name, "address",
                     (json_int_t)(intptr_t)buffer->data, "type", type_name(name->type),
                     "element_bytes", (int)type_bytes(name->type), "shape", sizes,
                     "is_column_major", shape->is_column_major, "role", role);
}

static json_t *describe_case(const struct python_code *code, perflab_case *c)
{
    json_t *buffers = json_array();
    for (size_t i = 0; i < code->bound->names.count; i++)
        if (code->bound->names.items[i].use == USE_BUFFER)
            json_array_append_new(buffers, describe_buffer(&code->bound->names.items[i]));
    json_t *request = json_pack("{so so si}", "values", values_of(code, c), "buffers", buffers,
                                "threads", is_host_code(code) ? 0 : c->threads);
    if (is_host_code(code))
        put_integer(request, "seed", (long long)(c->seed % (uint64_t)EXACT_INTEGERS));
    return request;
}

perflab_status python_take_values(struct python_code *code, perflab_case *c)
{
    return adapter_ask(c, "bind", code->number, describe_case(code, c), NULL);
}

perflab_status python_compile(const struct python_code *code, perflab_case *c,
                              const perflab_gpu *chip)
{
    json_t *request = describe_case(code, c);
    put_integer(request, "capability", chip->capability);
    put_integer(request, "multiprocessors", chip->multiprocessors);
    return adapter_ask(c, "compile", code->number, request, NULL);
}

/* Copies the array to its output. Or else it poisons the array, since an allocator hands its memory
 * out again as it is. */
static bool take_result(const struct python_code *code, const struct device *device, json_t *copy,
                        bool poisons)
{
    const char *name = NULL;
    json_int_t address = 0;
    int may_poison = 0;
    json_unpack(copy, "[sIb]", &name, &address, &may_poison);
    const struct bound_buffer *output = scope_buffer(code->scope, name);
    void *array = (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
    const size_t bytes = output->buffer->bytes;
    if (!poisons)
        return device->copy(output->data, array, bytes);
    return !may_poison || device->fill(array, element_type(output->type)->poison, bytes);
}

static perflab_status take_results(const struct python_code *code, perflab_case *c)
{
    struct problem *problem = problem_of(c);
    json_t *reply = NULL, *copy = NULL;
    PERFLAB_TRY(adapter_ask(c, "results", code->number, NULL, &reply));
    bool fine = problem->device->wait();
    size_t index = 0;
    /* One array may have been assigned to two outputs. */
    for (int poisons = 0; poisons <= 1; poisons++)
        json_array_foreach (json_object_get(reply, "copies"), index, copy)
            fine = fine && take_result(code, problem->device, copy, poisons);
    if (get_flag(reply, "is_unfinished"))
        problem_warn(problem, WARNING_UNFINISHED);
    problem->instance->has_own_stream = get_flag(reply, "has_own_stream");
    problem->instance->joins_own_stream = get_flag(reply, "joins_own_stream");
    json_decref(reply);
    if (fine && problem->device->wait())
        return adapter_ask(c, "restart", code->number, NULL, NULL);
    problem_device_failed(problem);
    return PERFLAB_FAILED;
}

perflab_status python_run(struct python_code *code, perflab_case *c, enum statement_key key)
{
    struct instance *instance = problem_of(c)->instance;
    const struct entry *const *entries = code->bound->variant->statements;
    double seconds = 0;
    /* Setup may import a library too. */
    const bool is_set_up = key == KEY_SETUP && !is_host_code(code);
    if (is_set_up)
        threads_unpin_caller();
    note_statement(entries[key] ? entries[key] : entries[KEY_RUN]);
    PERFLAB_TRY(
        adapter_run(c, code->number, key, key == KEY_RUN ? instance->repeats : 1, &seconds));
    if (is_set_up && !c->gpu)
        threads_hand_over(c->threads, 0);
    if (is_set_up || is_host_code(code))
        PERFLAB_TRY(note_environment(code, c));
    if (key == KEY_COLLECT) {
        PERFLAB_TRY(take_results(code, c));
        /* The first call may have imported more, and set more switches. */
        PERFLAB_TRY(code->has_run ? PERFLAB_OK : note_environment(code, c));
        code->has_run = true;
    }
    if (!is_host_code(code))
        instance->inner_seconds = seconds;
    return PERFLAB_OK;
}

perflab_status python_error(const struct python_code *code, perflab_case *c, double *error)
{
    json_t *reply = NULL;
    PERFLAB_TRY(adapter_ask(c, "error", code->number, NULL, &reply));
    *error = strtod(get_text(reply, "error"), NULL);
    if (get_flag(reply, "made_nan"))
        feraiseexcept(FE_INVALID);
    json_decref(reply);
    return PERFLAB_OK;
}

void python_close(struct python_code *code)
{
    if (!code->number)
        return;
    note_statement(NULL);
    adapter_close(code->number);
    /* This worker may now wait while another is timed. */
    threads_settle();
}

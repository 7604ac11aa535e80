/* Sizes, fills and tolerances, for one problem. */
#include "spec/binding.h"

#include "protocol/elements.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_SIZE 0x1p53

#define BUFFER_FAULT(scope, declared, ...)                                                         \
    diagnose((scope)->diagnostics, (declared)->entry->place, (declared)->entry->key, __VA_ARGS__)

char *file_mismatch(const struct bound_data *data, const struct npy_header *header, bool is_answer)
{
    const struct bound_buffer *buffer = data->buffer;
    const struct shape *found = &header->shape;
    const bool is_complex = element_type(header->type)->lanes > 1;
    if (buffer->type && is_complex != (element_type(buffer->type)->lanes > 1))
        return format_text("it holds %s numbers, but %s is %s", is_complex ? "complex" : "real",
                           buffer->name, type_name(buffer->type));
    const struct shape answer = {.rank = 1, .sizes = {(uint64_t)data->answer_count}};
    if (shapes_agree(found, &buffer->shape) ||
        (is_answer && buffer->declared->checked && shapes_agree(found, &answer)))
        return NULL;
    char *is = shape_text(found), *needed = shape_text(&buffer->shape);
    char *why = format_text("its shape is %s, but that of %s is %s", is, buffer->name, needed);
    free(is);
    free(needed);
    return why;
}

/* With no sizes of its own, the buffer takes the file's. */
static void check_file(struct scope *scope, struct bound_data *data, const struct entry *entry,
                       const char *name, bool is_answer)
{
    struct bound_buffer *buffer = data->buffer;
    char *path = path_from(scope->spec->folder, name);
    struct npy_header header;
    FILE *file = NULL;
    char *why = npy_open(path, &file, &header);
    if (!why && !is_answer && !buffer->declared->rank) {
        header.shape.is_column_major = buffer->shape.is_column_major;
        buffer->shape = header.shape;
        buffer->is_sized = true;
        why = shape_count(&header.shape) ? NULL : format_text("it is empty");
    }
    if (!why && buffer->is_sized && !(is_answer && isnan(data->answer_count)))
        why = file_mismatch(data, &header, is_answer);
    if (why)
        diagnose(scope->diagnostics, entry->place, entry->key, "cannot use %.500s: %s", path, why);
    if (file)
        fclose(file);
    free(why);
    free(path);
}

static struct bound_buffer *bind_buffer(struct scope *scope, const struct buffer_spec *declared)
{
    struct bound_buffer bound = {
        .name = declared->name,
        .type = scope_type(scope, declared->type),
        .role = declared->role & PERFLAB_ROLE_MASK,
        .shape = {.rank = declared->rank, .is_column_major = declared->is_column_major},
        .is_sized = declared->rank > 0,
        .declared = declared};
    for (size_t i = 0; i < declared->rank; i++) {
        const double size = scope_whole(scope, declared->sizes[i], "a size",
                                        bound.role != PERFLAB_SCRATCH, LARGEST_SIZE);
        bound.is_sized &= !isnan(size);
        bound.shape.sizes[i] = isnan(size) ? 0 : (uint64_t)size;
    }
    struct bound_buffer *buffer = scope_add_buffer(scope, declared->name);
    *buffer = bound;
    return buffer;
}

static void check_fill(struct scope *scope, const struct bound_data *data)
{
    const struct buffer_spec *declared = data->buffer->declared;
    const perflab_type type = data->buffer->type;
    const double first = data->fill_values[0], second = data->fill_values[1];
    const bool is_uniform = declared->fill <= FILL_UNIFORM;
    if (!type || isnan(first) || isnan(second) || declared->fill > FILL_CONSTANT)
        return;
    if (!is_floating(type) && !declared->fill &&
        spec_mentions(scope->spec, KEY_INIT, declared->name))
        return;
    if (declared->fill != FILL_CONSTANT && (isinf(first) || isinf(second)))
        BUFFER_FAULT(scope, declared, "only constant(VALUE) takes inf");
    else if (!is_floating(type) && type != PERFLAB_BOOL && !declared->fill_values[0])
        BUFFER_FAULT(scope, declared, "integers need a fill, such as uniform(0, 100)");
    else if (!is_floating(type) && declared->fill == FILL_CONSTANT && fabs(first) >= EXACT_INTEGERS)
        BUFFER_FAULT(scope, declared, "a constant of 2^53 or more may be rounded; use a file");
    else if (is_uniform && first >= second)
        BUFFER_FAULT(scope, declared, "uniform(LOW, HIGH) needs LOW below HIGH, which it excludes");
    else if (type == PERFLAB_BOOL && declared->fill == FILL_UNIFORM && second <= 1)
        BUFFER_FAULT(scope, declared,
                     "uniform(LOW, HIGH) excludes HIGH, so all would be false; a bool with no fill "
                     "is random");
    else if (declared->fill == FILL_NORMAL && second < 0)
        BUFFER_FAULT(scope, declared, "normal(MEAN, SD) needs an SD of 0 or more");
    else if (!type_holds(type, declared->fill == FILL_NORMAL ? floor(first) : first))
        BUFFER_FAULT(scope, declared, "%s cannot hold %s", type_name(type), exact_text(first).text);
    else if (is_uniform && !type_holds(type, floor(nextafter(second, first))))
        BUFFER_FAULT(scope, declared, "%s cannot hold values up to %s", type_name(type),
                     exact_text(second).text);
}

static double bind_amount(struct scope *scope, const struct expression *expression, double absent)
{
    const double amount = expression ? scope_number(scope, expression) : absent;
    if (amount < 0)
        SCOPE_FAULT(scope, expression, "%.80s is negative", expression_entry(expression)->value);
    return amount;
}

static void bind_answer(struct scope *scope, struct bound_data *data)
{
    const struct bound_buffer *buffer = data->buffer;
    const struct buffer_spec *declared = buffer->declared;
    const struct tolerance *tolerance = &declared->tolerance;
    const double count = buffer->is_sized ? (double)shape_count(&buffer->shape) : NAN;
    data->answer_count = declared->checked ? scope_whole(scope, declared->checked,
                                                         "the count that is checked", 0, count)
                                           : count;
    data->tolerance = tolerance->kind;
    data->absolute = bind_amount(scope, tolerance->absolute, 0);
    data->relative = bind_amount(scope, tolerance->relative, 0);
    data->rms = bind_amount(scope, tolerance->rms, 0);
    if (declared->expect)
        check_file(scope, data, declared->expect, declared->expect->value, true);
}

struct bound_data bind_data(struct scope *scope, const struct buffer_spec *declared)
{
    struct bound_data data = {.buffer = bind_buffer(scope, declared), .fill_values = {-1, 1}};
    if (data.buffer->type == PERFLAB_BOOL)
        memcpy(data.fill_values, (double[]){0, 2}, sizeof data.fill_values);
    for (size_t i = 0; i < 2; i++)
        if (declared->fill_values[i])
            data.fill_values[i] = scope_number(scope, declared->fill_values[i]);
    if (declared->file)
        check_file(scope, &data, declared->entry, declared->file, false);
    if (data.buffer->role == PERFLAB_INPUT || data.buffer->role == PERFLAB_IN_OUT || declared->fill)
        check_fill(scope, &data);
    if (data.buffer->role != PERFLAB_INPUT && data.buffer->role != PERFLAB_SCRATCH)
        bind_answer(scope, &data);
    return data;
}

static void require_checked_outputs(struct scope *scope, const struct bound_data *data)
{
    const struct workload_spec *spec = scope->spec;
    const struct buffer_spec *unchecked = NULL;
    bool has_checked = false;
    for (size_t i = 0; i < spec->buffers.count; i++) {
        const struct buffer_spec *buffer = &spec->buffers.items[i];
        if (data[i].buffer->role == PERFLAB_INPUT)
            continue;
        unchecked = data[i].answer_count == 0 ? buffer : unchecked;
        has_checked |= data[i].answer_count != 0;
        if (data[i].answer_count > 0 && spec_has_key(spec, KEY_VERIFY) && !spec_has_answers(spec) &&
            !spec_mentions(spec, KEY_VERIFY, buffer->name))
            BUFFER_FAULT(scope, buffer,
                         "verify does not look at %s; if it holds no answer, add checked(0)",
                         buffer->name);
    }
    if (unchecked && !has_checked)
        BUFFER_FAULT(scope, unchecked,
                     "some output must be checked, so its count must be at least 1");
}

struct bound_workload bind_workload(struct scope *scope)
{
    const struct workload_spec *spec = scope->spec;
    scope_restart(scope, NULL, true);
    struct bound_workload bound = {
        .data = arena_take(&scope->arena, spec->buffers.count, sizeof *bound.data)};
    for (size_t i = 0; i < spec->buffers.count; i++)
        bound.data[i] = bind_data(scope, &spec->buffers.items[i]);
    require_checked_outputs(scope, bound.data);
    bound.flops = bind_amount(scope, spec->flops, 0);
    bound.items = bind_amount(scope, spec->items, 0);
    bound.max_error = bind_amount(scope, spec->max_error, 0);
    bound.bytes = bind_amount(scope, spec->bytes, NAN);
    return bound;
}

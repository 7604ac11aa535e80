/* The keys of a [workload] section. */
#include "spec/binding.h"
#include "spec/reader.h"

#include <strings.h>

static void read_buffers(const struct reader *reader, const char *list)
{
    struct buffer_specs *buffers = &reader->spec->buffers;
    struct buffer_spec buffer = {0};
    read_buffer(reader, &buffer, false);
    const struct strings names = read_items(reader, list, "");
    if (!names.count)
        check_name(reader, list);
    for (size_t i = 0; i < names.count; i++) {
        buffer.name = names.items[i] + (starts_with(names.items[i], "buffer.") ? 7 : 0);
        if (check_name(reader, buffer.name))
            *ADD_TO(reader, buffers->items, buffers->count) = buffer;
    }
}

static bool is_an_output(const struct buffer_spec *buffer)
{
    return (buffer->role & PERFLAB_ROLE_MASK) != PERFLAB_INPUT;
}

static struct buffer_spec *output_named(const struct reader *reader, const char *name)
{
    const struct buffer_specs *buffers = &reader->spec->buffers;
    struct strings known = {0};
    for (size_t i = 0; i < buffers->count; i++) {
        if (!is_an_output(&buffers->items[i]))
            continue;
        if (strcasecmp(buffers->items[i].name, name) == 0)
            return &buffers->items[i];
        *ADD_TO(reader, known.items, known.count) = (char *)buffers->items[i].name;
    }
    diagnose_unknown(reader->diagnostics, reader->entry->place, reader->entry->key, "output", name,
                     &known);
    return NULL;
}

/* `output` is NULL if it is unknown; the value is checked all the same. */
static void read_tolerance_of(const struct reader *reader, struct buffer_spec *output)
{
    const size_t raised = reader->diagnostics->raised;
    struct tolerance tolerance = {0};
    read_tolerance(reader, &tolerance);
    if (output && reader->diagnostics->raised == raised)
        output->tolerance = tolerance;
}

static void read_output_key(const struct reader *reader)
{
    const char *expected = name_in_key(reader, "expect");
    const char *list = expected ? expected : name_in_key(reader, "tolerance");
    const struct strings names = read_items(reader, list ? list : "", "");
    if (list && !names.count)
        check_name(reader, list);
    for (size_t i = 0; i < names.count; i++) {
        const bool is_unknown_yet = reader->spec->problem && !reader->spec->buffers.count;
        struct buffer_spec *output = is_unknown_yet ? NULL : output_named(reader, names.items[i]);
        if (output && (expected ? output->expect != NULL : output->tolerance.kind))
            (void)MISREAD(reader, "%s has one already", output->name);
        else if (output && expected)
            output->expect = reader->entry;
        else if (!expected)
            read_tolerance_of(reader, output);
    }
}

static void refuse_workload_key(const struct reader *reader)
{
    struct strings keys =
        strings_split("param. buffer. flops items bytes reference reference-command "
                      "expect. tolerance. init verify max-error problem",
                      " ");
    add_variant_keys(&keys);
    refuse_key(reader, &keys);
    strings_free(&keys);
}

static void read_workload_key(const struct reader *reader)
{
    struct workload_spec *spec = reader->spec;
    const char *key = reader->entry->key, *value = reader->entry->value;
    const char *name = NULL;
    if ((name = name_in_key(reader, "param")))
        read_named_value(reader, name, ADD_TO(reader, spec->params, spec->param_count));
    else if ((name = name_in_key(reader, "let")))
        read_let(reader, name, &spec->lets);
    else if ((name = name_in_key(reader, "buffer")))
        read_buffers(reader, name);
    else if (text_equal(key, "flops"))
        spec->flops = read_expression(reader, value);
    else if (text_equal(key, "items"))
        spec->items = read_expression(reader, value);
    else if (text_equal(key, "bytes"))
        spec->bytes = read_expression(reader, value);
    else if (text_equal(key, "reference"))
        spec->reference_entry = reader->entry;
    else if (text_equal(key, "reference-command"))
        spec->command_entry = reader->entry;
    else if (text_equal(key, "problem"))
        spec->problem = reader->entry;
    else if (text_equal(key, "max-error"))
        spec->max_error = read_expression(reader, value);
    else if (text_equal(key, "folder"))
        spec->folder = value;
    else if (!name_in_key(reader, "expect") && !name_in_key(reader, "tolerance") &&
             !is_variant_key(key) && !is_host_key(key))
        refuse_workload_key(reader);
}

static void check_source_of_truth(struct reader *reader)
{
    const struct workload_spec *spec = reader->spec;
    const struct buffer_spec *unexpected = NULL;
    bool has_output = false, has_expected = false;
    for (size_t i = 0; i < spec->buffers.count; i++) {
        const struct buffer_spec *buffer = &spec->buffers.items[i];
        has_output |= is_an_output(buffer);
        has_expected |= buffer->expect != NULL;
        unexpected = is_an_output(buffer) && !buffer->expect ? buffer : unexpected;
        reader->entry = buffer->entry;
        if (buffer->fill == FILL_COMMAND && !spec->command_entry)
            (void)MISREAD(reader, "is filled by the command, but there is no reference-command");
        if (buffer->tolerance.kind && !spec_has_answers(spec) && spec_has_key(spec, KEY_VERIFY))
            (void)MISREAD(reader, "has a tolerance, but no reference to be compared with");
    }
    const int count =
        (spec->reference_entry != NULL) + (spec->command_entry != NULL) + has_expected;
    if (!has_output)
        diagnose(reader->diagnostics, spec->place, NULL,
                 "[workload %s] has no output; declare one, as in buffer.y = f32[n] output",
                 spec->name);
    else if (count > 1)
        diagnose(reader->diagnostics, spec->place, NULL,
                 "[workload %s] needs only one of reference, reference-command and expect.NAME, to "
                 "say what is right",
                 spec->name);
    else if (!count && !spec_has_key(spec, KEY_VERIFY))
        diagnose(reader->diagnostics, spec->place, NULL,
                 "[workload %s] needs one of reference, reference-command, expect.NAME and verify, "
                 "to say what is right",
                 spec->name);
    else if (has_expected && unexpected)
        diagnose(reader->diagnostics, spec->place, NULL, "[workload %s] lacks expect.%s",
                 spec->name, unexpected->name);
}

/* False if the line is left out, and may have been meant to declare an output or its answer. */
static bool read_whole_key(const struct reader *reader)
{
    struct workload_spec *spec = reader->spec;
    const struct workload_spec before = *spec;
    const size_t raised = reader->diagnostics->raised;
    read_workload_key(reader);
    if (!was_misread(reader, raised))
        return true;
    spec->param_count = before.param_count;
    spec->lets.count = before.lets.count;
    spec->buffers.count = before.buffers.count;
    const char *key = reader->entry->key;
    return name_in_key(reader, "param") || name_in_key(reader, "let") || text_equal(key, "flops") ||
           text_equal(key, "items") || text_equal(key, "bytes");
}

static void refuse_name_of_error(struct reader *reader)
{
    const struct section *section = &reader->spec->sections[0];
    for (size_t i = 0; i < section->entry_count; i++) {
        reader->entry = &section->entries[i];
        const char *dot = strchr(reader->entry->key, '.');
        if (dot && strcasecmp(dot + 1, ERROR_NAME) == 0)
            (void)MISREAD(reader, "error is what verify sets; choose another name");
    }
}

static void read_output_keys(struct reader *reader)
{
    const struct section *section = &reader->spec->sections[0];
    for (size_t i = 0; i < section->entry_count; i++) {
        reader->entry = &section->entries[i];
        read_output_key(reader);
    }
}

void spec_declare_buffers(struct workload_spec *spec, const struct strings *lines,
                          struct diagnostics *diagnostics)
{
    struct reader reader = {.spec = spec, .diagnostics = diagnostics};
    spec->buffers = (struct buffer_specs){0};
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i], *equals = strchr(line, '=');
        struct entry *entry = arena_take(&spec->arena, 1, sizeof *entry);
        *entry = *spec->problem;
        entry->value = arena_copy(&spec->arena, skip_blanks(equals + 1));
        reader.entry = entry;
        read_buffers(&reader, keep_text(&reader, line, (size_t)(equals - line)));
    }
    read_output_keys(&reader);
}

void read_workload(struct reader *reader, const struct section *section)
{
    struct workload_spec *spec = reader->spec;
    const struct entry *end = section->entries + section->entry_count;
    bool knows_outputs = true;
    for (reader->entry = section->entries; reader->entry < end; reader->entry++)
        knows_outputs &= read_whole_key(reader);
    read_output_keys(reader);
    if (spec->problem) {
        check_kernelbench_keys(reader);
        refuse_clashing_names(reader, NULL);
        return;
    }
    if ((reader->entry = spec->command_entry) &&
        !(spec->command = read_words(reader, reader->entry->value)).count)
        (void)MISREAD(reader, "has no value; name a program, such as python3 ref.py");
    read_host_code(reader, section);
    if (spec_has_key(spec, KEY_VERIFY))
        refuse_name_of_error(reader);
    if (spec->max_error && !spec_has_key(spec, KEY_VERIFY)) {
        reader->entry = expression_entry(spec->max_error);
        (void)MISREAD(reader, "is the limit for verify, which this workload lacks");
    }
    if (knows_outputs)
        check_source_of_truth(reader);
    refuse_clashing_names(reader, NULL);
}

void read_reference(struct reader *reader)
{
    struct workload_spec *spec = reader->spec;
    if (!(reader->entry = spec->reference_entry))
        return;
    const struct variant_spec *named = variant_spec(spec, reader->entry->value);
    if (named) {
        spec->reference = arena_take(&spec->arena, 1, sizeof *named);
        *spec->reference = *named;
        return;
    }
    struct strings known = {0};
    for (size_t i = 0; i < spec->variant_count; i++)
        *ADD_TO(reader, known.items, known.count) = (char *)spec->variants[i].name;
    diagnose_unknown(reader->diagnostics, reader->entry->place, reader->entry->key, "variant",
                     reader->entry->value, &known);
}

/* A results folder, given as run.json, config.ini and cases.jsonl with form feeds between them:
 * whatever is read can be shown and exported. */
#include "fuzz.h"

#include "present/present.h"
#include "util/memory.h"

static void write_folder(const uint8_t *data, const uint8_t *end)
{
    static const char *const names[] = {"run.json", "config.ini", "cases.jsonl"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const uint8_t *feed = memchr(data, '\f', (size_t)(end - data));
        const size_t size = (size_t)((feed ? feed : end) - data);
        FILE *file = fopen(names[i], "w");
        REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
        data = feed ? feed + 1 : end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const writers[])(FILE *, const struct study *) = {
        export_markdown, export_latex, export_csv,    export_json,
        export_gbench,   export_t4,    export_methods};
    write_folder(data, data + size);
    struct results *results = results_read(".", NULL);
    if (!results)
        return 0;
    struct study *study = study_new(results);
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere);
    present_study(nowhere, study, STUDY_WHOLE);
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        writers[i](nowhere, study);
    fclose(nowhere);
    study_free(study);
    results_free(results);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* Nearly every blind edit only breaks the JSON, so most edits replace one field's value. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const values[] = {"null",
                                         "0",
                                         "1",
                                         "2",
                                         "-1",
                                         "1e308",
                                         "1e-308",
                                         "3e9",
                                         "9223372036854775807",
                                         "true",
                                         "[]",
                                         "{}",
                                         "[{}]",
                                         "[null,-1]",
                                         "\"\"",
                                         "\"ok\"",
                                         "\"a\"",
                                         "\"skipped\"",
                                         "\"search\"",
                                         "\"final\"",
                                         "\"gpu/x\"",
                                         "\"all\"",
                                         "\"%n\\u0000\\n\\u00e9\""};
    const size_t from = size ? (size_t)rand_r(&seed) % size : 0;
    uint8_t *key_end = rand_r(&seed) % 4 ? memmem(data + from, size - from, "\":", 2) : NULL;
    const char *value = values[(size_t)rand_r(&seed) % COUNT_OF(values)];
    const size_t length = strlen(value);
    if (!key_end || size + length > room)
        return LLVMFuzzerMutate(data, size, room);
    uint8_t *start = key_end + 2, *end = start;
    for (int depth = 0; end < data + size && (depth || !strchr(",}", *end)); end++)
        depth += (*end == '{' || *end == '[') - (*end == '}' || *end == ']');
    memmove(start + length, end, (size_t)(data + size - end));
    for (size_t i = 0; i < length; i++)
        start[i] = (uint8_t)value[i];
    return size + length - (size_t)(end - start);
}

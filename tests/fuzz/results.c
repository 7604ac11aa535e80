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
        present_study, export_markdown, export_latex, export_csv, export_json, export_gbench};
    write_folder(data, data + size);
    struct results *results = results_read(".", NULL);
    if (!results)
        return 0;
    struct study *study = study_new(results);
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere);
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        writers[i](nowhere, study);
    fclose(nowhere);
    study_free(study);
    results_free(results);
    return 0;
}

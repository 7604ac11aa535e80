#include "results/importer.h"

#include "results/folder_files.h"
#include "results/folder_writer.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define CONFIG_TEXT "; These results were imported, so there is nothing to run again.\n"

/* The folder held none of these files before, or it would have been refused. */
static void remove_results(const char *folder, bool is_new)
{
    for (const struct folder_file *file = folder_files; file->name; file++) {
        char *path = format_text("%s/%s", folder, file->name);
        unlink(path);
        free(path);
    }
    if (is_new)
        rmdir(folder);
}

static enum exit_status write_folder(const struct importer *importer)
{
    const struct import_request *request = importer->request;
    struct strbuf lines = {0};
    size_t case_count = 0;
    for (size_t i = 0; i < json_array_size(importer->records); i++) {
        const json_t *record = json_array_get(importer->records, i);
        char *line = json_dumps(record, JSON_COMPACT | JSON_USUAL_PRECISION);
        strbuf_format(&lines, "%s\n", line);
        free(line);
        case_count += !text_equal(get_text(record, "phase"), "search");
    }
    const bool is_new = !is_folder(request->out);
    struct folder folder = {.cases = -1};
    enum exit_status status = EXIT_FINE;
    for (size_t i = 0; i < json_array_size(importer->hosts) && status == EXIT_FINE; i++) {
        struct host *host = host_read(json_array_get(importer->hosts, i));
        host_note_version(host, request->tag, request->commit);
        if (i == 0)
            status = folder_open(&folder, &(struct folder_request){.out = request->out,
                                                                   .config_text = CONFIG_TEXT,
                                                                   .case_count = case_count,
                                                                   .host = host});
        else
            run_file_add_host(&folder.run, host);
        host_free(host);
    }
    if (status == EXIT_FINE &&
        !(folder_save_run(&folder) && folder_write(folder.path, CASES_FILE, strbuf_text(&lines))))
        status = EXIT_CASE_FAILED;
    if (status == EXIT_CASE_FAILED)
        remove_results(folder.path, is_new);
    folder_close(&folder);
    strbuf_free(&lines);
    return status;
}

static bool used_every_rename(const struct importer *importer)
{
    const struct strings *renames = importer->request->renames;
    for (size_t i = 0; i < renames->count; i++)
        if (!map_get(&importer->renamed, renames->items[i]))
            return importer_refuse(importer, "--rename %s names none of its keys",
                                   renames->items[i]);
    return true;
}

static bool read_file_as(struct importer *importer, bool (*read)(struct importer *, json_t *))
{
    const char *path = importer->request->file;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    importer->stem = importer->request->name
                         ? importer->request->name
                         : arena_format(&importer->arena, "%.*s", (int)strcspn(name, "."), name);
    json_t *root = importer_read_file(importer);
    const bool is_sound =
        root && read(importer, root) &&
        (json_array_size(importer->records) || importer_refuse(importer, "it holds no result"));
    json_decref(root);
    return is_sound && used_every_rename(importer);
}

enum exit_status import_results(const struct import_request *request)
{
    static const struct {
        const char *name;
        bool (*read)(struct importer *importer, json_t *root);
    } formats[] = {{"gbench", import_gbench}, {"nvbench", import_nvbench}, {"t4", import_t4}};
    size_t format = 0;
    while (format < COUNT_OF(formats) && strcasecmp(formats[format].name, request->format) != 0)
        format++;
    if (format == COUNT_OF(formats)) {
        complain("there is no format '%s'; --format takes gbench, nvbench or t4", request->format);
        return EXIT_BAD_INPUT;
    }
    struct import_request spelt = *request;
    spelt.format = formats[format].name;
    struct importer importer = {.request = &spelt, .hosts = json_array(), .records = json_array()};
    const enum exit_status status =
        read_file_as(&importer, formats[format].read) ? write_folder(&importer) : EXIT_BAD_INPUT;
    json_decref(importer.hosts);
    json_decref(importer.records);
    map_free(&importer.renamed);
    arena_free(&importer.arena);
    return status;
}

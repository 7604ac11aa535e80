#include "chart/gnuplot/render.h"

#include "util/arena.h"
#include "util/files.h"
#include "util/program.h"
#include "util/scan.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_PROCESSES = 8,
    LARGEST_SVG = 64 << 20,
    SPARE_BYTES = 64 << 10
};

/* The private folder in which gnuplot runs. */
struct render_folder {
    struct charts *charts;
    const char *path;
    struct arena arena;
};

static const char *path_in(struct render_folder *folder, const char *stem, const char *ending)
{
    return arena_format(&folder->arena, "%s/%s%s", folder->path, stem, ending);
}

static bool write_scripts(struct render_folder *folder)
{
    for (size_t i = 0; i < folder->charts->count; i++) {
        const struct chart *chart = &folder->charts->items[i];
        const int file = open(path_in(folder, chart->stem, ".gp"),
                              O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        const bool written = file >= 0 && write_all(file, chart->script, strlen(chart->script));
        if (file < 0 || close(file) != 0 || !written) {
            complain("cannot write %s.gp: %s", chart->stem, strerror(errno));
            return false;
        }
    }
    return true;
}

/* One gnuplot draws every `stride`th chart from `first`, since finding the fonts costs it as much
 * as a chart does. */
static struct program start_batch(const struct render_folder *folder, size_t first, size_t stride)
{
    struct strings words = strings_split("gnuplot --default-settings", " ");
    for (size_t i = first; i < folder->charts->count; i += stride)
        strings_format(&words, "./%s.gp", folder->charts->items[i].stem);
    const struct program batch =
        program_start(&words, (struct program_options){.folder = folder->path});
    strings_free(&words);
    return batch;
}

static bool finish_batch(struct program *batch)
{
    const bool succeeded = program_finish(batch);
    struct strings lines = strings_split(batch->output, "\n");
    if (batch->status)
        complain("gnuplot failed: %s", WIFSIGNALED(batch->status)
                                           ? strsignal(WTERMSIG(batch->status))
                                       : lines.count ? trim(lines.items[lines.count - 1], " \t")
                                                     : "it gave no reason");
    strings_free(&lines);
    free(batch->output);
    return succeeded;
}

static size_t count_processes(size_t charts)
{
    cpu_set_t allowed;
    const size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    const size_t most = cores < MOST_PROCESSES ? cores : MOST_PROCESSES;
    return charts < most ? charts : most;
}

/* gnuplot does not report a failed write, so test for a full disk by writing a file after it. */
static bool disk_had_room(struct render_folder *folder)
{
    const bool written = replace_file(path_in(folder, ".spare", ""),
                                      arena_take(&folder->arena, SPARE_BYTES, 1), SPARE_BYTES);
    if (!written)
        complain("cannot write the pictures: %s", strerror(errno));
    return written;
}

static enum drawing run_gnuplot(struct render_folder *folder)
{
    struct program batches[MOST_PROCESSES];
    const size_t wanted = count_processes(folder->charts->count);
    size_t started = 0;
    int error = 0;
    for (; started < wanted && !error; started++) {
        batches[started] = start_batch(folder, started, wanted);
        error = batches[started].start_error;
    }
    bool fine = true;
    for (size_t i = 0; i < started; i++)
        fine &= finish_batch(&batches[i]);
    if (error == ENOENT)
        return DRAWING_LACKS_GNUPLOT;
    if (error)
        complain("cannot start gnuplot: %s", strerror(error));
    return fine && disk_had_room(folder) ? DRAWING_DONE : DRAWING_FAILED;
}

static bool is_script(const char *name)
{
    return text_equal(strrchr(name, '.'), ".gp");
}

/* Empties and removes the private folder. A failed gnuplot may have left half a picture. */
static bool move_out(struct render_folder *folder, const char *target, bool scripts, bool pictures)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder->path, &entries, NULL, NULL);
    bool fine = count >= 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *from = path_in(folder, name, "");
        const char *to = arena_format(&folder->arena, "%s/%s", target, name);
        if (*name != '.' && (is_script(name) ? scripts : pictures) && rename(from, to) != 0) {
            complain("cannot write %s: %s", to, strerror(errno));
            fine = false;
        }
        unlink(from);
        free(entries[i]);
    }
    free(entries);
    rmdir(folder->path);
    return fine;
}

static enum drawing draw_and_move(struct render_folder *folder, const char *target, bool keep_files)
{
    const bool written = write_scripts(folder);
    const enum drawing drawing = written ? run_gnuplot(folder) : DRAWING_FAILED;
    for (size_t i = 0; i < folder->charts->count && drawing == DRAWING_DONE; i++)
        folder->charts->items[i].svg =
            read_file(path_in(folder, folder->charts->items[i].stem, ".svg"), LARGEST_SVG, NULL);
    return move_out(folder, target, keep_files && written, keep_files && drawing == DRAWING_DONE)
               ? drawing
               : DRAWING_FAILED;
}

enum drawing draw_charts(struct charts *charts, const char *target, bool keep_files)
{
    if (charts->count == 0)
        return DRAWING_DONE;
    struct render_folder folder = {.charts = charts};
    int hold = -1;
    if (make_folders(target)) {
        remove_abandoned_drafts(target);
        hold = hold_drafts(target);
        folder.path = mkdtemp(
            (char *)arena_format(&folder.arena, "%s/" DRAFT_FOLDER_PREFIX "XXXXXX", target));
    }
    if (!folder.path)
        complain("cannot write in %s: %s", target, strerror(errno));
    const enum drawing drawing =
        folder.path ? draw_and_move(&folder, target, keep_files) : DRAWING_FAILED;
    if (hold >= 0)
        close(hold);
    arena_free(&folder.arena);
    return drawing;
}

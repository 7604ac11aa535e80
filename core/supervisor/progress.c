#include "supervisor/progress.h"

#include "util/clock.h"
#include "util/number_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SECONDS_BETWEEN_LINES 2.0

enum {
    BAR_WIDTH = 20,
    USUAL_COLUMNS = 80
};

void progress_start(struct progress *progress, size_t total)
{
    *progress = (struct progress){.total = total,
                                  .start = seconds_now(),
                                  .on_terminal =
                                      isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")};
}

static struct short_text time_left(const struct progress *progress)
{
    struct short_text out = {""};
    const double done = (double)progress->done + progress->part;
    const double elapsed = seconds_now() - progress->start;
    if (done <= 0 || elapsed < 1)
        return out;
    const double left = elapsed / done * ((double)progress->total - done);
    const bool in_minutes = left >= 100;
    snprintf(out.text, sizeof out.text, ", about %.0f %s left", in_minutes ? left / 60 : left + 0.5,
             in_minutes ? "min" : "s");
    return out;
}

static void draw_bar(const struct progress *progress, const char *line)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const double share =
        progress->total ? ((double)progress->done + progress->part) / (double)progress->total : 1;
    char *whole = format_text("[%-*.*s] %s", BAR_WIDTH, (int)(share * BAR_WIDTH),
                              "====================", line);
    int width = (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1;
    if ((size_t)width < strlen(whole))
        while (width > 0 && (whole[width] & 0xc0) == 0x80)
            width--;
    fprintf(stderr, "\r%.*s\033[K", width, whole);
    free(whole);
}

void progress_show(struct progress *progress, const char *format, ...)
{
    if (!progress->on_terminal && seconds_now() < progress->last_line + SECONDS_BETWEEN_LINES)
        return;
    progress->last_line = seconds_now();
    va_list arguments;
    va_start(arguments, format);
    char *doing = vformat_text(format, arguments);
    va_end(arguments);
    char *line = format_text("%zu/%zu%s: %s", progress->done, progress->total,
                             time_left(progress).text, doing);
    char *clean = clean_text(line);
    const char *mark = getenv("PERFLAB_PROGRESS_MARK"); /* the Python package's */
    if (progress->on_terminal)
        draw_bar(progress, clean);
    else
        fprintf(stderr, "%s%s\n", mark ? mark : "", clean);
    free(clean);
    free(line);
    free(doing);
}

void progress_clear(const struct progress *progress)
{
    if (progress->on_terminal)
        fputs("\r\033[K", stderr);
}

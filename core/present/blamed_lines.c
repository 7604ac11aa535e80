#include "present/blamed_lines.h"

#include "present/diagnosis.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOTABLE_LOSS 0.1

static int by_falling_blame(const void *first, const void *second)
{
    const struct blamed_line *a = first, *b = second;
    return a->blame != b->blame ? ORDER(b->blame, a->blame) : ORDER(a->line, b->line);
}

/* The cause that takes much of a line's time, and enough of the call's to be named. */
static enum cause main_cause(const struct hot_line *line)
{
    enum cause main = 0;
    for (enum cause cause = 0; cause < CAUSE_SERIAL; cause++)
        main = line->lost[cause] > line->lost[main] ? cause : main;
    return line->lost[main] >= fmax(NOTABLE_LOSS, line->share / 3) ? main : NO_CAUSE;
}

bool has_line(const char *limiter)
{
    return !text_equal(limiter, "launch") && !text_equal(limiter, "host");
}

struct blamed_lines blamed_lines_of(const struct outcome *outcome)
{
    const struct hot_lines *lines = &outcome_sampled_round(outcome)->lines;
    struct blamed_lines blamed = {0};
    if (!lines->count || !outcome_is_sound(outcome))
        return blamed;
    const struct diagnosis diagnosis = diagnosis_of(outcome);
    enum cause limiting = 0;
    while (limiting < CAUSE_COUNT && !text_equal(cause_names[limiting].limiter, diagnosis.limiter))
        limiting++;
    bool is_located = false;
    for (size_t i = 0; limiting != NO_CAUSE && i < lines->count; i++)
        is_located |= lines->items[i].lost[limiting] > 0;
    /* A limiter such as a small grid holds back every line of a kernel. */
    const bool is_of_all =
        !diagnosis.is_fault || (outcome->record->gpu && !is_located && has_line(diagnosis.limiter));
    for (size_t i = 0; i < lines->count; i++) {
        const struct hot_line *line = &lines->items[i];
        const bool is_in_kernel =
            !diagnosis.kernel || text_equal(line->function, diagnosis.kernel->name);
        const double lost = is_located ? line->lost[limiting] : 0;
        const bool is_limited = lost > 0 && lost >= line->share / 8;
        /* Near a roof, the faults that the traces show cost nothing. */
        const enum cause cause = is_limited           ? limiting
                                 : diagnosis.is_fault ? main_cause(line)
                                                      : NO_CAUSE;
        *APPEND(blamed.items, blamed.count) =
            (struct blamed_line){line,
                                 .cause = cause != NO_CAUSE           ? cause_names[cause].limiter
                                          : is_of_all && is_in_kernel ? diagnosis.limiter
                                                                      : "unknown",
                                 .is_at_fault = cause < CAUSE_IMBALANCE || cause == CAUSE_PRECISION,
                                 .blame = 2 * is_in_kernel + (is_limited ? 1 + lost : line->share)};
    }
    qsort(blamed.items, blamed.count, sizeof *blamed.items, by_falling_blame);
    return blamed;
}

void add_function_name(struct strbuf *to, const char *name)
{
    int depth = 0;
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    for (const char *at = name; *at && !starts_with(at, " [clone"); at++) {
        depth += *at == '<' || *at == '(';
        if (depth <= 0)
            strbuf_format(to, "%c", *at);
        depth -= *at == '>' || *at == ')';
    }
}

void add_line_place(struct strbuf *to, const struct hot_line *line)
{
    if (line->line)
        strbuf_format(to, "%s:%d%s", line->file, line->line, *line->function ? " (in " : "");
    add_function_name(to, line->function);
    if (line->line)
        strbuf_add(to, *line->function ? ")" : "");
    else
        strbuf_format(to, "%s%s", *line->function ? " in " : "", line->file);
}

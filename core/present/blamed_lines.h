/* A case's hot lines, each with the cause that its diagnosis supports. */
#ifndef PERFLAB_PRESENT_BLAMED_LINES_H
#define PERFLAB_PRESENT_BLAMED_LINES_H

#include "results/study.h"
#include "util/strbuf.h"

struct blamed_lines {
    struct blamed_line {
        const struct hot_line *line;
        const char *cause; /* a limiter */
        bool is_at_fault;  /* its instruction is */
        double blame;      /* orders them */
    } * items;
    size_t count;
};

/* The line that matters most comes first. The caller frees `items`. */
struct blamed_lines blamed_lines_of(const struct outcome *outcome);
/* Adds "mm.c:12", "mm.c:12 (in expf)" or "dgemm_kernel in libblas.so". */
void add_line_place(struct strbuf *to, const struct hot_line *line);
/* Without its template arguments and parameters, which in C++ may fill several lines. */
void add_function_name(struct strbuf *to, const char *name);
/* False for a limiter that lies outside the kernels. */
bool has_line(const char *limiter);

#endif

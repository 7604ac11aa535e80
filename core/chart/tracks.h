/* Cases sorted into series, each with its label and look. */
#ifndef PERFLAB_CHART_TRACKS_H
#define PERFLAB_CHART_TRACKS_H

#include "chart/subject.h"

/* The cases that differ only in x. */
struct track {
    const char *name;    /* the variant: "cpu/blas, 16 threads" */
    const char *setting; /* all else that tells it from the others: "laptop, f32" */
    const char *label;   /* both */
    struct look look;
    bool lacks_x;
    struct picks picks; /* in the order of x, if that is a number */
};

struct tracks {
    struct track *items;
    size_t count;
};

/* `step` is how many variations each track needs: two if it has a twin for transfers. */
struct tracks find_tracks(struct subject *subject, int step);
void tracks_free(struct tracks *tracks);

/* MARK_LINE becomes MARK_LEVEL for a track that lacks x. */
enum mark track_mark(const struct track *track, enum mark usual);

/* An entry for each track, or for each variant and each setting where that is shorter. */
void add_track_legend(struct figure *figure, const struct tracks *tracks, enum mark mark);

/* A case's x as a number; NaN if it has none. */
double x_of(const struct pick *pick, const struct roles *roles);

/* The same for a variant in every chart of these results. */
int look_of_variant(const struct subject *subject, const char *variant);

#endif

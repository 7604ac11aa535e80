#include "chart/layout/style.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BASE_STYLE "paper"

enum {
    LARGEST_STYLE = 1 << 20
};

struct style_pin {
    char *variant;
    int number;
};

struct strings shipped_styles(void)
{
    return strings_split(BASE_STYLE " paper-wide slides grey", " ");
}

struct strings chosen_styles(const char *option)
{
    return strings_split(option ? option : getenv("PERFLAB_STYLE"), ",");
}

static void read_pins(struct style *style, const char *text)
{
    char *rest = NULL;
    const long number = strtol(text, &rest, 10);
    if (*rest != ':' || number < 1 || number > SERIES_STYLE_COUNT)
        return;
    struct strings variants = strings_split(rest + 1, " \t,");
    for (size_t i = 0; i < variants.count; i++)
        *APPEND(style->pins, style->pin_count) =
            (struct style_pin){copy_text(variants.items[i]), (int)number};
    strings_free(&variants);
}

static bool read_line(struct style *style, const char *path, const char *line)
{
    const struct {
        const char *name;
        double *value, least, most;
    } numbers[] = {{"width", &style->width, SHORTEST_SIDE, LONGEST_SIDE},
                   {"height", &style->height, SHORTEST_SIDE, LONGEST_SIDE},
                   {"least_frame", &style->least_frame, 0.5, LONGEST_SIDE},
                   {"font_size", &style->font_size, 4, 72},
                   {"font_width", &style->font_width, 0.5, 2},
                   {"marker_size", &style->marker_size, 0, 40},
                   {"bar_patterns", &style->bar_patterns, 0, 1}};
    static const char pin[] = "# look ";
    if (starts_with(line, pin))
        read_pins(style, line + strlen(pin));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!starts_with(line, numbers[i].name))
            continue;
        const char *equals = line + strlen(numbers[i].name);
        equals += strspn(equals, " \t");
        if (*equals != '=')
            continue;
        char *rest = NULL;
        const double value = *numbers[i].value = strtod(equals + 1, &rest);
        rest += strspn(rest, " \t");
        if ((*rest && *rest != '#') || !(value >= numbers[i].least && value <= numbers[i].most)) {
            complain("%s: %s must be a plain number from %g to %g, on a line of its own", path,
                     numbers[i].name, numbers[i].least, numbers[i].most);
            return false;
        }
    }
    return true;
}

static char *layer_path(const char *layer, const struct strings *shipped)
{
    if (strings_find(shipped, layer) < 0)
        return copy_text(layer);
    char *folder = path_of_data("plots/styles");
    char *path = format_text("%s/%s.gp", folder, layer);
    free(folder);
    return path;
}

static bool add_layer(struct style *style, const char *layer)
{
    struct strings shipped = shipped_styles();
    char *path = layer_path(layer, &shipped);
    char *code = read_file(path, LARGEST_STYLE, NULL);
    bool fine = code != NULL;
    if (code) {
        struct strings lines = strings_split(code, "\r\n");
        for (size_t i = 0; fine && i < lines.count; i++)
            fine = read_line(style, path, trim(lines.items[i], " \t"));
        strings_free(&lines);
        char *joined = format_text("%s%s\n", style->code, code);
        free(style->code);
        style->code = joined;
    } else {
        const char *cause = strerror(errno);
        char *list = strings_join(&shipped, ", ");
        complain("cannot read the style %s: %s; a style is a file or one of %s", path, cause, list);
        free(list);
    }
    free(code);
    free(path);
    strings_free(&shipped);
    return fine;
}

bool style_load(struct style *style, const struct strings *layers)
{
    *style = (struct style){.code = copy_text("")};
    bool fine = add_layer(style, BASE_STYLE);
    for (size_t i = 0; fine && i < layers->count; i++)
        if (i > 0 || !text_equal(layers->items[i], BASE_STYLE))
            fine = add_layer(style, layers->items[i]);
    return fine;
}

void style_free(struct style *style)
{
    for (size_t i = 0; i < style->pin_count; i++)
        free(style->pins[i].variant);
    free(style->pins);
    free(style->code);
}

int style_pinned_number(const struct style *style, const char *variant)
{
    for (size_t i = style->pin_count; i-- > 0;)
        if (text_equal(style->pins[i].variant, variant))
            return style->pins[i].number;
    return 0;
}

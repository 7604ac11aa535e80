/* readelf, which comes with every compiler's linker, does the decoding. */
#include "worker/compile/debug_info.h"

#include "util/scan.h"
#include "worker/compile/compilers.h"

#include <stdlib.h>
#include <strings.h>

enum encoding {
    ENCODING_BOOLEAN = 2,
    ENCODING_COMPLEX = 3,
    ENCODING_FLOAT = 4,
    ENCODING_SIGNED = 5,
    ENCODING_SIGNED_CHARACTER = 6,
    ENCODING_UNSIGNED = 7,
    ENCODING_UNSIGNED_CHARACTER = 8
};

/* Such as "type        : <0x2d>" or "name : (indirect string, offset: 0x5): float". */
static void read_attribute(struct debug_entry *entry, char *name)
{
    char *value = strchr(name, ':');
    if (!value)
        return;
    value = trim(value + 1, BLANKS);
    name[strcspn(name, " :")] = '\0';
    const char *text = strstr(value, "): ") ? strstr(value, "): ") + 3 : value;
    if (text_equal(name, "name"))
        entry->name = text;
    else if (text_equal(name, "linkage_name"))
        entry->linkage_name = text;
    else if (text_equal(name, "type"))
        entry->type = strtoul(value + strcspn(value, DIGITS), NULL, 0);
    else if (text_equal(name, "byte_size"))
        entry->bytes = strtoul(value, NULL, 0);
    else if (text_equal(name, "encoding"))
        entry->encoding = strtoul(value, NULL, 0);
    entry->is_dereferenced |= text_equal(name, "location") && strstr(value, "DW_OP_deref)");
    entry->is_artificial |= text_equal(name, "artificial");
    entry->is_vector |= text_equal(name, "GNU_vector");
    entry->is_main |= text_equal(name, "main_subprogram");
    entry->is_declaration |= text_equal(name, "declaration");
    entry->has_descriptor |= text_equal(name, "data_location");
    entry->is_allocatable |= text_equal(name, "allocated") || text_equal(name, "associated");
}

bool debug_info_read(struct build_context *context, const char *object, struct debug_info *info)
{
    struct strings words = {0};
    add_words(&words, "readelf --debug-dump=info");
    strings_add(&words, object);
    char *dump = (char *)build_run(context, &words, context->folder, "readelf fails");
    if (!dump)
        return false;
    size_t most = 0;
    for (const char *at = dump; (at = strstr(at, "(DW_TAG_")); at++)
        most++;
    *info = (struct debug_info){arena_take(&context->arena, most + 1, sizeof *info->entries), 0};
    for (char *line = NULL; (line = strsep(&dump, "\n"));) {
        char *tag = strstr(line, "(DW_TAG_"), *attribute = strstr(line, "DW_AT_");
        if (attribute && info->count) {
            read_attribute(&info->entries[info->count - 1], attribute + strlen("DW_AT_"));
        } else if (tag && starts_with(line, " <")) {
            /* " <1><2d>: Abbrev Number: 2 (DW_TAG_base_type)" */
            char *end = NULL;
            struct debug_entry *entry = &info->entries[info->count++];
            entry->depth = (int)strtol(line + 2, &end, 10);
            entry->offset = strtoul(end + strspn(end, "<>"), NULL, 16);
            entry->tag = trim(tag + strlen("(DW_TAG_"), ")");
        }
    }
    return true;
}

bool debug_is(const struct debug_entry *entry, const char *tag)
{
    return entry && text_equal(entry->tag, tag);
}

const struct debug_entry *debug_type(const struct debug_info *info, const struct debug_entry *entry,
                                     bool *is_const)
{
    const struct debug_entry *type = NULL;
    for (size_t i = 0; entry->type && i < info->count && !type; i++)
        type = info->entries[i].offset == entry->type ? &info->entries[i] : NULL;
    if (is_const)
        *is_const |= debug_is(type, "const_type");
    return debug_is(type, "typedef") || debug_is(type, "const_type") ||
                   debug_is(type, "volatile_type") || debug_is(type, "restrict_type") ||
                   debug_is(type, "atomic_type")
               ? debug_type(info, type, is_const)
               : type;
}

const struct debug_entry *debug_next_child(const struct debug_info *info,
                                           const struct debug_entry *parent,
                                           const struct debug_entry *child)
{
    const struct debug_entry *end = info->entries + info->count;
    for (child = (child ? child : parent) + 1; child < end && child->depth > parent->depth; child++)
        if (child->depth == parent->depth + 1)
            return child;
    return NULL;
}

static enum perflab_type_class class_of_base_type(const struct debug_entry *type)
{
    if (text_equal(type->name, "char") ||
        (type->name && strncasecmp(type->name, "integer", 7) == 0))
        return PERFLAB_CLASS_INTEGER;
    switch (type->encoding) {
    case ENCODING_BOOLEAN:
        return PERFLAB_CLASS_BOOL;
    case ENCODING_COMPLEX:
        return PERFLAB_CLASS_COMPLEX;
    case ENCODING_FLOAT:
        return text_equal(type->name, "__bf16") ? PERFLAB_CLASS_BRAIN_FLOAT : PERFLAB_CLASS_REAL;
    case ENCODING_SIGNED:
    case ENCODING_SIGNED_CHARACTER:
        return PERFLAB_CLASS_SIGNED;
    case ENCODING_UNSIGNED:
    case ENCODING_UNSIGNED_CHARACTER:
        return PERFLAB_CLASS_UNSIGNED;
    default:
        return PERFLAB_CLASS_ANY;
    }
}

struct perflab_declared debug_declared(const struct debug_entry *type)
{
    if (!type)
        return (struct perflab_declared){.passing = PERFLAB_PASS_VOID};
    struct perflab_declared declared = {.bytes = type->bytes};
    declared.type_class = debug_is(type, "base_type")             ? class_of_base_type(type)
                          : debug_is(type, "enumeration_type")    ? PERFLAB_CLASS_INTEGER
                          : debug_is(type, "pointer_type")        ? PERFLAB_CLASS_POINTER
                          : text_equal(type->name, "CUstream_st") ? PERFLAB_CLASS_STREAM
                                                                  : PERFLAB_CLASS_ANY;
    declared.bytes = declared.type_class == PERFLAB_CLASS_POINTER ? sizeof(void *) : declared.bytes;
    declared.passing = declared_type(declared) ? PERFLAB_PASS_VALUE : PERFLAB_PASS_OTHER;
    return declared;
}

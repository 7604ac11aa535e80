#include "worker/compile/fortran_procedures.h"

#include "util/files.h"
#include "util/memory.h"
#include "worker/compile/accepted_flags.h"
#include "worker/compile/debug_info.h"
#include "worker/compile/fortran_sources.h"

#include <stdlib.h>

static struct perflab_declared declared_of(const struct debug_info *info,
                                           const struct debug_entry *parameter)
{
    const struct debug_entry *type = debug_type(info, parameter, NULL);
    if (!debug_is(type, "array_type")) {
        struct perflab_declared declared = debug_declared(type);
        if (declared.passing == PERFLAB_PASS_VALUE && parameter->is_dereferenced)
            declared.passing = PERFLAB_PASS_REFERENCE;
        return declared;
    }
    struct perflab_declared declared = debug_declared(debug_type(info, type, NULL));
    for (const struct debug_entry *child = NULL; (child = debug_next_child(info, type, child));)
        declared.rank += debug_is(child, "subrange_type");
    const bool has_assumed_rank = type->has_descriptor && declared.rank == 0;
    if (declared.passing != PERFLAB_PASS_VALUE || type->is_allocatable || has_assumed_rank ||
        declared.rank > MAX_RANK)
        declared.passing = PERFLAB_PASS_OTHER;
    else
        declared.passing = type->has_descriptor ? PERFLAB_PASS_SHAPED : PERFLAB_PASS_ARRAY;
    return declared;
}

/* From version 12 on, gfortran gives a bind(C) procedure the C descriptor `_x` in place of the
 * argument `x`, which becomes a local variable. */
static struct perflab_declared behind_descriptor(const struct debug_info *info,
                                                 const struct debug_entry *procedure,
                                                 const char *name)
{
    for (const struct debug_entry *child = NULL;
         (child = debug_next_child(info, procedure, child));)
        if (debug_is(child, "variable") && text_equal(child->name, name) &&
            declared_of(info, child).passing == PERFLAB_PASS_SHAPED)
            return declared_of(info, child);
    return (struct perflab_declared){.passing = PERFLAB_PASS_OTHER};
}

static struct perflab_signature signature_of(const struct debug_info *info,
                                             const struct debug_entry *procedure)
{
    struct perflab_signature signature = {.result =
                                              debug_declared(debug_type(info, procedure, NULL))};
    for (const struct debug_entry *child = NULL;
         (child = debug_next_child(info, procedure, child));) {
        if (!debug_is(child, "formal_parameter") || !child->name ||
            signature.count == MAX_ARGUMENTS)
            continue;
        /* The compiler's own, such as the length of a string, begin with an underscore. */
        if (*child->name != '_')
            signature.parameters[signature.count++] = declared_of(info, child);
        else if (!child->is_artificial && debug_is(debug_type(info, child, NULL), "structure_type"))
            signature.parameters[signature.count++] =
                behind_descriptor(info, procedure, child->name + 1);
    }
    return signature;
}

static const char *binding_of(const struct debug_entry *entry)
{
    const char *linked = entry->linkage_name ? entry->linkage_name : entry->name;
    const bool is_usual =
        starts_with(linked, entry->name) && text_equal(linked + strlen(entry->name), "_");
    return is_usual ? NULL : linked;
}

static bool list_from_dwarf(struct build_context *context, const char *source,
                            struct procedures *all)
{
    const char *object = build_new_name(context, ".o");
    const char *flags = arena_format(&context->arena, "-c -O0 -g %s",
                                     accepted_flags(context, LANGUAGE_FORTRAN, PROBE_FLAGS));
    struct debug_info info;
    if (!fortran_run(context, source, flags, object) || !debug_info_read(context, object, &info))
        return false;
    const char *module = NULL;
    for (const struct debug_entry *entry = info.entries; entry < info.entries + info.count;
         entry++) {
        /* A submodule is MODULE.NAME to gfortran, and MODULE@NAME to ifx. */
        if (entry->depth == 1)
            module = debug_is(entry, "module") && entry->name
                         ? arena_format(&context->arena, "%.*s", (int)strcspn(entry->name, ".@"),
                                        entry->name)
                         : NULL;
        if (debug_is(entry, "subprogram") && entry->name && entry->depth == (module ? 2 : 1) &&
            !entry->is_main && !entry->is_artificial && !entry->is_declaration)
            *APPEND(all->items, all->count) = (struct procedure){
                entry->name, module, module ? NULL : binding_of(entry), signature_of(&info, entry)};
    }
    return true;
}

static bool list_from_fir(struct build_context *context, const char *source, struct procedures *all)
{
    if (!fortran_run(context, source, "-S -O0 -save-temps", build_new_name(context, ".s")))
        return false;
    const char *name = basename(source);
    const char *path = arena_format(&context->arena, "%s/%.*s-fir.mlir", context->folder,
                                    (int)(strrchr(name, '.') - name), name);
    char *fir = read_file(path, SIZE_MAX / 2, NULL);
    if (!fir)
        return build_fail(context, COMPILE_FAILED,
                          "the compiler produced no intermediate code for %s", name);
    read_fir_procedures(fir, &context->arena, all);
    free(fir);
    return true;
}

/* flang's DWARF leaves out the arguments that a procedure does not use, and does not say which are
 * passed by value. It alone has options for MLIR. */
bool list_procedures(struct build_context *context, const char *source, struct procedures *all)
{
    return compiler_accepts(context, LANGUAGE_FORTRAN, "-mmlir --mlir-disable-threading")
               ? list_from_fir(context, source, all)
               : list_from_dwarf(context, source, all);
}

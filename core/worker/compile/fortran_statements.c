/* Writes perflab_statements, as glue.h describes it, in Fortran.
 *
 * The statements stand in a module procedure, so that the bound names hide those of the user's
 * modules. Buffers are its explicit-shape dummy arguments, which unlike pointers need no temporary
 * in an array assignment. Each key is a BLOCK, and so may begin with declarations. */
#include "worker/compile/glue.h"

#include "util/files.h"
#include "worker/compile/accepted_flags.h"
#include "worker/compile/fortran_sources.h"

#include <strings.h>

#define LINK_ARGUMENTS "perflab_sizes, perflab_next, perflab_context"
#define LINK_DECLARATIONS                                                                          \
    "integer(c_int64_t) :: perflab_sizes(8, *)\n"                                                  \
    "type(c_funptr), value :: perflab_next\n"                                                      \
    "type(c_ptr), value :: perflab_context\n"

_Static_assert(MAX_RANK == 8, "as in LINK_DECLARATIONS");

static bool is_argument(const struct bound_name *name)
{
    return name->use <= USE_NUMBER;
}

static const char *type_of(const struct bound_name *name)
{
    return name->use == USE_STREAM ? "type(c_ptr)" : type_in(LANGUAGE_FORTRAN, name->type);
}

/* With -fdefault-integer-8, that is the kind which the user's procedures take. */
static bool is_default_integer(const struct bound_name *name)
{
    return name->use != USE_BUFFER && name->use != USE_STREAM && name->type == PERFLAB_I32;
}

static bool has_own_use(const struct variant_spec *variant)
{
    for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++)
        for (const char *line = variant->statements[key] ? variant->statements[key]->value : NULL;
             line; line = strchr(line + 1, '\n'))
            if (strncasecmp(line + strspn(line, " \t\n"), "use ", 4) == 0)
                return true;
    return false;
}

/* Two may export one name, so statements can choose for themselves. */
static void add_modules(struct strbuf *unit, const struct build_context *context)
{
    if (has_own_use(context->variant))
        return;
    struct strings modules = files_matching(context->folder, "*.mod");
    for (size_t i = 0; i < modules.count; i++) {
        const char *name = basename(modules.items[i]);
        /* flang writes MODULE-SUBMODULE.mod too. */
        if (!strchr(name, '-'))
            strbuf_format(unit, "use %.*s\n", (int)strcspn(name, "."), name);
    }
    strings_free(&modules);
}

static void add_declaration(struct strbuf *unit, const struct bound_name *name, size_t number)
{
    const char *type = is_default_integer(name) ? "integer" : type_of(name);
    unit_add_line_marker(unit, name->place);
    if (name->use == USE_TYPE)
        strbuf_format(unit, "integer, parameter :: %s = %s", name->name, strchr(type, '('));
    else if (name->use == USE_CONSTANT)
        strbuf_format(unit, "%s, parameter :: %s = %s", type, name->name, name->text);
    else if (!is_argument(name))
        strbuf_format(unit, "character(*), parameter :: %s = '%s'", name->name, name->text);
    else
        strbuf_format(unit, "%s, %s :: %s", type,
                      name->use == USE_BUFFER || name->is_result ? "target" : "value", name->name);
    const size_t rank = name->buffer ? seen_shape(name->buffer)->rank : 0;
    for (size_t i = 1; i <= rank; i++)
        strbuf_format(unit, "%sperflab_sizes(%zu, %zu)%s", i == 1 ? "(" : "", i, number + 1,
                      i == rank ? ")" : ", ");
}

static void add_key(struct strbuf *unit, const struct entry *key)
{
    strbuf_add(unit, "block");
    if (key) {
        unit_add_line_marker(unit, key->place);
        strbuf_add(unit, key->value);
        unit_add_line_marker(unit, key->place);
    }
    strbuf_add(unit, key ? "" : "\n");
}

/* The caller has seeded the C library's generator. */
static void add_seeding(struct strbuf *unit)
{
    strbuf_add(unit, "block\ninteger :: perflab_count, perflab_i\n"
                     "intrinsic :: random_seed, int\n"
                     "call random_seed(size=perflab_count)\n"
                     "call random_seed(put=[(int(perflab_rand()), perflab_i=1,perflab_count)])\n"
                     "end block; ");
}

static void add_body(struct strbuf *unit, const struct bound_variant *bound)
{
    const struct bound_names *names = &bound->names;
    strbuf_add(unit, "recursive subroutine perflab_body(" LINK_ARGUMENTS);
    for (size_t i = 0; i < names->count; i++)
        if (is_argument(&names->items[i]))
            strbuf_format(unit, ", &\n %s", names->items[i].name);
    strbuf_add(unit, ")\n" LINK_DECLARATIONS "procedure(perflab_step), pointer :: perflab_ask\n"
                     "integer :: perflab_key");
    for (size_t i = 0; i < names->count; i++)
        add_declaration(unit, &names->items[i], i);
    strbuf_add(unit, "\ncall c_f_procpointer(perflab_next, perflab_ask)\n");
    add_key(unit, bound->variant->statements[KEY_SETUP]);
    strbuf_add(unit, "do; perflab_key = perflab_ask(perflab_context)\n");
    for (int key = KEY_STAGE; key < STATEMENT_KEY_COUNT; key++) {
        strbuf_format(unit, "if (perflab_key == %d) then; ", key);
        if (key == KEY_INIT && bound->variant->statements[key])
            add_seeding(unit);
        add_key(unit, bound->variant->statements[key]);
        strbuf_add(unit, "end block; end if\n");
    }
    strbuf_format(unit, "if (perflab_key == %d) exit\nend do\nend block\nend subroutine\n",
                  KEY_TEARDOWN);
}

static void add_entry_point(struct strbuf *unit, const struct bound_names *names)
{
    struct strbuf pointing = {0}, passed = {0};
    strbuf_add(unit,
               "subroutine perflab_statements(perflab_values, perflab_sizes, perflab_next, &\n"
               " perflab_fail, perflab_context) bind(C)\n" LINK_DECLARATIONS
               "type(c_funptr), value :: perflab_fail\n"
               "type(c_ptr) :: perflab_values(*)\ntype(c_ptr), pointer :: perflab_address\n");
    for (size_t i = 0; i < names->count; i++) {
        const struct bound_name *name = &names->items[i];
        if (!is_argument(name))
            continue;
        strbuf_format(unit, "%s, pointer%s :: perflab_%zu%s\n", type_of(name),
                      name->buffer ? ", contiguous" : "", i, name->buffer ? "(:)" : "");
        if (name->buffer)
            strbuf_format(&pointing,
                          "call c_f_pointer(perflab_values(%zu), perflab_address)\n"
                          "call c_f_pointer(perflab_address, perflab_%zu, "
                          "[product(perflab_sizes(1:%zu, %zu))])\n",
                          i + 1, i, seen_shape(name->buffer)->rank, i + 1);
        else
            strbuf_format(&pointing, "call c_f_pointer(perflab_values(%zu), perflab_%zu)\n", i + 1,
                          i);
        strbuf_format(&passed, ", &\n %sperflab_%zu%s", is_default_integer(name) ? "int(" : "", i,
                      is_default_integer(name) ? ")" : "");
    }
    strbuf_format(unit, "%scall perflab_body(" LINK_ARGUMENTS "%s)\nend subroutine\n",
                  strbuf_text(&pointing), strbuf_text(&passed));
    strbuf_free(&pointing);
    strbuf_free(&passed);
}

bool fortran_statements(struct build_context *context)
{
    struct strbuf unit = {0};
    unit_add_line_marker(&unit, context->variant->place);
    strbuf_add(&unit, "module perflab_code\nuse, intrinsic :: iso_c_binding\n");
    add_modules(&unit, context);
    strbuf_add(&unit, "implicit none\nabstract interface\n"
                      "integer(c_int) function perflab_step(context) bind(C)\nimport\n"
                      "type(c_ptr), value :: context\nend function\nend interface\ninterface\n"
                      "integer(c_int) function perflab_rand() bind(C, name='rand')\nimport\n"
                      "end function\nend interface\ncontains\n");
    add_body(&unit, context->bound);
    add_entry_point(&unit, &context->bound->names);
    strbuf_add(&unit, "end module\n");
    const char *source = build_write(context, ".f90", strbuf_text(&unit));
    const char *object = build_new_name(context, ".o");
    strbuf_free(&unit);
    /* The linker then says on which line a misspelt procedure stands. With DWARF 5 it names
     * the wrong file. */
    const char *flags = arena_format(
        &context->arena, "-c -g %s",
        accepted_flags(context, LANGUAGE_FORTRAN,
                       "-cpp -gdwarf-4 -w -std=gnu -ffree-form -ffree-line-length-none"));
    if (!source || !fortran_run(context, source, flags, object))
        return false;
    strings_add(&context->objects, object);
    return true;
}

/* Which language a variant is in, and whether its calls and statements suit that language. */
#include "spec/reader.h"

#include "util/memory.h"

static const struct suffix {
    const char *text;
    enum language language;
    bool is_header;
} suffixes[] = {
    {".cu", LANGUAGE_CUDA, false},     {".cuh", LANGUAGE_CUDA, true},
    {".c", LANGUAGE_C, false},         {".h", LANGUAGE_NONE, true},
    {".cpp", LANGUAGE_CPP, false},     {".cc", LANGUAGE_CPP, false},
    {".cxx", LANGUAGE_CPP, false},     {".hpp", LANGUAGE_CPP, true},
    {".hh", LANGUAGE_CPP, true},       {".f90", LANGUAGE_FORTRAN, false},
    {".F90", LANGUAGE_FORTRAN, false}, {".f95", LANGUAGE_FORTRAN, false},
    {".f03", LANGUAGE_FORTRAN, false}, {".f08", LANGUAGE_FORTRAN, false},
    {".f", LANGUAGE_FORTRAN, false},   {".F", LANGUAGE_FORTRAN, false},
    {".for", LANGUAGE_FORTRAN, false}, {".cl", LANGUAGE_OPENCL, false},
    {".py", LANGUAGE_PYTHON, false},
};

static const struct suffix *suffix_of(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_equal(strrchr(file, '.'), suffixes[i].text))
            return &suffixes[i];
    return NULL;
}

enum language language_of(const char *file)
{
    return suffix_of(file) ? suffix_of(file)->language : LANGUAGE_NONE;
}

bool is_on_include_path(const char *header)
{
    return *header == '<' && header[strlen(header) - 1] == '>';
}

bool is_header(const char *file)
{
    return is_on_include_path(file) || (suffix_of(file) && suffix_of(file)->is_header);
}

/* One with no suffix, such as <Eigen/Dense>, is C++. */
static enum language language_of_header(const struct reader *reader, const char *header)
{
    if (!is_on_include_path(header))
        return language_of(header);
    const char *name = keep_text(reader, header + 1, strlen(header) - 2);
    return strchr(basename(name), '.') ? language_of(name) : LANGUAGE_CPP;
}

static enum language language_of_headers(const struct reader *reader,
                                         const struct variant_spec *variant)
{
    enum language language = variant->is_gpu ? LANGUAGE_CUDA : LANGUAGE_C;
    bool is_cpp = variant->compiler.count && strstr(variant->compiler.items[0], "++");
    for (size_t i = 0; i < variant->step_count; i++)
        is_cpp |= variant->steps[i].is_template ||
                  strrchr(variant->steps[i].callee, ':') > variant->steps[i].callee + 1;
    for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++)
        is_cpp |= variant->statements[key] && strstr(variant->statements[key]->value, "::");
    language = is_cpp && language == LANGUAGE_C ? LANGUAGE_CPP : language;
    for (size_t i = 0; i < variant->headers.count; i++)
        if (language_of_header(reader, variant->headers.items[i]) > language)
            language = language_of_header(reader, variant->headers.items[i]);
    return language;
}

static void check_opencl_step(const struct reader *reader, const struct step *step)
{
    if (step->kind == STEP_FUNCTION)
        (void)MISREAD(reader, "a .cl file has only kernels: write %.80s<<<GRID, BLOCK>>>(...)",
                      step->callee);
    else if (step->is_template)
        (void)MISREAD(reader, "OpenCL C has no templates; give the kernel macros with defines");
    else if (step->shared_bytes)
        (void)MISREAD(reader, "OpenCL takes dynamic local memory as an argument: give the __local "
                              "pointer its number of bytes");
    else if (step->cluster.along[0] || step->is_cooperative)
        (void)MISREAD(reader, "OpenCL has neither clusters nor cooperative launches");
}

static size_t sources_in(const struct variant_spec *variant, enum language language)
{
    size_t count = 0;
    for (size_t i = 0; i < variant->sources.count; i++)
        count += language_of(variant->sources.items[i]) == language;
    return count;
}

static void check_opencl_variant(const struct reader *reader, const struct variant_spec *variant)
{
    const size_t opencl_sources = sources_in(variant, LANGUAGE_OPENCL);
    const char *fault =
        opencl_sources < variant->sources.count ? "no source in another language"
        : variant->compiler.count
            ? "no compiler but the driver's (an empty compiler = takes a workload's away)"
        : variant->libraries.count ? "no libraries (an empty libraries = takes a workload's away)"
        : has_statements(variant)  ? "only calls, and no statements"
        : variant->symbols.count   ? "no symbol; pass the buffer to a __constant pointer"
                                   : NULL;
    if (opencl_sources && fault)
        diagnose(reader->diagnostics, variant->place, NULL, "%s has a .cl file, so it can have %s",
                 variant->name, fault);
}

static void check_python_variant(const struct reader *reader, const struct variant_spec *variant)
{
    const size_t own_sources = sources_in(variant, LANGUAGE_PYTHON);
    const bool has_compilers_keys = variant->compiler.count || variant->flags.count ||
                                    variant->libraries.count || variant->macros.count ||
                                    variant->symbols.count;
    const char *fault =
        !is_python(variant)
            ? (own_sources ? "has a .py file, so it can have no file in another language" : NULL)
        : own_sources < variant->sources.count + variant->headers.count
            ? "is Python, so it can have only .py files"
        : variant->step_count ? "is Python, so it takes run = STATEMENTS in the place of call"
        : has_compilers_keys
            ? "is Python, so it has no compiler, flags, libraries, defines or symbol"
        : variant->is_gpu && text_equal(variant->arrays, "numpy")
            ? "is on the GPU, so its arrays are torch, cupy or jax"
        : !variant->is_gpu && text_equal(variant->arrays, "cupy")
            ? "is on the CPU, so its arrays are numpy, torch or jax"
            : NULL;
    if (fault)
        diagnose(reader->diagnostics, variant->place, NULL, "%s %s", variant->name, fault);
}

static void check_step(struct reader *reader, const struct variant_spec *variant,
                       const struct step *step)
{
    const enum language language = variant->language;
    reader->entry = step->entry;
    if (step->kind == STEP_KERNEL && !variant->is_gpu)
        (void)MISREAD(reader, "launches a kernel, which only a gpu/ variant can");
    else if (language == LANGUAGE_OPENCL)
        check_opencl_step(reader, step);
    else if (step->kind == STEP_KERNEL && language != LANGUAGE_CUDA)
        (void)MISREAD(reader,
                      "launches a kernel, so the first source must be a .cu file or a .cl file");
    else if (step->is_template && language != LANGUAGE_CUDA && language != LANGUAGE_CPP)
        (void)MISREAD(reader, "names a template, so the first source must be C++ or CUDA");
}

static enum language language_of_files(const struct reader *reader,
                                       const struct variant_spec *variant)
{
    if (variant->arrays)
        return LANGUAGE_PYTHON;
    const enum language language = variant->sources.count ? language_of(variant->sources.items[0])
                                                          : language_of_headers(reader, variant);
    /* These compilers take C for their own language. */
    const char *compiler = variant->compiler.count ? basename(variant->compiler.items[0]) : "";
    if (language <= LANGUAGE_CPP && (strstr(compiler, "++") || text_equal(compiler, "nvcc")))
        return strstr(compiler, "++") ? LANGUAGE_CPP : LANGUAGE_CUDA;
    return language;
}

/* The first source is included in the variant's own code, unless just one of the two is Fortran. */
void settle_language(struct reader *reader, struct variant_spec *variant)
{
    const enum language first =
        variant->sources.count ? language_of(variant->sources.items[0]) : LANGUAGE_NONE;
    if (!variant->language)
        variant->language = language_of_files(reader, variant);
    else if (first > variant->language && first != LANGUAGE_FORTRAN)
        diagnose(reader->diagnostics, variant->place, "language",
                 "%.200s cannot be compiled in that language; list a header instead, or leave the "
                 "key out",
                 variant->sources.items[0]);
    if (is_python(variant) && !variant->arrays)
        variant->arrays = variant->is_gpu ? "torch" : "numpy";
}

void check_variant(struct reader *reader, struct variant_spec *variant)
{
    bool calls_code = false;
    for (size_t i = 0; i < variant->step_count; i++)
        calls_code |= variant->steps[i].kind != STEP_ZERO;
    const bool runs = variant->statements[KEY_RUN];
    const char *fault = runs && variant->step_count ? "has both run and call; keep one"
                        : runs                      ? NULL
                        : !calls_code
                            ? "needs a call or statements to run, as in call = saxpy(n, 2, x, y)"
                        : variant->headers.count + variant->sources.count == 0
                            ? "needs a file, as in file = mine.cu"
                            : NULL;
    if (fault) {
        diagnose(reader->diagnostics, variant->place, NULL, "%s %s", variant->name, fault);
        return;
    }
    settle_language(reader, variant);
    check_python_variant(reader, variant);
    for (size_t i = 0; !is_python(variant) && i < variant->step_count; i++)
        check_step(reader, variant, &variant->steps[i]);
    check_opencl_variant(reader, variant);
}

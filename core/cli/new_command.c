/* perflab new: copies a template under a new name. */
#include "cli/command.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLACEHOLDER "my-kernel"
#define KERNEL_STEM "kernel-files"
#define PYTHON_STEM "python-files"
#define HEADER_FOLDER "perflab"
#define HEADER HEADER_FOLDER "/plugin.h"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum {
    LONGEST_NAME = 40,
    LARGEST_FILE = 1 << 20
};

/* Each list ends with NULL. */
static const char *const plugin_files[] = {PLACEHOLDER ".c", PLACEHOLDER ".ini", "Makefile", HEADER,
                                           NULL};
static const char *const kernel_files[] = {KERNEL_STEM ".c", KERNEL_STEM ".cu", KERNEL_STEM ".ini",
                                           NULL};
static const char *const python_files[] = {PYTHON_STEM ".py", PYTHON_STEM ".ini", NULL};

/* A name must stand unquoted in C, make, the shell and an experiment file. */
static bool is_plugin_name(const char *name)
{
    return strspn(name, LOWER_CASE) > 0 && !name[strspn(name, LOWER_CASE "0123456789-_")] &&
           strlen(name) <= LONGEST_NAME;
}

static char *renamed(const char *text, const char *name)
{
    const char *found = strstr(text, PLACEHOLDER);
    if (!found)
        return copy_text(text);
    char *rest = renamed(found + strlen(PLACEHOLDER), name);
    char *whole = format_text("%.*s%s%s", (int)(found - text), text, name, rest);
    free(rest);
    return whole;
}

static char *path_of_original(const char *file)
{
    char *folder = text_equal(file, HEADER) ? path_of_headers() : path_of_data("core/cli/template");
    char *path = format_text("%s/%s", folder, file);
    free(folder);
    return path;
}

static char *path_of_copy(const char *file, const char *name)
{
    char *leaf = starts_with(file, KERNEL_STEM) || starts_with(file, PYTHON_STEM)
                     ? format_text("%s%s", name, strchr(file, '.'))
                     : renamed(file, name);
    char *path = format_text("%s/%s", name, leaf);
    free(leaf);
    return path;
}

static bool copy_renamed(const char *file, const char *name)
{
    char *from = path_of_original(file);
    char *to = path_of_copy(file, name);
    char *original = read_file(from, LARGEST_FILE, NULL);
    char *text = original ? renamed(original, name) : NULL;
    const bool copied = text && replace_file(to, text, strlen(text));
    if (!copied)
        complain("cannot %s %s: %s", text ? "write" : "read", text ? to : from, strerror(errno));
    free(text);
    free(original);
    free(to);
    free(from);
    return copied;
}

static bool fill_folder(const char *name, const char *const *files)
{
    char *header_folder = path_of_copy(HEADER_FOLDER, name);
    bool filled = files != plugin_files || make_folders(header_folder);
    if (!filled)
        complain("cannot make %s: %s", header_folder, strerror(errno));
    for (size_t i = 0; filled && files[i]; i++)
        filled = copy_renamed(files[i], name);
    /* Half of it would only stand in the way of a second try. */
    if (!filled)
        remove_folder(name);
    free(header_folder);
    return filled;
}

static enum exit_status make_plugin(const struct arguments *arguments)
{
    const char *name = arguments->operands.items[0];
    if (!is_plugin_name(name)) {
        complain("'%s' cannot name a workload: use a lower-case letter, then lower-case letters, "
                 "digits, - and _, at most %d in all",
                 name, LONGEST_NAME);
        return EXIT_BAD_INPUT;
    }
    const bool is_python = option_value(arguments, "python");
    const bool is_kernel = option_value(arguments, "kernel");
    if (is_python && is_kernel) {
        complain("--kernel and --python exclude each other");
        return EXIT_BAD_INPUT;
    }
    if (mkdir(name, 0777) != 0) {
        complain("cannot make ./%s: %s", name,
                 errno == EEXIST ? "it exists already" : strerror(errno));
        return EXIT_BAD_INPUT;
    }
    if (!fill_folder(name, is_python ? python_files : is_kernel ? kernel_files : plugin_files))
        return EXIT_CASE_FAILED;
    if (is_kernel || is_python) {
        printf("%s/%s.ini says how to call the kernels beside it. To test and measure them:\n\n",
               name, name);
        printf("    perflab check %s/%s.ini\n", name, name);
        printf("    perflab run %s/%s.ini\n", name, name);
        return EXIT_FINE;
    }
    printf("The workload is %s/%s.c. To build, test and measure it:\n\n", name, name);
    printf("    make -C %s\n", name);
    printf("    perflab check %s --plugin-dir %s\n", name, name);
    printf("    perflab run %s/%s.ini --plugin-dir %s\n", name, name, name);
    return EXIT_FINE;
}

const struct command new_command = {
    .name = "new",
    .operands = "NAME",
    .summary = "Start a workload of your own in ./NAME",
    .details = "By default the folder gets a plugin for the CPU and the GPU, a Makefile, an INI "
               "file and a copy of the plugin header. The plugin builds with only a C compiler.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            {"kernel", NULL,
             "write a C function, a CUDA kernel and an INI file that calls them, instead of a "
             "plugin",
             false},
            {"python", NULL,
             "write NumPy, PyTorch and Triton variants and an INI file, instead of a plugin",
             false},
            {0}},
    .run = make_plugin,
};

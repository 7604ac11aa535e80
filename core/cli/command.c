#include "cli/command.h"

#include "cli/paragraph.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_options(const struct command *command)
{
    size_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    return count;
}

const struct strings *option_values(const struct arguments *arguments, const char *name)
{
    static const struct strings none;
    for (size_t i = 0; i < count_options(arguments->command); i++)
        if (text_equal(arguments->command->options[i].name, name))
            return &arguments->values[i];
    return &none;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    const struct strings *values = option_values(arguments, name);
    return values->count ? values->items[0] : NULL;
}

static void print_help(const struct command *command)
{
    printf("usage: perflab %s [OPTION]...%s%s\n\n", command->name, *command->operands ? " " : "",
           command->operands);
    print_paragraph(stdout, 0, "%s.", command->summary);
    if (command->details) {
        putchar('\n');
        print_paragraph(stdout, 0, "%s", command->details);
    }
    puts("\noptions:");
    /* The manual page and the shell's completion tell a value from the help by the wider gap. */
    struct strings spellings = {0};
    size_t widest = strlen("--help");
    for (size_t i = 0; i < count_options(command); i++) {
        const struct command_option *option = &command->options[i];
        strings_format(&spellings, "--%s%s%s", option->name, option->value ? " " : "",
                       option->value ? option->value : "");
        widest = strlen(spellings.items[i]) > widest ? strlen(spellings.items[i]) : widest;
    }
    const int column = (int)widest + 4;
    for (size_t i = 0; i < spellings.count; i++)
        print_item(stdout, 2, spellings.items[i], column, "%s%s", command->options[i].help,
                   command->options[i].repeatable ? " (repeatable)" : "");
    print_item(stdout, 2, "--help", column, "print this text");
    strings_free(&spellings);
}

static long find_option(const struct command *command, const char *word)
{
    struct strings known = {0};
    for (size_t i = 0; i < count_options(command); i++)
        strings_add(&known, command->options[i].name);
    char *typed = format_text("%.*s", (int)strcspn(word, "="), word);
    const long index = starts_with(typed, "--") ? strings_find(&known, typed + 2) : -1;
    const char *nearest = strings_nearest(&known, typed + strspn(typed, "-"));
    if (index < 0 && nearest)
        complain("%s has no option %s; did you mean --%s?", command->name, typed, nearest);
    else if (index < 0)
        complain("%s has no option %s; see perflab %s --help", command->name, typed, command->name);
    free(typed);
    strings_free(&known);
    return index;
}

/* Returns how many words it took, or 0 after a complaint. Options are never abbreviated, since
 * an abbreviation in someone's script would break when an option is added. */
static int take_option(struct arguments *arguments, char **words)
{
    const long index = find_option(arguments->command, words[0]);
    if (index < 0)
        return 0;
    const struct command_option *option = &arguments->command->options[index];
    const char *equals = strchr(words[0], '=');
    const char *value = equals ? equals + 1 : option->value ? words[1] : "";
    if (option->value && (!value || !*value)) {
        complain("--%s needs a value: %s", option->name, option->value);
    } else if (!option->value && equals) {
        complain("--%s takes no value", option->name);
    } else if (option->value && !option->repeatable && arguments->values[index].count) {
        complain("--%s is given twice", option->name);
    } else {
        strings_add(&arguments->values[index], value);
        return option->value && !equals ? 2 : 1;
    }
    return 0;
}

static bool parse(struct arguments *arguments, int argc, char **argv)
{
    const struct command *command = arguments->command;
    struct strings *rest = NULL;
    for (int i = 1, taken = 1; i < argc; i += taken) {
        taken = 1;
        if (rest)
            strings_add(rest, argv[i]);
        else if (text_equal(argv[i], "--"))
            rest = command->passes_on ? &arguments->passed_on : &arguments->operands;
        else if (argv[i][0] != '-' || !argv[i][1])
            strings_add(&arguments->operands, argv[i]);
        else if ((taken = take_option(arguments, argv + i)) == 0)
            return false;
    }
    const size_t count = arguments->operands.count;
    if (count < command->fewest_operands)
        complain("%s needs %s; see perflab %s --help", command->name, command->operands,
                 command->name);
    else if (count > command->most_operands)
        complain("%s does not expect '%s'; see perflab %s --help", command->name,
                 arguments->operands.items[command->most_operands], command->name);
    return count >= command->fewest_operands && count <= command->most_operands;
}

enum exit_status command_main(const struct command *command, int argc, char **argv)
{
    for (int i = 1; i < argc && !text_equal(argv[i], "--"); i++) {
        if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h")) {
            print_help(command);
            return EXIT_FINE;
        }
    }
    const size_t option_count = count_options(command);
    struct arguments arguments = {
        .command = command, .values = allocate_zeroed(option_count, sizeof *arguments.values)};
    const enum exit_status status =
        parse(&arguments, argc, argv) ? command->run(&arguments) : EXIT_BAD_INPUT;
    for (size_t i = 0; i < option_count; i++)
        strings_free(&arguments.values[i]);
    free(arguments.values);
    strings_free(&arguments.operands);
    strings_free(&arguments.passed_on);
    return status;
}

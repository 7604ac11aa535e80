#include "cluster/batch_script.h"

#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

static char *shell_word(const char *word)
{
    if (*word && !word[strspn(word, LETTERS DIGITS "_-+=.,:/%@")])
        return copy_text(word);
    char *quoted = allocate_zeroed(4 * strlen(word) + 3, 1);
    char *to = stpcpy(quoted, "'");
    for (; *word; word++)
        to = *word == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, word, 1);
    *to = '\'';
    return quoted;
}

char *shell_words(const struct strings *words)
{
    struct strings quoted = {0};
    for (size_t i = 0; i < words->count; i++)
        *APPEND(quoted.items, quoted.count) = shell_word(words->items[i]);
    char *text = strings_join(&quoted, " ");
    strings_free(&quoted);
    return text;
}

/* Slurm has its own quoting for #SBATCH lines, so no user's text stands in one. Options on
 * sbatch's command line win over them. */
static char *script(const struct job *job, const char *name, const char *body,
                    const struct strings *options)
{
    char *program = shell_word(job->program), *out = shell_word(job->out);
    char *rest = shell_words(options);
    char *text = format_text("#!/bin/sh\n"
                             "#SBATCH --job-name=%s\n"
                             "#SBATCH --nodes=1\n"
                             "#SBATCH --ntasks=1\n"
                             "#SBATCH --requeue\n"
                             "#SBATCH --open-mode=append\n"
                             "perflab=%s\n"
                             "out=%s\n"
                             "%s%s%s\n",
                             name, program, out, body, *rest ? " " : "", rest);
    free(rest);
    free(out);
    free(program);
    return text;
}

char *task_script(const struct job *job)
{
    char *body = format_text("exec \"$perflab\" run \"$out/shards/config.ini\" "
                             "--shard \"$SLURM_ARRAY_TASK_ID/%zu\" \\\n"
                             "    --out \"$out/shards/$SLURM_ARRAY_TASK_ID\" --resume --no-charts",
                             job->shard_count);
    char *text = script(job, "perflab", body, &job->run_options);
    free(body);
    return text;
}

char *merge_script(const struct job *job)
{
    char *body =
        format_text("set --\n"
                    "while [ $# -lt %zu ]; do set -- \"$@\" \"$out/shards/$(($# + 1))\"; done\n"
                    "exec \"$perflab\" merge --out \"$out\" \"$@\"",
                    job->shard_count);
    char *text = script(job, "perflab-merge", body, &job->merge_options);
    free(body);
    return text;
}

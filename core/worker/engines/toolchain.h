/* What a plugin was built with: its compiler, and the OpenMP runtime that comes with that. */
#ifndef PERFLAB_WORKER_ENGINES_TOOLCHAIN_H
#define PERFLAB_WORKER_ENGINES_TOOLCHAIN_H

/* The compilers that have signed a shared object. The caller frees the text; NULL if there is none.
 */
char *toolchain_compilers(const char *path);

/* If the loaded plugin brings LLVM's or Intel's OpenMP runtime, starts this program again with that
 * one in front. Both serve GCC's calls too, so the core and the plugin then share one team. */
void toolchain_adopt_openmp(const char *path, char **arguments);

#endif

/* CUPTI, NVIDIA's library for tools. It is opened rather than linked, since few machines need it.
 */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_CUPTI_LIBRARY_H
#define PERFLAB_WORKER_DEVICE_CUDA_CUPTI_LIBRARY_H

#include <stdbool.h>

/* NULL, with the cause in device_error, if the library or the function is absent. */
void *cupti_function(const char *name);
/* False, with the cause and its remedy in device_error, unless `status` is success. */
bool cupti_ok(int status, const char *function);

/* For a struct whose members are named as the functions that they point to. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define CUPTI_MEMBER(function) __typeof__(function) *(function)
#define CUPTI_FIND(table, function) ((table).function = cupti_function(#function))
#define CUPTI_CALL(table, function, ...) cupti_ok((table).function(__VA_ARGS__), #function)

#endif

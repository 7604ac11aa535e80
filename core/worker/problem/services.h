/* The table of functions that a plugin calls. */
#ifndef PERFLAB_WORKER_PROBLEM_SERVICES_H
#define PERFLAB_WORKER_PROBLEM_SERVICES_H

#include <jansson.h>
#include <perflab/plugin.h>

extern const perflab_services core_services;

/* Name to version of the libraries that the plugin has reported so far. */
json_t *services_libraries(void);

#endif

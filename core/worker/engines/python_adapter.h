/* The way into Python, for a worker that an interpreter has loaded. The other side is in
 * python/perflab_adapter, and the worker needs neither Python's headers nor its library.
 *
 * A request is a JSON object with a `kind`. All but the first two name their `code`.
 *
 *   declare   the buffers and the work of a KernelBench problem
 *   open      checks the syntax of some statements and their files, and gives them a `code`
 *   compile   has Triton compile what they would launch, in the place of all that follows
 *   load      imports the framework and the files
 *   bind      gives the case's names their values
 *   results   lists the `copies` that bring arrays which were assigned to outputs into the buffers
 *   restart   lets those arrays go, and gives the names back the values that setup left
 *   error     what `verify` has set
 *   describe  the user's files and whether each has changed, the versions and the switches
 *   close
 *   failure   why the last run has failed
 */
#ifndef PERFLAB_WORKER_ENGINES_PYTHON_ADAPTER_H
#define PERFLAB_WORKER_ENGINES_PYTHON_ADAPTER_H

#include "ini/statement_text.h"
#include "worker/problem/problem.h"

/* The reply is valid until the next call. */
typedef const char *adapter_ask_function(const char *request);
/* Gives the seconds that the statements took, or a negative number if they have failed. */
typedef double adapter_run_function(int code, int key, unsigned repeats);

void adapter_attach(adapter_ask_function *ask, adapter_run_function *run);

/* Takes the request over. `reply` may be NULL; if not, the caller frees what it gets. */
perflab_status adapter_ask(perflab_case *c, const char *kind, int code, json_t *request,
                           json_t **reply);
perflab_status adapter_run(perflab_case *c, int code, enum statement_key key, unsigned repeats,
                           double *seconds);
void adapter_close(int code);

#endif

/* call-once FILE: verifies one call of each case of an experiment file, and prints a record of
 * each. It is for tests in which every further call is slow: on huge buffers, or under a sanitizer.
 * It must lie beside the worker. */
#include "supervisor/case_json.h"
#include "supervisor/catalog.h"
#include "supervisor/machine.h"
#include "util/json.h"

#include <stdio.h>
#include <stdlib.h>

static void call_each(const struct plan *plan, const struct host *host)
{
    struct worker worker = {0};
    for (const struct plan_case *one = plan->cases; one < plan->cases + plan->case_count; one++) {
        json_t *record = case_record(plan, host, one, one->values);
        json_object_update_new(
            record,
            host_ask(host, &worker, one, case_request(REQUEST_CALL, host, one, one->values), NULL));
        json_dumpf(record, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(record);
    }
    worker_stop(&worker);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: call-once FILE\n", stderr);
        return EXIT_FAILURE;
    }
    struct catalog *catalog = catalog_open(&(struct strings){0});
    struct diagnostics diagnostics = {0};
    struct plan *plan = plan_read(
        &(struct plan_request){.path = argv[1], .plugins = catalog_source(catalog)}, &diagnostics);
    diagnostics_report(&diagnostics);
    struct host *host = plan ? host_describe((struct device_choice){0}, plan_backends(plan)) : NULL;
    const int status = host ? EXIT_SUCCESS : EXIT_FAILURE;
    if (host)
        call_each(plan, host);
    host_free(host);
    plan_free(plan);
    catalog_close(catalog);
    return status;
}

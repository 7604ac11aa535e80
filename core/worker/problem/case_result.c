/* The status, message and warnings of a problem's current case. */
#include "worker/problem/problem.h"

#include "util/json.h"

bool problem_stop(struct problem *problem, enum case_status status, const char *format, ...)
{
    if (problem->result.status != STATUS_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    free(problem->result.message);
    problem->result.message = vformat_text(format, arguments);
    va_end(arguments);
    problem->result.status = status;
    return false;
}

bool problem_device_failed(struct problem *problem)
{
    return problem_stop(problem, device_faulted() ? STATUS_CRASHED : STATUS_ERROR, "%s",
                        device_error());
}

void problem_warn(struct problem *problem, const char *warning)
{
    add_unique_text(problem->stage == STAGE_SETUP ? problem->setup_warnings
                                                  : problem->result.warnings,
                    warning);
}

bool problem_check_status(struct problem *problem, perflab_status status, const char *function)
{
    if (status == PERFLAB_OK)
        return problem->result.status == STATUS_OK;
    const enum case_status ours = status == PERFLAB_DECLINED ? STATUS_SKIPPED : STATUS_ERROR;
    if (!problem->result.message)
        return problem_stop(problem, ours, "%s returned status %d and gave no reason", function,
                            (int)status);
    if (problem->result.status == STATUS_OK)
        problem->result.status = ours;
    return false;
}

bool problem_wait(struct problem *problem)
{
    return problem->device->wait() || problem_device_failed(problem);
}

bool problem_needs_fresh_worker(struct problem *problem, const char *why)
{
    problem->result.may_suit_fresh_worker = true;
    return problem_stop(problem, STATUS_SKIPPED, "%s", why);
}

void problem_reword(struct problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = vformat_text(format, arguments);
    va_end(arguments);
    free(problem->result.message);
    problem->result.message = message;
}

void problem_clear_result(struct problem *problem)
{
    free(problem->result.message);
    json_array_clear(problem->result.warnings);
    problem->result = (struct case_result){.warnings = problem->result.warnings};
}

/* Ends a case, and puts all that is known of it into the reply. */
#include "worker/session.h"

#include "protocol/reply.h"
#include "util/json.h"
#include "worker/check/variant_state.h"
#include "worker/check/verify.h"
#include "worker/compile/activity.h"
#include "worker/compile/build.h"
#include "worker/device/cuda/nvrtc_facts.h"
#include "worker/engines/comparison.h"
#include "worker/engines/engines.h"
#include "worker/engines/shared_libraries.h"
#include "worker/problem/services.h"

json_t *problem_reply(const struct problem *problem)
{
    json_t *reply = reply_new(problem->result.status, problem->result.message);
    json_object_set_new(reply, "warnings", json_deep_copy(problem->result.warnings));
    return reply;
}

static void put_output_verdicts(json_t *reply, const struct problem *problem)
{
    json_t *outputs = json_object();
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_verdict *verdict = &problem->buffers[i]->worst_verdict;
        if (!verdict->coverage)
            continue;
        json_t *output = json_object();
        put_number(output, "error", verdict->error);
        put_number(output, "tolerance", verdict->tolerance);
        json_object_set_new(outputs, problem->buffers[i]->name, output);
    }
    if (json_object_size(outputs))
        json_object_set(reply, "outputs", outputs);
    json_decref(outputs);
}

static void put_verdict(json_t *reply, const struct problem *problem,
                        const perflab_verdict *verdict, bool is_reference)
{
    static const char *const coverages[] = {
        [PERFLAB_FULL] = "full", [PERFLAB_IDENTITY] = "identity", [PERFLAB_SAMPLED] = "sampled"};
    if (verdict->coverage < PERFLAB_FULL || verdict->coverage > PERFLAB_SAMPLED)
        return;
    put_integer(reply, "checksum", (long long)answer_mark(problem->verified.sum));
    if (is_reference && problem->result.status == STATUS_OK) {
        put_flag(reply, "reference", true);
        return;
    }
    put_number(reply, "error", verdict->error);
    put_number(reply, "tolerance", verdict->tolerance);
    put_text(reply, "coverage", coverages[verdict->coverage]);
    put_output_verdicts(reply, problem);
}

/* A variant's own answer matters only where it was rejected. */
static void put_fingerprints(json_t *reply, const struct problem *problem)
{
    const struct workload *workload = workload_of(problem);
    if (!workload || !problem->needs_teardown || !workload->has_answers || !workload->answer_count)
        return;
    json_t *expected = json_array(), *rejected = json_array();
    uint64_t inputs = 0;
    for (size_t i = 0; i < problem->buffer_count; i++)
        inputs = 31 * inputs + problem->buffers[i]->checksum;
    for (size_t i = 0; i < workload->answer_count; i++) {
        const struct answer *answer = &workload->answers[i];
        json_array_append_new(expected, fingerprint_json(&answer->fingerprint));
        if (problem->result.has_missed_tolerance && problem->result.status == STATUS_WRONG) {
            const struct output_fingerprint own = fingerprint_of(answer, answer->output);
            json_array_append_new(rejected, fingerprint_json(&own));
        }
    }
    json_object_set_new(
        reply, "fingerprints",
        json_pack("{sI so}", "inputs", (json_int_t)answer_mark(inputs), "reference", expected));
    if (json_array_size(rejected))
        json_object_set(json_object_get(reply, "fingerprints"), "rejected", rejected);
    json_decref(rejected);
}

static void put_shared_libraries(json_t *reply, const struct problem *problem)
{
    struct strings paths = variant_libraries(problem);
    json_t *libraries = json_object();
    for (size_t i = 0; i < paths.count; i++) {
        const struct digest digest = library_digest(paths.items[i]);
        char *file = realpath(paths.items[i], NULL), *name = clean_text(file ? file : "");
        if (*digest.hex) {
            put_text(libraries, name, digest.hex);
            library_note("", problem->c.variant ? problem->c.variant->name : "", paths.items[i]);
        }
        free(name);
        free(file);
    }
    if (json_object_size(libraries))
        json_object_set(reply, "shared_libraries", libraries);
    json_decref(libraries);
    strings_free(&paths);
}

void put_code_identity(json_t *reply)
{
    json_object_set(reply, "sources", build_sources());
    json_object_set(reply, "code", code_hashes());
}

json_t *session_close(struct session *session)
{
    struct problem *problem = session->problem;
    stopwatch_free(&session->watch);
    session->needs_new_state = false;
    const bool in_setup = !problem->c.variant || problem->c.variant == session->loaded->reference;
    /* With another tuning it is other code, which has been verified like any variant. */
    const perflab_variant *variant = problem->c.variant;
    const bool is_reference = variant && is_reference_code(session->loaded, variant) &&
                              (!((const struct variant_spec *)variant->data)->tunable_count ||
                               session->monitor.verdict.error == 0);
    const struct entry *key = noted_statement();
    if (key && problem->result.status == STATUS_CRASHED)
        problem_reword(problem, "%s:%d: %s: %s", key->place.file, key->place.line, key->key,
                       problem->result.message);
    json_t *reply = json_object();
    if (problem->c.variant)
        put_shared_libraries(reply, problem);
    /* After a failure this worker is about to be ended, and its state cannot be trusted. */
    if (problem->result.status == STATUS_OK || problem->result.status == STATUS_SKIPPED)
        problem_release(problem);
    json_object_update_new(reply, problem_reply(problem));
    put_flag(reply, "in_setup", in_setup);
    put_flag(reply, "changed_statics", session->has_changed_statics);
    put_integer(reply, "wanted_studies", problem->result.wanted_studies);
    if (problem->result.status == STATUS_SKIPPED && problem->result.may_suit_fresh_worker)
        reply_put_retry(reply);
    put_flag(reply, "wants_fresh_worker",
             problem->result.status == STATUS_SKIPPED && problem->result.may_suit_fresh_worker &&
                 problem->can_be_moved);
    session->has_run_variant |= !in_setup;
    if (!session->has_started_gpu)
        put_number(reply, "renewal_seconds",
                   session->start_seconds + session->longest_setup_seconds);
    put_verdict(reply, problem, &session->monitor.verdict, is_reference);
    put_fingerprints(reply, problem);
    put_code_identity(reply);
    if (nvrtc_version())
        put_text(services_libraries(), "NVRTC", nvrtc_version());
    json_object_set(reply, "libraries", services_libraries());
    return reply;
}

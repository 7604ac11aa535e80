/* A worker's reply. That to a case holds the fields of its record that the worker knows, and they
 * are stored unread, so a new one needs no change here. These are the few that the supervisor acts
 * on. Each function takes NULL, and a stored record too. */
#ifndef PERFLAB_PROTOCOL_REPLY_H
#define PERFLAB_PROTOCOL_REPLY_H

#include "protocol/status.h"
#include "util/text.h"

#include <jansson.h>
#include <stdint.h>

json_t *reply_new(enum case_status status, const char *message);

/* That of the request which it answers. */
void reply_put_number(json_t *reply, uint64_t number);
uint64_t reply_number(const json_t *reply);

/* STATUS_ERROR if it names none. */
enum case_status reply_status(const json_t *reply);
const char *reply_message(const json_t *reply);
bool reply_is_ok(const json_t *reply);
/* False for NULL, which stands for an interrupt. */
bool reply_failed(const json_t *reply);

void reply_put_status(json_t *reply, enum case_status status);
/* The caller frees the list. */
struct strings reply_warnings(const json_t *reply);
bool reply_warns(const json_t *reply, const char *warning);
void reply_add_warning(json_t *reply, const char *warning);
void reply_remove_warning(json_t *reply, const char *warning);
/* It is ok, but one of its warnings says that it cannot be believed. */
bool reply_is_suspect(const json_t *reply);
/* How much of its perturbation test a case went through: "full", "part" or "none". */
void reply_put_scrutiny(json_t *reply, const char *extent);

/* The median and the shortest time of a call; NaN if it was not timed. */
double reply_seconds(const json_t *reply);
double reply_min_seconds(const json_t *reply);
/* These too are NaN if absent: how long it was sampled, the host's least time for a call on a GPU,
 * a traced call's launches and copies, and what a fresh worker would need to get this far. */
double reply_sampling_seconds(const json_t *reply);
double reply_enqueue_seconds(const json_t *reply);
double reply_operations(const json_t *reply);
/* Its first call, without and with only its preparation. */
double reply_first_run_seconds(const json_t *reply);
double reply_prepare_seconds(const json_t *reply);
bool reply_had_warm_start(const json_t *reply);
/* Of a kernel file's threads; 0 if unknown. */
int reply_threads_worked(const json_t *reply);
/* The name and version of what the variant calls; "" if it named none. */
const char *reply_library(const json_t *reply);

/* What was found for `threads = best` and a tunable's `best`. `choices` is an object, and is taken
 * over; so is `tried`, a list. */
void reply_put_pick(json_t *reply, int threads, json_t *choices, json_t *tried);
int reply_threads(const json_t *reply);
json_t *reply_choices(const json_t *reply);
const char *reply_choice(const json_t *reply, const char *tunable);

/* A checksum of the outputs that were last verified. */
uint64_t reply_answer(const json_t *reply);
double reply_renewal_seconds(const json_t *reply);

/* The case was skipped for something that earlier ones may have left behind. */
bool reply_wants_fresh_worker(const json_t *reply);

/* The bits of enum reference_study that might change its result. */
int reply_wanted_studies(const json_t *reply);
/* The variant changed a static variable, which might hold an answer for as long as its process.
 * From a perturbation test, it means that the variable changed with the inputs. */
bool reply_changed_statics(const json_t *reply);
/* Of a compilation: it failed since a call does not fit its callee. */
bool reply_has_mistaken_call(const json_t *reply);
/* Of a perturbation test: the workload has a reduction, whose terms can be tested. */
bool reply_has_reduction(const json_t *reply);
/* Whether it could not be given inputs that change its answer. */
bool reply_has_fixed_answer(const json_t *reply);
/* Of a request to compile: statements do not compile. */
bool reply_has_faulty_statements(const json_t *reply);
double reply_tolerance(const json_t *reply);

/* Its `bytes` is the size of its buffers, since the workload gives none; and taking that back. */
bool reply_assumes_bytes(const json_t *reply);
void reply_withdraw_bytes(json_t *reply);

/* The machine may be to blame, so a resumed run tries the case again. */
void reply_put_retry(json_t *reply);
bool reply_is_to_retry(const json_t *reply);

/* A tool is absent or forbidden, whatever the case. */
void reply_put_lacks_tool(json_t *reply);
bool reply_lacks_tool(const json_t *reply);

/* The case ended before its variant had a part in it. */
void reply_put_in_setup(json_t *reply);
bool reply_ended_in_setup(const json_t *reply);

/* What a reply carries for another reader: results/host.h, or plugin_info.h. NULL if absent. */
json_t *reply_host(const json_t *reply);
json_t *reply_ceiling(const json_t *reply);
json_t *reply_plugin(const json_t *reply);
json_t *reply_libraries(const json_t *reply);
/* Each file that a compiler has read for the worker, with its hash; not the system's. */
json_t *reply_sources(const json_t *reply);
/* A hash for each shared library's path, and for each build of a kernel file. */
json_t *reply_code(const json_t *reply);

/* A buffer that setup has declared. */
struct buffer_info {
    const char *name, *type, *role;
    double count;
    const char
        *shape; /* as statements see it, such as "c64[4, 256]"; NULL if that is no different */
};

/* False beyond the last. */
bool reply_buffer(const json_t *reply, size_t index, struct buffer_info *buffer);

/* Adds to `record` all that is meant to be stored. */
void reply_fill_record(json_t *reply, json_t *record);

#endif

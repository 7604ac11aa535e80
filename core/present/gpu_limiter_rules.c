#include "present/limiter_rules.h"

#include <stddef.h>

#define UP_TO_THE_ROOF "to_the_roof"
#define UNTIL_A_PART_IS_BUSY "1 / busiest"
/* More warps cannot help a part that is busy whenever there is work. */
#define UNDERUSED "busiest_while_active < 0.6"
#define WAITING "[ Its warps wait {stall_cause:t} {stall:%} of the time.]"
/* The share of their cycles in which the schedulers issue, in the best code. */
#define GOOD_ISSUE "0.9"
#define AT_FULL_CLOCK "peak_clock / lowered_clock"
#define LOWERED_CLOCK                                                                              \
    "a lowered clock limits it, as at the power limit",                                            \
        "It ran at {lowered_clock:H}[, against {peak_clock:H}]."
/* A long kernel leaves multiprocessors without work. */
#define IDLE_MULTIPROCESSORS                                                                       \
    "launches == 1 and blocks > multiprocessors and idle_seconds > 3 * launch_seconds and "        \
    "not is_timed_with_host"
#define UNCOALESCED "coalescing <= 0.55 and sectors_per_request >= 6"
#define COALESCED "max(1 / coalescing, sectors_per_request * (coalescing <= 0.2))"
#define UNCOALESCED_ACCESS                                                                         \
    "uncoalesced access limits it", "A warp's request touches {sectors_per_request:#} sectors, "   \
                                    "and uses {coalescing:%} of their bytes."
#define DIVERGENCE                                                                                 \
    "divergence limits it", "On average {lanes:%} of a warp's lanes take part in an instruction."
#define INSTRUMENTED "is_instrumented and "
#define ROOM "room for {room:%} of the warps[, by its {room_limit:t}]"

/* A condition fails at its first unknown figure, so `dram`, which some chips lack, comes last. */
// clang-format off
const struct limiter_rule gpu_limiter_rules[] = {
    /* From the time and the ceilings. */
    {"launch", "launch_bound", "seconds / max(seconds - launch_seconds, seconds / 10)",
     "launch cost limits it",
     "[An empty kernel takes {launch_seconds:s}.]"},
    {"host", "host_seconds >= 1.5 * seconds and host_seconds > 3 * launches * launch_seconds",
     "host_seconds / seconds",
     "in a loop of calls, the host limits it",
     "A call takes {host_seconds:s} there."},
    {"unknown", "roof > 1.1", NULL,
     "that is above the roof, so check the declared work and the ceilings", ""},
    {"memory", "memory_roof >= 0.8", NULL,
     "memory bandwidth limits it", ""},
    {"power", "arithmetic_roof >= 0.8 and lowered_clock > 0", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    {"arithmetic", "arithmetic_roof >= 0.8", NULL,
     "arithmetic limits it", ""},

    /* From the kernels. Several small ones may run side by side. */
    {"launch", "launches > 1 and longest_launch < 1.5 * launch_seconds", UP_TO_THE_ROOF,
     "launch cost limits it",
     "A call makes {launches:#} launches of {seconds_each:s} each, and an empty kernel takes "
     "{launch_seconds:s}."},
    {"small-grid", "blocks <= multiprocessors / 2 and main_share >= 0.6 and "
                   "(launches == 1 or in_series or active < 0.6)", UP_TO_THE_ROOF,
     "its grid is too small",
     "It is {blocks:#} x {threads:#} threads, for {multiprocessors:#} multiprocessors."},

    {"host", "is_timed_with_host and between_kernels >= 0.4 and "
             "between_kernels * seconds > 5 * launches * launch_seconds", "1 / (1 - between_kernels)",
     "the host limits it",
     "The call is timed with what the host does, and the GPU idles for {between_kernels:%} of it."},

    /* From the counters or from instrumented code: idle time. */
    {"host", "is_timed_with_host and is_untraced and idle >= 0.4 and "
             "idle_seconds > 5 * launches * launch_seconds",
     "1 / (1 - idle)",
     "the host limits it",
     "The call is timed with what the host does, and the GPU idles for {idle:%} of it."},
    {"tail", IDLE_MULTIPROCESSORS " and active <= 0.75 and even_share <= 0.75 and "
             "active >= 0.8 * even_share", "1 / active",
     "a partial last wave limits it",
     "Its {blocks:#} blocks do not share out evenly over {multiprocessors:#} multiprocessors, "
     "which idle for {idle:%} of the call."},
    {"imbalance", IDLE_MULTIPROCESSORS " and active <= 0.6 and active < 0.8 * even_share",
     "1 / active",
     "uneven work limits it",
     "Some of its blocks take far longer than others, so a multiprocessor idles for {idle:%} of "
     "the call on average."},

    /* From the counters: waste, where it loads a part that the kernel waits for. */
    {"atomics", "atomic >= 0.5", UP_TO_THE_ROOF,
     "atomics limit it",
     "The busiest atomic unit of L2 works {atomic:%} of the time."},
    {"atomics", "shared_atomic >= 0.4", UP_TO_THE_ROOF,
     "atomics limit it",
     "They keep shared memory busy {shared_atomic:%} of the time."},
    {"atomics", "atomic_requests >= 0.25 and memory_stalls >= 0.5 and busiest < 0.6",
     UP_TO_THE_ROOF,
     "atomics limit it",
     "They are {atomic_requests:%} of its requests to memory." WAITING},
    {"spills", "local >= 0.3 and compute < 0.7 and (l1 - shared >= 0.3 or memory_stalls >= 0.3)",
     UP_TO_THE_ROOF,
     "spills limit it",
     "[With {main_registers:#} registers a thread keeps {main_spills:B} in local memory. ]"
     "Local memory makes {local:%} of its traffic[, and main memory sees {traffic:x} the bytes that "
     "it must][; it has " ROOM "]."},
    {"bank-conflicts", "bank_conflicts >= 0.4 and shared >= 0.5",
     "min(1 / (1 - bank_conflicts), " GOOD_ISSUE " / issue)",
     "bank conflicts limit it",
     "They cause {bank_conflicts:%} of the work of shared memory, which is busy {shared:%} of the "
     "time."},
    {"uncoalesced", UNCOALESCED " and compute < 0.7 and "
                    "(l1 - shared >= 0.25 or l2 >= 0.2 or stall_queue >= 0.1 or dram >= 0.25)",
     COALESCED,
     UNCOALESCED_ACCESS},
    {"extra-traffic", "traffic >= 1.4 and dram >= 0.5 and compute < 0.7", "traffic",
     "extra traffic limits it",
     "It moves {traffic:x} the bytes that it must[, in {passes:#} launches]; on those it reaches "
     "{dram:%} of the roof."},
    {"divergence", "lanes <= 0.6 and compute >= 0.4 and compute >= busiest", "1 / lanes",
     DIVERGENCE},
    {"extra-traffic", "l2_traffic >= 1.8 and l2 >= 0.4 and (l2 >= busiest or passes > 1) and "
                      "compute < 0.4", "l2_traffic",
     "extra traffic limits it",
     "It moves {l2_traffic:x} its bytes through L2[, in {passes:#} launches], at {l2:%} of that "
     "cache's roof."},
    {"extra-traffic", "l1_traffic >= 4 and l1 - shared >= 0.5 and l1 >= busiest", "l1_traffic",
     "extra traffic limits it",
     "It asks L1 for {l1_traffic:x} its bytes, which keeps that busy {l1:%} of the time."},

    /* Conversions between the two types run on the special-function unit. */
    {"precision", "is_f32 and f64 >= 0.05 and f64_or_conversions >= max(0.5, 0.7 * busiest) and "
                  "compute >= busiest",
     "2 * busiest / issue",
     "f64 arithmetic limits it, though its data is f32",
     "The busiest part is {busiest_part:t}, at {busiest:%} of its limit."},
    {"power", "lowered_clock > 0 and busiest >= 0.6 and busiest > dram", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    /* With one narrow load for each thread, too few bytes are on their way to fill the bus. */
    {"latency", "dram >= busiest and dram >= 0.6 and dram < 0.75 and stall_memory >= 0.7 and "
                "sectors_per_request <= 4", UNTIL_A_PART_IS_BUSY,
     "latency limits it",
     "Main memory is at {dram:%} of its limit, with {sectors_per_request:#} sectors in a warp's "
     "request." WAITING},
    {"latency", "issue >= max(0.6, busiest) and issue < 0.75 and achieved_occupancy <= 0.34",
     GOOD_ISSUE " / issue",
     "latency limits it",
     "It has {achieved_occupancy:%} of the possible warps, and with so few the schedulers issue at "
     "only {issue:%} of their limit."},

    /* A part near its limit, with no waste to be seen. */
    {"memory", "shared >= 0.5 and l1 >= 0.6 and l1 >= busiest", NULL,
     "shared memory's bandwidth limits it",
     "That is busy {shared:%} of the time."},
    {"memory", "busiest >= 0.6 and (l2 >= busiest or l1 >= busiest or dram >= busiest)", NULL,
     "memory bandwidth limits it",
     "The busiest part is {busiest_part:t}, at {busiest:%} of its limit."},
    {"arithmetic", "issue >= 0.6 and issue >= busiest", NULL,
     "the number of its instructions limits it",
     "The schedulers issue at {issue:%} of their limit[, and the f32 units work at {fma_use:%}]."},
    {"arithmetic", "compute >= 0.6 and compute >= busiest", NULL,
     "arithmetic limits it",
     "The busiest part is {busiest_part:t}, at {busiest:%} of its limit."},

    /* No part is busy, so too little is in flight, or for too short a time. */
    {"small-grid", "busiest < 0.6 and waves <= 0.5 and waves * room <= 0.25 and "
                   "achieved_occupancy <= 0.25", UNTIL_A_PART_IS_BUSY,
     "its grid is too small",
     "Its {blocks:#} x {threads:#} threads are {waves:%} of what the GPU holds at once."},
    {"launch", "busiest_while_active >= 0.6 and idle >= 0.25 and "
               "idle_seconds <= 1.5 * launches * launch_seconds", "1 / (1 - idle)",
     "launch cost limits it",
     "The GPU idles for {idle:%} of the call[, in {passes:#} launches]. While it works, "
     "{busiest_part:t} is at {busiest_while_active:%} of its limit."},
    {"occupancy", UNDERUSED " and room <= 0.34 and achieved_occupancy <= 0.34",
     UNTIL_A_PART_IS_BUSY,
     "low occupancy limits it",
     "With {main_registers:#} registers and blocks of {threads:#} threads it has " ROOM "." WAITING},
    {"latency", UNDERUSED " and stall >= 0.3 and active >= 0.6", UNTIL_A_PART_IS_BUSY,
     "latency limits it",
     "No part is above {busiest:%} of its limit." WAITING},

    /* From instrumented code, which shows what is wasted and the least load on each part. */
    {"atomics", INSTRUMENTED "least_shared_atomic >= 0.25", UP_TO_THE_ROOF,
     "atomics limit it",
     "They keep shared memory busy for at least {least_shared_atomic:%} of the time."},
    {"atomics", INSTRUMENTED "atomic_requests >= 0.25 and least_busiest < 0.4 and to_the_roof >= 3",
     UP_TO_THE_ROOF,
     "atomics limit it",
     "They are {atomic_requests:%} of its requests to memory."},
    {"spills", INSTRUMENTED "local >= 0.5 and least_issue < 0.6 and (least_l1 >= 0.3 or requested >= 1)",
     UP_TO_THE_ROOF,
     "spills limit it",
     "[With {main_registers:#} registers a thread keeps {main_spills:B} in local memory. ]"
     "Local memory makes {local:%} of its traffic."},
    {"bank-conflicts", INSTRUMENTED "bank_conflicts >= 0.4 and least_shared >= 0.5",
     "min(1 / (1 - bank_conflicts), " GOOD_ISSUE " / least_issue)",
     "bank conflicts limit it",
     "They cause {bank_conflicts:%} of the work of shared memory, which is busy for at least "
     "{least_shared:%} of the time."},
    {"uncoalesced", INSTRUMENTED UNCOALESCED " and least_issue < 0.6 and to_the_roof >= 1.8 and "
                    "(least_l1 >= 0.25 or requested >= 0.4)", COALESCED,
     UNCOALESCED_ACCESS},
    {"divergence", INSTRUMENTED "lanes <= 0.6 and least_issue >= 0.4 and least_issue >= least_busiest "
                   "and tensor_instructions == 0", "1 / lanes",
     DIVERGENCE},
    {"precision", INSTRUMENTED "is_f32 and least_f64 >= max(0.5, 0.7 * least_busiest)",
     "2 * least_f64 / least_issue",
     "f64 arithmetic limits it, though its data is f32",
     "That and the conversions take at least {least_f64:%} of the time."},
    {"extra-traffic", INSTRUMENTED "l1_traffic >= 1.8 and passes > 1 and requested >= 0.6 and "
                      "least_busiest < 0.5", "l1_traffic",
     "extra traffic limits it",
     "It asks for {l1_traffic:x} its bytes, in {passes:#} launches."},
    {"extra-traffic", INSTRUMENTED "l1_traffic >= 4 and least_l1 >= max(0.5, least_busiest)",
     "l1_traffic",
     "extra traffic limits it",
     "It asks L1 for {l1_traffic:x} its bytes, which keeps that busy for at least {least_l1:%} of "
     "the time."},
    {"memory", INSTRUMENTED "least_shared >= max(0.6, least_busiest)", NULL,
     "shared memory's bandwidth limits it",
     "That is busy for at least {least_shared:%} of the time."},
    {"arithmetic", INSTRUMENTED "least_issue >= max(0.7, least_busiest) and tensor_instructions == 0",
     NULL,
     "the number of its instructions limits it",
     "The schedulers issue at about {least_issue:%} of their limit."},
    {"occupancy", INSTRUMENTED "room <= 0.2 and least_busiest < 0.25 and to_the_roof >= 3 and "
                  "tensor_instructions == 0", "min(1 / room, 1 / least_busiest)",
     "low occupancy limits it",
     "With {main_registers:#} registers and blocks of {threads:#} threads it has " ROOM "."},

    {"power", "lowered_clock > 0 and arithmetic_roof >= 0.5", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    {"unknown", "busiest >= 0", NULL,
     "no one cause stands out",
     "The busiest part is {busiest_part:t}, at {busiest:%} of its limit." WAITING},
    {"unknown", "busiest_counted >= 0", NULL,
     "main memory may limit it, but this GPU has no counter for that (dram_bytes)",
     "Of the other parts, the busiest is {busiest_part:t}, at {busiest_counted:%} of its limit."
     WAITING},
    {"unknown", "is_instrumented", NULL,
     "its instrumented code shows no flaw, and only counters could tell more",
     "The busiest part that was seen is {least_busiest_part:t}, at about {least_busiest:%} of its limit."},
    {"unknown", "1", NULL,
     "only counters could tell what holds it back",
     "[Its kernel has {main_registers:#} registers[, {main_spills:B} of spills] and " ROOM ".]"},
    {0},
};
// clang-format on

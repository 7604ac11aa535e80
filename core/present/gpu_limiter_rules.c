#include "present/limiter_rules.h"

#include <stddef.h>

#define UP_TO_THE_ROOF "to_the_roof"
#define UNTIL_A_PART_IS_BUSY "1 / busiest"
/* More warps cannot help a part that is busy whenever there is work. */
#define UNDERUSED "busiest_while_active < 0.6"
#define WAITING "[ Its warps spend {stall:%} of their time waiting {stall_cause:t}.]"
/* The share of their cycles in which the schedulers issue, in the best code. */
#define GOOD_ISSUE "0.9"
#define AT_FULL_CLOCK "peak_clock / lowered_clock"
#define LOWERED_CLOCK                                                                              \
    "is slowed down by a throttled clock, probably at the power limit",                            \
        "The GPU ran at {lowered_clock:H}[ instead of {peak_clock:H}]."
/* A long kernel leaves multiprocessors without work. */
#define IDLE_MULTIPROCESSORS                                                                       \
    "launches == 1 and blocks > multiprocessors and idle_seconds > 3 * launch_seconds and "        \
    "not is_timed_with_host"
#define UNCOALESCED "coalescing <= 0.55 and sectors_per_request >= 6"
#define COALESCED "max(1 / coalescing, sectors_per_request * (coalescing <= 0.2))"
#define UNCOALESCED_ACCESS                                                                         \
    "is limited by uncoalesced memory access",                                                     \
        "A warp's request touches {sectors_per_request:#} sectors on average, and uses only "      \
        "{coalescing:%} of their bytes."
#define DIVERGENCE                                                                                 \
    "is limited by warp divergence", "On average, only {lanes:%} of a warp's lanes are active."
#define INSTRUMENTED "is_instrumented and "
#define OCCUPANCY "[Its occupancy is at most {room:%}[, limited by {room_limit:t}].]"
#define LOW_OCCUPANCY                                                                              \
    "is limited by low occupancy", "It has {main_registers:#} registers per thread and "           \
                                   "{threads:#} threads per block. " OCCUPANCY
#define SPILLS                                                                                     \
    "is limited by spills to local memory",                                                        \
        "[Each thread has {main_registers:#} registers and {main_spills:B} of local memory. ]"     \
        "Local memory accounts for {local:%} of its traffic."

/* A condition fails at its first unknown figure, so `dram`, which some chips lack, comes last. */
// clang-format off
const struct limiter_rule gpu_limiter_rules[] = {
    /* From the time and the ceilings. */
    {"launch", "launch_bound", "seconds / max(seconds - launch_seconds, seconds / 10)",
     "is limited by launch overhead",
     "[Even an empty kernel takes {launch_seconds:s}.]"},
    {"host", "host_seconds >= 1.5 * seconds and host_seconds > 3 * launches * launch_seconds",
     "host_seconds / seconds",
     "is limited by the host when it is called in a loop",
     "The host needs {host_seconds:s} for each call."},
    {"unknown", "roof > 1.1", NULL,
     ABOVE_THE_ROOF, ""},
    {"memory", "memory_roof >= 0.8", NULL,
     "is limited by memory bandwidth", ""},
    {"power", "arithmetic_roof >= 0.8 and lowered_clock > 0", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    {"arithmetic", "arithmetic_roof >= 0.8", NULL,
     "is limited by arithmetic throughput", ""},

    /* From the kernels. Several small ones may run side by side. */
    {"launch", "launches > 1 and longest_launch < 1.5 * launch_seconds", UP_TO_THE_ROOF,
     "is limited by launch overhead",
     "A call makes {launches:#} launches of {seconds_each:s} each, and an empty kernel takes "
     "{launch_seconds:s}."},
    {"small-grid", "blocks <= multiprocessors / 2 and main_share >= 0.6 and "
                   "(launches == 1 or in_series or active < 0.6)", UP_TO_THE_ROOF,
     "has too small a grid",
     "The grid is {blocks:#} x {threads:#} threads, and the GPU has {multiprocessors:#} multiprocessors."},

    {"host", "is_timed_with_host and between_kernels >= 0.4 and "
             "between_kernels * seconds > 5 * launches * launch_seconds", "1 / (1 - between_kernels)",
     "is limited by the host",
     "Its time includes the host's work, and the GPU is idle for {between_kernels:%} of it."},

    /* From the counters or from instrumented code: idle time. */
    {"host", "is_timed_with_host and is_untraced and idle >= 0.4 and "
             "idle_seconds > 5 * launches * launch_seconds",
     "1 / (1 - idle)",
     "is limited by the host",
     "Its time includes the host's work, and the GPU is idle for {idle:%} of it."},
    {"tail", IDLE_MULTIPROCESSORS " and active <= 0.75 and even_share <= 0.75 and "
             "active >= 0.8 * even_share", "1 / active",
     "is limited by a partly filled last wave of blocks",
     "Its {blocks:#} blocks do not divide evenly among {multiprocessors:#} multiprocessors, "
     "which are idle for {idle:%} of the call."},
    {"imbalance", IDLE_MULTIPROCESSORS " and active <= 0.6 and active < 0.8 * even_share",
     "1 / active",
     "is limited by load imbalance",
     "Some of its blocks take far longer than others, so the average multiprocessor is idle for "
     "{idle:%} of the call."},

    /* From the counters: waste, where it loads a part that the kernel waits for. */
    {"atomics", "atomic >= 0.5", UP_TO_THE_ROOF,
     "is limited by atomic operations",
     "The busiest atomic unit in L2 is in use {atomic:%} of the time."},
    {"atomics", "shared_atomic >= 0.4", UP_TO_THE_ROOF,
     "is limited by atomic operations",
     "Atomics keep shared memory busy {shared_atomic:%} of the time."},
    {"atomics", "atomic_requests >= 0.25 and memory_stalls >= 0.5 and busiest < 0.6",
     UP_TO_THE_ROOF,
     "is limited by atomic operations",
     "Atomics make up {atomic_requests:%} of its memory requests." WAITING},
    {"spills", "local >= 0.3 and compute < 0.7 and (l1 - shared >= 0.3 or memory_stalls >= 0.3)",
     UP_TO_THE_ROOF,
     SPILLS "[ Main memory moves {traffic:x} the declared bytes.]"},
    {"bank-conflicts", "bank_conflicts >= 0.4 and shared >= 0.5",
     "min(1 / (1 - bank_conflicts), " GOOD_ISSUE " / issue)",
     "is limited by bank conflicts in shared memory",
     "Shared memory is busy {shared:%} of the time, and conflicts cause {bank_conflicts:%} of that."},
    {"uncoalesced", UNCOALESCED " and compute < 0.7 and "
                    "(l1 - shared >= 0.25 or l2 >= 0.2 or stall_queue >= 0.1 or dram >= 0.25)",
     COALESCED,
     UNCOALESCED_ACCESS},
    {"extra-traffic", "traffic >= 1.4 and dram >= 0.5 and compute < 0.7", "traffic",
     "moves more data than it needs to",
     "Main memory moves {traffic:x} the declared bytes[ in {passes:#} launches], and is at {dram:%} "
     "of its limit."},
    {"divergence", "lanes <= 0.6 and compute >= 0.4 and compute >= busiest", "1 / lanes",
     DIVERGENCE},
    {"extra-traffic", "l2_traffic >= 1.8 and l2 >= 0.4 and (l2 >= busiest or passes > 1) and "
                      "compute < 0.4", "l2_traffic",
     "moves more data than it needs to",
     "L2 moves {l2_traffic:x} the declared bytes[ in {passes:#} launches], and is at {l2:%} of its "
     "limit."},
    {"extra-traffic", "l1_traffic >= 4 and l1 - shared >= 0.5 and l1 >= busiest", "l1_traffic",
     "moves more data than it needs to",
     "L1 moves {l1_traffic:x} the declared bytes, and is busy {l1:%} of the time."},

    /* Conversions between the two types run on the special-function unit. */
    {"precision", "is_f32 and f64 >= 0.05 and f64_or_conversions >= max(0.5, 0.7 * busiest) and "
                  "compute >= busiest",
     "2 * busiest / issue",
     "is limited by f64 arithmetic, although its data is f32",
     "The busiest part of the GPU is {busiest_part:t}, at {busiest:%} of its limit."},
    {"power", "lowered_clock > 0 and busiest >= 0.6 and busiest > dram", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    /* With one narrow load for each thread, too few bytes are on their way to fill the bus. */
    {"latency", "dram >= busiest and dram >= 0.6 and dram < 0.75 and stall_memory >= 0.7 and "
                "sectors_per_request <= 4", UNTIL_A_PART_IS_BUSY,
     "is limited by latency",
     "Its loads are narrow ({sectors_per_request:#} sectors per warp), so main memory reaches only "
     "{dram:%} of its limit." WAITING},
    {"latency", "issue >= max(0.6, busiest) and issue < 0.75 and achieved_occupancy <= 0.34",
     GOOD_ISSUE " / issue",
     "is limited by latency",
     "Its occupancy is {achieved_occupancy:%}, so the schedulers reach only {issue:%} of their "
     "peak issue rate."},

    /* A part near its limit, with no waste to be seen. */
    {"memory", "shared >= 0.5 and l1 >= 0.6 and l1 >= busiest", NULL,
     "is limited by shared memory bandwidth",
     "Shared memory is busy {shared:%} of the time."},
    {"memory", "busiest >= 0.6 and (l2 >= busiest or l1 >= busiest or dram >= busiest)", NULL,
     "is limited by memory bandwidth",
     "The busiest part of the GPU is {busiest_part:t}, at {busiest:%} of its limit."},
    {"arithmetic", "issue >= 0.6 and issue >= busiest", NULL,
     "is limited by its instruction count",
     "The schedulers are at {issue:%} of their peak issue rate[, and the f32 units are "
     "{fma_use:%} busy]."},
    {"arithmetic", "compute >= 0.6 and compute >= busiest", NULL,
     "is limited by arithmetic throughput",
     "The busiest part of the GPU is {busiest_part:t}, at {busiest:%} of its limit."},

    /* No part is busy, so too little is in flight, or for too short a time. */
    {"small-grid", "busiest < 0.6 and waves <= 0.5 and waves * room <= 0.25 and "
                   "achieved_occupancy <= 0.25", UNTIL_A_PART_IS_BUSY,
     "has too small a grid",
     "Its {blocks:#} x {threads:#} threads are only {waves:%} of what the GPU can run at once."},
    {"launch", "busiest_while_active >= 0.6 and idle >= 0.25 and "
               "idle_seconds <= 1.5 * launches * launch_seconds", "1 / (1 - idle)",
     "is limited by launch overhead",
     "The GPU is idle for {idle:%} of the call[, which makes {passes:#} launches]. The rest of "
     "the time, {busiest_part:t} is at {busiest_while_active:%} of its limit."},
    {"occupancy", UNDERUSED " and room <= 0.34 and achieved_occupancy <= 0.34",
     UNTIL_A_PART_IS_BUSY,
     LOW_OCCUPANCY WAITING},
    {"latency", UNDERUSED " and stall >= 0.3 and active >= 0.6", UNTIL_A_PART_IS_BUSY,
     "is limited by latency",
     "No part of the GPU is above {busiest:%} of its limit." WAITING},

    /* From instrumented code, which shows what is wasted and the least load on each part. */
    {"atomics", INSTRUMENTED "least_shared_atomic >= 0.25", UP_TO_THE_ROOF,
     "is limited by atomic operations",
     "Atomics keep shared memory busy for at least {least_shared_atomic:%} of the time."},
    {"atomics", INSTRUMENTED "atomic_requests >= 0.25 and least_busiest < 0.4 and to_the_roof >= 3",
     UP_TO_THE_ROOF,
     "is limited by atomic operations",
     "Atomics make up {atomic_requests:%} of its memory requests."},
    {"spills", INSTRUMENTED "local >= 0.5 and least_issue < 0.6 and (least_l1 >= 0.3 or requested >= 1)",
     UP_TO_THE_ROOF,
     SPILLS},
    {"bank-conflicts", INSTRUMENTED "bank_conflicts >= 0.4 and least_shared >= 0.5",
     "min(1 / (1 - bank_conflicts), " GOOD_ISSUE " / least_issue)",
     "is limited by bank conflicts in shared memory",
     "Shared memory is busy at least {least_shared:%} of the time, and conflicts cause "
     "{bank_conflicts:%} of that."},
    {"uncoalesced", INSTRUMENTED UNCOALESCED " and least_issue < 0.6 and to_the_roof >= 1.8 and "
                    "(least_l1 >= 0.25 or requested >= 0.4)", COALESCED,
     UNCOALESCED_ACCESS},
    {"divergence", INSTRUMENTED "lanes <= 0.6 and least_issue >= 0.4 and least_issue >= least_busiest "
                   "and tensor_instructions == 0", "1 / lanes",
     DIVERGENCE},
    {"precision", INSTRUMENTED "is_f32 and least_f64 >= max(0.5, 0.7 * least_busiest)",
     "2 * least_f64 / least_issue",
     "is limited by f64 arithmetic, although its data is f32",
     "Arithmetic in f64 and conversions take at least {least_f64:%} of the time."},
    {"extra-traffic", INSTRUMENTED "l1_traffic >= 1.8 and passes > 1 and requested >= 0.6 and "
                      "least_busiest < 0.5", "l1_traffic",
     "moves more data than it needs to",
     "It requests {l1_traffic:x} the declared bytes in {passes:#} launches."},
    {"extra-traffic", INSTRUMENTED "l1_traffic >= 4 and least_l1 >= max(0.5, least_busiest)",
     "l1_traffic",
     "moves more data than it needs to",
     "L1 moves {l1_traffic:x} the declared bytes, and is busy at least {least_l1:%} of "
     "the time."},
    {"memory", INSTRUMENTED "least_shared >= max(0.6, least_busiest)", NULL,
     "is limited by shared memory bandwidth",
     "Shared memory is busy at least {least_shared:%} of the time."},
    {"arithmetic", INSTRUMENTED "least_issue >= max(0.7, least_busiest) and tensor_instructions == 0",
     NULL,
     "is limited by its instruction count",
     "The schedulers are at about {least_issue:%} of their peak issue rate."},
    {"occupancy", INSTRUMENTED "room <= 0.2 and least_busiest < 0.25 and to_the_roof >= 3 and "
                  "tensor_instructions == 0", "min(1 / room, 1 / least_busiest)",
     LOW_OCCUPANCY},

    {"power", "lowered_clock > 0 and arithmetic_roof >= 0.5", AT_FULL_CLOCK,
     LOWERED_CLOCK},
    {"unknown", "busiest >= 0", NULL,
     "has no single bottleneck",
     "The busiest part of the GPU is {busiest_part:t}, at {busiest:%} of its limit." WAITING},
    {"unknown", "busiest_counted >= 0", NULL,
     "may be limited by main memory, but this GPU has no counter for that (dram_bytes)",
     "Of the other parts, the busiest is {busiest_part:t}, at {busiest_counted:%} of its limit."
     WAITING},
    {"unknown", "is_instrumented", NULL,
     "shows no bottleneck that perflab can find without the GPU's counters",
     "The busiest part that perflab can see is {least_busiest_part:t}, at about {least_busiest:%} of its limit."},
    {"unknown", "1", NULL,
     "has no counter data, so its bottleneck is unknown",
     "[Each thread has {main_registers:#} registers[ and {main_spills:B} of local memory]. "
     OCCUPANCY "]"},
    {0},
};
// clang-format on

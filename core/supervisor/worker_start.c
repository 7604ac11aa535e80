#include "supervisor/worker_start.h"

#include "protocol/scratch.h"
#include "protocol/wire.h"
#include "supervisor/fork_server.h"
#include "supervisor/scratch_folder.h"
#include "supervisor/signals.h"
#include "util/memory.h"
#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    STACK_BYTES = 1 << 30,
    CANNOT_START = 127
};

/* One for each interpreter and framework. Its `pid` is 0 once it has failed. */
static struct server {
    char *interpreter;
    const char *modules;
    struct worker process;
} * servers;
static size_t server_count;

static void set_environment(void)
{
    static const char *const overruled[] = {
        /* The worker counts and pins its own threads, on the real machine. */
        "OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
        "KMP_AFFINITY", "KMP_HW_SUBSET", "HWLOC_XMLFILE", "HWLOC_SYNTHETIC", "HWLOC_FSROOT",
        "HWLOC_THISSYSTEM",
        /* These would give a variant other arithmetic than its name says. */
        "NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
        "CUBLAS_EMULATE_DOUBLE_PRECISION", "CUBLAS_EMULATION_STRATEGY"};
    for (size_t i = 0; i < COUNT_OF(overruled); i++)
        unsetenv(overruled[i]);
    /* A .pyc that a reference command left would hide an edit made within the same second. */
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    if (text_equal(getenv("PERFLAB_CACHE"), "off"))
        setenv("CUDA_CACHE_DISABLE", "1", 0);
}

/* Programs that keep large arrays on the stack are usually run with `ulimit -s unlimited`. With
 * OpenMP a Fortran compiler puts every local array there. Each new thread reserves the same size,
 * so all of them together get at most a quarter of `ulimit -v`. */
static void enlarge_stack(void)
{
    struct rlimit stack, memory;
    if (getrlimit(RLIMIT_STACK, &stack) != 0 || getrlimit(RLIMIT_AS, &memory) != 0)
        return;
    const double share = (double)memory.rlim_cur / 4 / (double)sysconf(_SC_NPROCESSORS_ONLN);
    const rlim_t wanted = (rlim_t)fmin(fmin(STACK_BYTES, share), (double)stack.rlim_max);
    if (stack.rlim_cur < wanted)
        setrlimit(RLIMIT_STACK, &(struct rlimit){wanted, stack.rlim_max});
}

/* Some libraries, such as jemalloc, can otherwise be loaded only as a program starts. */
static void reserve_static_tls(void)
{
    const char *given = getenv("GLIBC_TUNABLES");
    char *tunables = format_text("glibc.rtld.optional_static_tls=16384%s%s", given ? ":" : "",
                                 given ? given : "");
    setenv("GLIBC_TUNABLES", tunables, 1);
    free(tunables);
}

/* When the pipe loses its writer, the kernel kills the whole group: so also what a plugin has
 * started, and also if the supervisor dies of SIGKILL. */
static void hang_group_on(int lifeline)
{
    const int kept = fcntl(lifeline, F_DUPFD, WORKER_CHANNEL + 1);
    fcntl(kept, F_SETOWN, -getpid());
    fcntl(kept, F_SETSIG, SIGKILL);
    fcntl(kept, F_SETFL, O_ASYNC);
}

/* A fork server has no plugin, and takes none of these. */
static void add_own_words(struct strings *words, const struct worker *worker)
{
    if (worker->hosting.code && !worker->plugin)
        return;
    *APPEND(words->items, words->count) = path_of_worker();
    if (worker->plugin && *worker->plugin->path)
        strings_add(words, worker->plugin->path);
}

static _Noreturn void become_worker(const struct worker *worker, int channel, int lifeline,
                                    pid_t supervisor)
{
    const char *const *wrapper = worker->wrapper;
    set_environment();
    /* It stays pending, which tells the worker that it has been suspended. */
    sigset_t continued;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    sigprocmask(SIG_BLOCK, &continued, NULL);
    /* A group of its own keeps Ctrl-C from it, and lets whatever it starts be ended with it. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor)
        _exit(CANNOT_START);
    hang_group_on(lifeline);
    dup2(channel, WORKER_CHANNEL);
    fcntl(WORKER_CHANNEL, F_SETFD, 0);
    if (worker->scratch) {
        setenv(SCRATCH_VARIABLE, worker->scratch, 1);
        setenv("NUMBA_CACHE_DIR", format_text("%s/" NUMBA_FOLDER, scratch_folder()), 1);
        enlarge_stack();
        reserve_static_tls();
    }
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    /* Standard output is for results, whatever a plugin prints. */
    if (!worker->keeps_output)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    struct strings words = {0};
    while (wrapper && *wrapper)
        strings_add(&words, *wrapper++);
    add_interpreter(&words, worker->hosting);
    add_own_words(&words, worker);
    *APPEND(words.items, words.count) = NULL;
    execvp(words.items[0], words.items);
    complain("cannot start %s: %s", words.items[0], strerror(errno));
    _exit(CANNOT_START);
}

void stop_fork_servers(void)
{
    for (size_t i = 0; i < server_count; i++) {
        worker_kill(&servers[i].process);
        free(servers[i].interpreter);
    }
    free(servers);
    servers = NULL;
    server_count = 0;
}

/* NULL if the worker has no interpreter, or nothing to import. */
static struct worker *server_for(const struct worker *worker)
{
    const struct hosting hosting = worker->hosting;
    char *interpreter =
        hosting.modules && worker->plugin && !worker->wrapper ? interpreter_of(hosting) : NULL;
    if (!interpreter)
        return NULL;
    for (struct server *server = servers; server < servers + server_count; server++) {
        if (text_equal(server->interpreter, interpreter) &&
            text_equal(server->modules, hosting.modules)) {
            free(interpreter);
            return &server->process;
        }
    }
    if (!server_count)
        atexit(stop_fork_servers);
    struct server *server = APPEND(servers, server_count);
    *server = (struct server){.interpreter = interpreter, .modules = hosting.modules};
    worker_start(&server->process, NULL, hosting);
    return &server->process;
}

/* 0 if the server has failed. A worker that is started directly can then tell why. */
static pid_t fork_from(struct worker *server, const struct worker *worker, int channel,
                       int lifeline)
{
    if (!server || !server->pid)
        return 0;
    struct strings words = {0};
    add_own_words(&words, worker);
    const pid_t pid = fork_server_ask(
        server->channel, &(struct fork_request){&words, worker->scratch, channel, lifeline});
    strings_free(&words);
    if (!pid)
        worker_kill(server);
    return pid;
}

void worker_start(struct worker *worker, const struct plugin_info *plugin, struct hosting hosting)
{
    static unsigned count;
    const bool has_spec = hosting.code || (plugin && plugin->spec);
    int ends[2], lifeline[2];
    worker->lacks_scratch = has_spec && !scratch_folder();
    if (worker->lacks_scratch || pipe2(lifeline, O_CLOEXEC) != 0)
        return;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        close(lifeline[0]);
        close(lifeline[1]);
        return;
    }
    struct worker started = {.channel = ends[0],
                             .lifeline = lifeline[1],
                             .plugin = plugin,
                             .hosting = hosting,
                             .scratch =
                                 has_spec ? format_text("%s/%u", scratch_folder(), ++count) : NULL,
                             .renewal_seconds = NAN,
                             .wrapper = worker->wrapper,
                             .keeps_output = worker->keeps_output};
    const pid_t supervisor = getpid();
    started.pid = fork_from(server_for(&started), &started, ends[1], lifeline[0]);
    if (!started.pid)
        started.pid = fork();
    if (started.pid == 0)
        become_worker(&started, ends[1], lifeline[0], supervisor);
    close(ends[1]);
    close(lifeline[0]);
    if (started.pid < 0) {
        close(ends[0]);
        close(lifeline[1]);
        free(started.scratch);
        return;
    }
    setpgid(started.pid, started.pid);
    signals_add_group(started.pid);
    *worker = started;
}

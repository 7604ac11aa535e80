#include "supervisor/fork_server.h"

#include "supervisor/signals.h"
#include "util/memory.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    POLL_MILLISECONDS = 50,
    /* The first answer waits for the import. */
    MOST_POLLS = 60 * 1000 / POLL_MILLISECONDS
};

/* The scratch folder and the words, each with its final NUL, and the two descriptors. */
static bool send_request(int server_channel, const struct fork_request *request)
{
    const size_t count = 1 + request->words->count;
    struct iovec *texts = allocate_zeroed(count, sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        const char *text = i ? request->words->items[i - 1] : request->scratch;
        texts[i] = (struct iovec){(void *)text, strlen(text) + 1};
    }
    const int descriptors[] = {request->channel, request->lifeline};
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof descriptors)];
    } control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof descriptors);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), descriptors, sizeof descriptors);
    const struct msghdr message = {.msg_iov = texts,
                                   .msg_iovlen = count,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    const bool is_sent = sendmsg(server_channel, &message, MSG_NOSIGNAL) > 0;
    free(texts);
    return is_sent;
}

static pid_t receive_id(int server_channel)
{
    pid_t pid = 0;
    for (int polls = 0; polls < MOST_POLLS && !interrupted(); polls++)
        if (poll(&(struct pollfd){server_channel, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0)
            return recv(server_channel, &pid, sizeof pid, 0) == sizeof pid ? pid : 0;
    return 0;
}

/* The server forks twice, and this process adopts the orphan. */
pid_t fork_server_ask(int server_channel, const struct fork_request *request)
{
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return 0;
    const pid_t pid = send_request(server_channel, request) ? receive_id(server_channel) : 0;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return pid > 0 && waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0
               ? pid
               : 0;
}

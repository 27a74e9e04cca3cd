/*
 * An operator's supervisor: runs the container's command, and serves SSH beside it.
 *
 * As root it only listens, reaps and forwards signals. Every other program, the SSH server
 * included, comes from the image, and so starts through `idshim-init spawn`.
 */
#include <arpa/inet.h>
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDSHIM_INIT "/opt/openshell/bin/idshim-init"
#define HOST_KEY "/run/openshell/ssh/host_key"

/*
 * Dropbear sets HOME, USER and LOGNAME from the image's /etc/passwd. A second spawn, which finds
 * nothing left to drop, puts the protected values back.
 */
#define SESSION                                                                                    \
    "exec " IDSHIM_INIT " spawn -- \"$SHELL\" -c \"cd; ${SSH_ORIGINAL_COMMAND:-exec $SHELL -l}\""

enum { EXIT_SUPERVISOR = 125 };

static int listen_for_ssh(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(SSH_PORT)};
    if (inet_pton(AF_INET, SSH_ADDRESS, &address.sin_addr) != 1)
        errx(EXIT_SUPERVISOR, SSH_ADDRESS " is no IPv4 address; build with another ADDRESS");

    int reuse = 1;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        err(EXIT_SUPERVISOR, "cannot listen on %s:%d", SSH_ADDRESS, SSH_PORT);
    return listener;
}

static int catch_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    int signals = sigprocmask(SIG_SETMASK, &all, NULL) < 0 ? -1 : signalfd(-1, &all, SFD_CLOEXEC);
    if (signals < 0)
        err(EXIT_SUPERVISOR, "cannot catch signals");
    return signals;
}

/* The only exec in this program. The path is absolute, since PATH is the image's. */
static _Noreturn void become_agent(const char *const *command)
{
    static const char *const spawn[] = {IDSHIM_INIT, "spawn", "--"};
    size_t count = 0;
    while (command[count])
        count++;
    char **words = calloc(1, sizeof spawn + (count + 1) * sizeof *command);
    if (!words)
        err(EXIT_SUPERVISOR, "cannot build the command line");
    memcpy(mempcpy(words, spawn, sizeof spawn), command, count * sizeof *command);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(IDSHIM_INIT, words);
    err(EXIT_SUPERVISOR, "cannot run " IDSHIM_INIT);
}

/* One server for each connection, as under inetd: keys only, and no port forwarding. */
static void serve(int listener)
{
    static const char *const server[] = {
        "dropbear", "-i", "-e", "-m", "-s", "-j", "-k", "-r", HOST_KEY, "-c", SESSION, NULL,
    };
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return;
    pid_t child = fork();
    if (child < 0)
        warn("cannot serve a connection");
    if (child == 0) {
        /* Out of reach of the container's terminal. */
        if (setsid() < 0 || dup2(connection, STDIN_FILENO) < 0 ||
            dup2(connection, STDOUT_FILENO) < 0)
            err(EXIT_SUPERVISOR, "cannot hand over a connection");
        become_agent(server);
    }
    close(connection);
}

/* Exits once the agent has, and the kernel then ends the sessions. */
static void reap(pid_t agent)
{
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
        if (child == agent)
            exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void take_signal(int signals, pid_t agent)
{
    struct signalfd_siginfo caught;
    if (read(signals, &caught, sizeof caught) != sizeof caught)
        return;
    if (caught.ssi_signo == SIGCHLD)
        reap(agent);
    /* What the terminal sends has reached the agent already. */
    else if (caught.ssi_code != SI_KERNEL && kill(agent, (int)caught.ssi_signo) < 0)
        warn("cannot forward signal %u without CAP_KILL", caught.ssi_signo);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(EXIT_SUPERVISOR, "no command to run; give the container one");
    if (access(HOST_KEY, F_OK) < 0)
        errx(EXIT_SUPERVISOR, HOST_KEY " is missing; mount the keys there, read-only");

    int signals = catch_signals();
    int listener = listen_for_ssh();
    pid_t agent = fork();
    if (agent < 0)
        err(EXIT_SUPERVISOR, "cannot start the command");
    if (agent == 0)
        become_agent((const char *const *)argv + 1);

    struct pollfd events[] = {{signals, POLLIN, 0}, {listener, POLLIN, 0}};
    for (;;) {
        if (poll(events, 2, -1) < 0)
            err(EXIT_SUPERVISOR, "cannot wait for events");
        if (events[0].revents)
            take_signal(signals, agent);
        if (events[1].revents)
            serve(listener);
    }
}

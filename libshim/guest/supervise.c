#include "guest/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "guest/drop.h"

enum { SIGNALLED = 128 };

static int refuse(const char *step, struct errors *errors)
{
    return FAIL(errors, ERROR_USAGE,
                "the supervisor failed to %s (%s); allow the container at least two processes, and "
                "the usual system calls",
                step, text_errno(errno));
}

/*
 * The agent leads the terminal's session, as it would without us; in a mere process group, Ctrl-Z
 * would stop it with no shell to go back to. Letting go raises SIGHUP and SIGCONT, which must not
 * be forwarded. Returns 1 if there is a terminal to hand over, 0 if not, or -1.
 */
static int release_terminal(void)
{
    if (tcgetsid(STDIN_FILENO) != getpid())
        return 0;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, SIGHUP);
    sigaddset(&raised, SIGCONT);
    if (ioctl(STDIN_FILENO, TIOCNOTTY) < 0)
        return -1;
    while (sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0)
        ;
    return 1;
}

static int start_child(const int gate[2], bool terminal, const sigset_t *mask,
                       struct errors *errors)
{
    close(gate[1]);
    if (setsid() < 0 || (terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) < 0))
        return refuse("hand over the terminal", errors);
    /* With no byte, the supervisor could not confine itself. */
    char byte;
    if (read(gate[0], &byte, 1) != 1 || sigprocmask(SIG_SETMASK, mask, NULL) < 0)
        return refuse("release the agent", errors);
    close(gate[0]);
    return 0;
}

/* Stdio stays open: were the agent's the last, closing it would hang up the terminal early. */
static int confine_parent(int gate, struct errors *errors)
{
    enum { GATE = STDERR_FILENO + 1 };
    if (dup2(gate, GATE) < 0 || close_range(GATE + 1, ~0U, 0) < 0)
        return refuse("close its descriptors", errors);
    if (drop_to_supervisor(errors) < 0)
        return -1;
    /* If the child is gone already, the loop will collect its status. */
    if (write(GATE, "", 1) < 0 && errno != EPIPE)
        return -1;
    close(GATE);
    return 0;
}

pid_t supervise_fork(struct errors *errors)
{
    sigset_t all, mask;
    sigfillset(&all);
    int gate[2], terminal;
    /* In the host's PID namespace we are not PID 1, and must ask for the orphans. */
    if (sigprocmask(SIG_BLOCK, &all, &mask) < 0 || signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 || (terminal = release_terminal()) < 0 ||
        pipe2(gate, O_CLOEXEC) < 0)
        return refuse("prepare", errors);

    pid_t child = fork();
    if (child < 0)
        return refuse("start the agent", errors);
    if (child == 0)
        return start_child(gate, terminal, &mask, errors);
    return confine_parent(gate[1], errors) < 0 ? -1 : child;
}

int supervise_wait(pid_t agent)
{
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        /* Signals of one kind merge, so each round drains every zombie. */
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == agent)
                return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);

        /* A SIGCHLD that the kernel sent is ours; one that a process sent is the agent's. */
        siginfo_t info;
        if (sigwaitinfo(&all, &info) > 0 && (info.si_signo != SIGCHLD || info.si_code <= 0))
            kill(agent, info.si_signo);
    }
}

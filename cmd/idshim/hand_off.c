#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "verbs.h"

enum { SIGNALLED = 128 };

int hand_off(const char *runtime, const struct strings *arguments, struct errors *errors)
{
    struct strings words = strings_concat(WORDS(runtime), *arguments);
    execv(runtime, strings_argv(&words));
    bool busy = errno == ENOMEM || errno == EAGAIN || errno == E2BIG;
    return FAIL(errors, busy ? ERROR_SYSTEM : ERROR_INSTALL_BROKEN, "cannot run %s: %s; %s",
                text_safe(runtime), text_errno(errno),
                busy ? "raise that limit, and try again" : "install runc or crun there");
}

/* Gives a child of `parent` what the runtime would have had in its place. */
static void take_place_of(pid_t parent, const sigset_t *mask)
{
    if (text_equal(getenv("LISTEN_PID"), text_format("%d", parent)))
        setenv("LISTEN_PID", text_format("%d", getpid()), true);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    sigprocmask(SIG_SETMASK, mask, NULL);
}

/* What the kernel sends, as for a terminal's keys, goes to the whole group, and so is not passed
 * on. */
static int relay_signals(pid_t child, const sigset_t *all)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
        siginfo_t info;
        if (sigwaitinfo(all, &info) > 0 && info.si_code <= 0)
            kill(child, info.si_signo);
    }
    if (ended < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

int hand_off_and_wait(const char *runtime, const struct strings *arguments, struct errors *errors)
{
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    /* If the child cannot become the runtime, it returns to main, and refuses in our place. */
    if (child == 0) {
        take_place_of(parent, &mask);
        return hand_off(runtime, arguments, errors);
    }
    int status = child < 0 ? -1 : relay_signals(child, &all);
    if (status < 0)
        return FAIL(errors, ERROR_SYSTEM,
                    "cannot fork, or wait for %s: %s; raise that limit, and try again",
                    text_safe(runtime), text_errno(errno));
    return status;
}

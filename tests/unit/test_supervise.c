/* guest/: the init loop, in real processes. Only the supervisor's confinement is stood in for. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "guest/supervise.h"
#include "unit.h"

enum { BROKEN = 99, PASSED_FD = 9 };

static struct scene {
    int (*agent)(void);
    bool terminal, confinement_fails;
} scene;

int __wrap_drop_to_supervisor(struct errors *found)
{
    if (scene.confinement_fails)
        return FAIL(found, ERROR_USER_ROOT, "a; b");
    return file_write("confined", bytes_of(""), 0600);
}

static bool take_terminal(void)
{
    int master = posix_openpt(O_RDWR);
    /* The agent's copy of the master keeps the terminal alive. */
    return master >= 0 && setsid() >= 0 && unlockpt(master) == 0 &&
           dup2(open(ptsname(master), O_RDWR), STDIN_FILENO) == 0 &&
           tcgetsid(STDIN_FILENO) == getpid();
}

static int supervise(void)
{
    if (dup2(STDERR_FILENO, PASSED_FD) < 0 || (scene.terminal && !take_terminal()))
        return BROKEN;
    pid_t supervisor = getpid(), agent = supervise_fork(&errors);
    if (agent == 0)
        return file_may_exist("confined") ? scene.agent() : file_write("early", bytes_of(""), 0600);
    if (agent > 0)
        return fcntl(PASSED_FD, F_GETFD) < 0 ? supervise_wait(agent) : BROKEN;
    if (getpid() != supervisor)
        return 1;

    /* As at an exit, which closes the gate on the child. */
    int status;
    close_range(STDERR_FILENO + 1, ~0U, 0);
    return wait(&status) > 0 && WEXITSTATUS(status) == 1 ? 125 : BROKEN;
}

static int exit_with_127(void)
{
    return fcntl(PASSED_FD, F_GETFD) < 0 ? BROKEN : 127;
}

static int kill_itself(void)
{
    return raise(SIGTERM);
}

static int echo_signals(void)
{
    static const int numbers[] = {SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGWINCH, SIGCHLD};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        if (kill(getppid(), numbers[i]) < 0 ||
            sigtimedwait(&all, NULL, &(struct timespec){20, 0}) != numbers[i])
            return BROKEN;
    return 0;
}

/* The orphan waits for its new parent, and then is gone only once that has reaped it. */
static int leave_an_orphan(void)
{
    int ends[2];
    pid_t supervisor = getppid(), orphan;
    if (pipe(ends) < 0)
        return BROKEN;
    if (fork() == 0) {
        pid_t parent = getpid();
        if (fork() != 0)
            _exit(0);
        while (getppid() == parent)
            usleep(1000);
        orphan = getpid();
        _exit(getppid() != supervisor || write(ends[1], &orphan, sizeof orphan) < 0);
    }
    close(ends[1]);
    if (wait(NULL) < 0 || read(ends[0], &orphan, sizeof orphan) != sizeof orphan)
        return BROKEN;
    for (int i = 0; i < 20000 && kill(orphan, 0) == 0; i++)
        usleep(1000);
    return kill(orphan, 0) == 0 ? BROKEN : 7;
}

static int own_the_terminal(void)
{
    return tcgetsid(STDIN_FILENO) == getpid() ? echo_signals() : BROKEN;
}

static int run(struct scene chosen)
{
    scene = chosen;
    return in_child(supervise);
}

TEST(the_agent_holds_passed_descriptors_and_gives_the_status)
{
    assert_int_equal(run((struct scene){exit_with_127}), 127);
    assert_int_equal(run((struct scene){kill_itself}), 128 + SIGTERM);
}

TEST(signals_are_forwarded)
{
    assert_int_equal(run((struct scene){echo_signals}), 0);
}

TEST(orphans_are_reaped)
{
    assert_int_equal(run((struct scene){leave_an_orphan}), 7);
}

TEST(the_terminal_is_handed_over_with_no_stray_signal)
{
    assert_int_equal(run((struct scene){own_the_terminal, .terminal = true}), 0);
}

TEST(the_agent_never_runs_beside_an_unconfined_supervisor)
{
    assert_int_equal(run((struct scene){exit_with_127, .confinement_fails = true}), 125);
    assert_int_equal(mode_of("early"), -1);
}

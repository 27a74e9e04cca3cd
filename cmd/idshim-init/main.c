/* idshim-init: the supervisor, and the door through which every other process enters. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "guest/agent.h"
#include "guest/supervise.h"

enum { EXIT_REFUSED = 125, EXIT_CANNOT_RUN = 126, EXIT_NO_COMMAND = 127 };

#define USAGE "idshim-init spawn -- COMMAND [ARGUMENT...]"

/* A newer runtime enters containers that hold this program, so `exec` must keep its form. */
struct invocation {
    bool supervises;
    struct agent_request request;
    const char *notice;
    char **command;
};

static int parse(char **words, struct invocation *invocation, struct errors *errors)
{
    const char *verb = *words;
    bool known = text_equal(verb, "start") || text_equal(verb, "exec") || text_equal(verb, "spawn");
    invocation->supervises = invocation->request.make_cwd = text_equal(verb, "start");
    while (known && *++words && !text_equal(*words, "--")) {
        if (text_after(*words, "--cwd="))
            invocation->request.cwd = text_after(*words, "--cwd=");
        else if (text_after(*words, "--notice="))
            invocation->notice = text_after(*words, "--notice=");
        else
            known = false;
    }
    if (!known || !words[0] || !words[1])
        return FAIL(errors, ERROR_USAGE, "idshim-init has no command to run; use " USAGE);
    invocation->command = words + 1;
    return 0;
}

static int refuse(const struct errors *errors)
{
    dprintf(STDERR_FILENO, "%s\n", errors_format(errors));
    return EXIT_REFUSED;
}

static int execute(char **command)
{
    execvp(command[0], command);
    int reason = errno;
    dprintf(STDERR_FILENO, "idshim: cannot run %s: %s\n", text_safe(command[0]),
            text_errno(reason));
    return reason == ENOENT || reason == ENOTDIR ? EXIT_NO_COMMAND : EXIT_CANNOT_RUN;
}

int main(int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], "--version"))
        return puts("idshim-init version " IDSHIM_VERSION) < 0;
    if (argc == 2 && text_equal(argv[1], "--help"))
        return puts("usage: " USAGE "\nRuns COMMAND as the container's agent.") < 0;

    struct errors errors = {0};
    struct invocation invocation = {0};
    struct orders orders;
    if (parse(argv + (argc > 0), &invocation, &errors) < 0 || orders_load(&orders, &errors) < 0)
        return refuse(&errors);
    if (invocation.notice)
        dprintf(STDERR_FILENO, "%s\n", invocation.notice);

    if (invocation.supervises) {
        invocation.request.listener = getpid();
        pid_t agent = supervise_fork(&errors);
        if (agent < 0)
            return refuse(&errors);
        if (agent > 0)
            _exit(supervise_wait(agent));
    }
    if (agent_become(&orders, &invocation.request, &errors) < 0)
        return refuse(&errors);
    return execute(invocation.command);
}

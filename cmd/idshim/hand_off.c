#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "verbs.h"

static char **make_argv(const char *runtime, const struct strings *arguments)
{
    char **argv = mem_alloc(arguments->count + 2, sizeof(char *));
    for (size_t i = 0; i <= arguments->count; i++) {
        const char *word = i == 0 ? runtime : arguments->items[i - 1];
        argv[i] = text_copy(word, strlen(word));
    }
    return argv;
}

static int refuse(const char *runtime, int reason, struct errors *errors)
{
    return FAIL(errors, ERROR_CONFIG_INVALID, "cannot run %s: %s; install runc or crun there",
                text_safe(runtime), text_errno(reason));
}

int hand_off(const char *runtime, const struct strings *arguments, struct errors *errors)
{
    execv(runtime, make_argv(runtime, arguments));
    return refuse(runtime, errno, errors);
}

int hand_off_and_wait(const char *runtime, const struct strings *arguments, struct errors *errors)
{
    pid_t child;
    int status;
    int reason = posix_spawn(&child, runtime, NULL, NULL, make_argv(runtime, arguments), environ);
    if (reason != 0 || waitpid(child, &status, 0) < 0)
        return refuse(runtime, reason ? reason : errno, errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

#include "guest/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <termios.h>
#include <unistd.h>

#include "base/layout.h"
#include "base/rootfs.h"
#include "guest/drop.h"

/*
 * Opening /dev/stdout checks the owner, and the runtime made that root. Only pipes and our own
 * terminal change hands: /dev/null, a file or another terminal is the host's.
 */
static void take_stdio(uid_t uid)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        struct statfs filesystem;
        bool ours = (fstatfs(fd, &filesystem) == 0 && filesystem.f_type == PIPEFS_MAGIC) ||
                    tcgetsid(fd) >= 0;
        /* It fails where the owner is unmapped. Then only reopening is lost, as without idshim. */
        if (ours && fchown(fd, uid, (gid_t)-1) < 0)
            continue;
    }
}

/*
 * A runtime starts a process even in a directory that only root may enter. No link is followed on
 * the way, since the agent may have made it.
 */
static bool enter_as_root(const char *cwd)
{
    AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);
    AUTO_CLOSE int directory = rootfs_open(root, cwd, O_PATH | O_DIRECTORY);
    return directory >= 0 && fchdir(directory) == 0;
}

static int enter_as_agent(const struct agent_request *request, struct errors *errors)
{
    char path[PATH_MAX];
    /* getcwd fails for a directory outside the container, which /proc/self/fd could lead to. */
    if ((!request->make_cwd || file_make_directory(request->cwd, 0755) == 0) &&
        chdir(request->cwd) == 0 && getcwd(path, sizeof path))
        return 0;
    return FAIL(errors, ERROR_USAGE,
                "cannot enter the working directory %s: %s; choose one that the agent may enter",
                text_safe(request->cwd), text_errno(errno));
}

static void set_environment(const struct orders *orders, pid_t listener)
{
    for (char **variable = environ; *variable; variable++)
        if (text_after(*variable, LAYOUT_VEILED_PREFIX))
            *variable += strlen(LAYOUT_VEILED_PREFIX);

    struct strings wanted = {0};
    if (listener && text_equal(getenv("LISTEN_PID"), text_format("%d", listener)))
        strings_add(&wanted, text_format("LISTEN_PID=%d", getpid()));
    for (size_t i = 0; i < orders->variables.count; i++)
        strings_add(&wanted, orders->variables.items[i]);

    /* A name may be there twice, and setenv would replace only the first. */
    for (size_t i = 0; i < wanted.count; i++) {
        const char *variable = wanted.items[i];
        if (unsetenv(text_copy(variable, strcspn(variable, "="))) < 0 ||
            putenv(text_copy(variable, strlen(variable))) < 0)
            abort();
    }
}

int agent_become(const struct orders *orders, const struct agent_request *request,
                 struct errors *errors)
{
    take_stdio(orders->agent.uid);
    bool entered = !request->cwd || enter_as_root(request->cwd);
    if (drop_to_agent(orders, errors) < 0 || (!entered && enter_as_agent(request, errors) < 0))
        return -1;
    set_environment(orders, request->listener);
    return 0;
}

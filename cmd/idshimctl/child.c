#include "child.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"

enum { STREAMS = 3, COMPLAINT_LIMIT = 600 };

struct strings words_join(struct strings first, struct strings second)
{
    struct strings joined = {0};
    for (size_t i = 0; i < first.count + second.count; i++)
        strings_add(&joined, i < first.count ? first.items[i] : second.items[i - first.count]);
    return joined;
}

/* Returns 0 or an errno. */
static int spawn_and_wait(struct strings words, const int streams[STREAMS], int *status)
{
    char **argv = mem_alloc(words.count + 1, sizeof *argv);
    for (size_t i = 0; i < words.count; i++)
        argv[i] = text_copy(words.items[i], strlen(words.items[i]));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t child;
    int reason = posix_spawn(&child, words.items[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return reason == 0 && waitpid(child, status, 0) < 0 ? errno : reason;
}

static int read_back(int fd, struct bytes *content)
{
    return lseek(fd, 0, SEEK_SET) < 0 ? -1 : file_read_fd(fd, content);
}

static struct reply not_run(const char *program, const char *reason)
{
    return (struct reply){false, {"", 0}, text_format("cannot run %s: %s", program, reason)};
}

struct reply child_feed(struct strings words, struct bytes input)
{
    assert(words.count > 0);
    /* Files, since a pipe could fill up, or be held open by a daemon that the child leaves. */
    AUTO_CLOSE int in = memfd_create("stdin", MFD_CLOEXEC);
    AUTO_CLOSE int out = memfd_create("stdout", MFD_CLOEXEC);
    AUTO_CLOSE int err = memfd_create("stderr", MFD_CLOEXEC);
    if (in < 0 || out < 0 || err < 0 || file_write_fd(in, input) < 0 || lseek(in, 0, SEEK_SET) < 0)
        return not_run(words.items[0], text_errno(errno));

    int status = 0;
    int reason = spawn_and_wait(words, (const int[]){in, out, err}, &status);
    struct bytes printed, complained;
    if (reason != 0 || read_back(out, &printed) < 0 || read_back(err, &complained) < 0)
        return not_run(words.items[0], text_errno(reason ? reason : errno));
    return (struct reply){status == 0, printed, complained.data};
}

struct reply child_run(struct strings words)
{
    return child_feed(words, (struct bytes){"", 0});
}

struct reply child_run_tool(const char *name, struct strings arguments)
{
    const char *program = host_find_program(name);
    return program ? child_run(words_join(WORDS(program), arguments))
                   : not_run(name, "it is not installed");
}

/* Clients put warnings before the reason, and hints after it. */
static const char *pick_line(const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *ours = strstr(line, "idshim: ");
        if (ours)
            return ours;
        if (!strcasestr(line, "level=warn") && !text_after(line, "WARN"))
            return line;
    }
    return lines->count > 0 ? lines->items[0] : "it failed, and printed no reason";
}

const char *child_complaint(const struct reply *reply)
{
    struct strings lines = strings_split(reply->err, '\n');
    const char *line = pick_line(&lines);
    /* After the path of a runtime that is named idshim, an engine puts a colon too. */
    while (text_after(line, "idshim: idshim: "))
        line = text_after(line, "idshim: ");
    /* runc quotes what a hook printed. */
    const char *end = text_after(line, "idshim: ") ? strstr(line, "\\n") : NULL;
    return text_format("%.*s", COMPLAINT_LIMIT, end ? text_copy(line, (size_t)(end - line)) : line);
}

const char *child_first_line(const struct reply *reply)
{
    return text_copy(reply->out.data, strcspn(reply->out.data, "\n"));
}

static void mask_interrupts(int how)
{
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGHUP);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigprocmask(how, &interrupts, NULL);
}

void child_hold_interrupts(void)
{
    mask_interrupts(SIG_BLOCK);
}

void child_release_interrupts(void)
{
    mask_interrupts(SIG_UNBLOCK);
}

const char *child_unique_name(const char *purpose)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        number = (uint64_t)clock_now();
    return text_format("idshim-%s-%016" PRIx64, purpose, number);
}

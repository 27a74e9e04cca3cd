/* idshim: takes runc's command line, checks and rewrites the bundle, and becomes runc or crun. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "launch/launch.h"
#include "report/refusal.h"
#include "verbs.h"

/* What runc and crun exit with when an exec cannot start. */
enum { EXIT_EXEC_FAILED = 255 };

void tell(const struct command *command, const char *text)
{
    const char *log = flags_value(&command->global, "log");
    dprintf(STDERR_FILENO, "%s\n", text);
    if (!text_equal(log, "/dev/stderr"))
        refusal_log(log, flags_value(&command->global, "log-format"), text);
}

int refuse_unknown(const char *word, struct errors *errors)
{
    return FAIL(errors, ERROR_USAGE,
                "idshim cannot enforce %s on a container that it manages; leave it out, or create "
                "the container under the plain runtime",
                text_safe(word));
}

static int dispatch(struct invocation *invocation, struct errors *errors)
{
    const struct command *command = &invocation->command;
    const char *root = flags_value(&command->global, "root");
    if (root && *root && !(invocation->root = path_absolute(root)))
        return FAIL(errors, ERROR_USAGE, "cannot use --root %s: %s; give an absolute path",
                    text_safe(root), text_errno(errno));

    if (!command->id)
        return verb_pass(invocation, errors);
    return command->verb == VERB_EXEC ? verb_exec(invocation, errors)
                                      : verb_start(invocation, errors);
}

/* As a poststop hook. The state is not needed, but crun complains if nobody reads it. */
static int forget(const char *note)
{
    struct bytes state;
    file_read_stream(STDIN_FILENO, &state);
    note_remove(note);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && text_equal(argv[1], LAUNCH_FORGET))
        return forget(argv[2]);

    struct errors errors = {0};
    struct invocation invocation = {0};
    int status = config_choose(&argc, &argv, &invocation.choice, &errors);
    if (status == 0)
        status = command_parse(argv + 1, &invocation.command, &errors);
    if (status == 0)
        status = dispatch(&invocation, &errors);
    if (errors.count > 0)
        tell(&invocation.command, refusal_text(&errors));
    if (errors.as_runtime && invocation.command.verb == VERB_EXEC)
        return EXIT_EXEC_FAILED;
    return status < 0 ? EXIT_FAILURE : status;
}

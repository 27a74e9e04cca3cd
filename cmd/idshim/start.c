/* who is calling -> identity -> verdict -> new spec -> execve */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/path.h"
#include "launch/launch.h"
#include "oci/state.h"
#include "report/event.h"
#include "report/probe.h"
#include "verbs.h"

struct start {
    struct invocation *invocation;
    struct config config;
    struct subject subject;
    struct verdict verdict;
    const char *runtime;
    const char *spec_path;
    const char *note_path;
    struct strings arguments; /* for the runtime */
};

static int open_subject(struct start *start, struct errors *errors)
{
    const struct command *command = &start->invocation->command;
    const char *given = flags_value(&command->flags, "bundle");
    const char *file = flags_value(&command->flags, "config");
    const char *bundle = path_absolute(given && *given ? given : ".");
    if (!bundle)
        return FAIL(errors, ERROR_BUNDLE_INVALID, "cannot find the bundle: %s; check --bundle",
                    text_errno(errno));
    /* crun reads --config before it enters the bundle. */
    start->spec_path = file ? path_absolute(file) : path_join(bundle, "config.json");
    if (!start->spec_path)
        return FAIL(errors, ERROR_BUNDLE_INVALID, "cannot find the spec: %s; check --config",
                    text_errno(errno));
    int result = subject_open(&start->config, bundle, start->spec_path, command->id,
                              &start->subject, errors);
    start->subject.facts.no_cgroups =
        text_equal(flags_value(&command->global, "cgroup-manager"), "disabled");
    return result;
}

/* A note outlives its container after a crash. While the container lives, it must not change. */
static int claim_id(struct start *start, struct errors *errors)
{
    const char *root = start->invocation->root;
    const char *id = start->invocation->command.id;
    if (state_exists(root, id))
        return FAIL(errors, ERROR_USAGE,
                    "a container with the ID %s already exists; delete it, or choose another ID",
                    id);
    start->note_path = note_path(root, id);
    note_remove(start->note_path);
    return 0;
}

static int leave_untouched(struct start *start, struct errors *errors)
{
    const struct subject *subject = &start->subject;
    start->arguments = start->invocation->command.given;
    if (subject_remember(subject, subject->facts.state_directory, errors) < 0)
        return -1;
    return note_store(start->note_path, &(struct note){.runtime = start->runtime}, errors);
}

/* The runtime changes directory to the bundle, which is no longer the one that was named. */
static void point_at_bundle(struct command *command, const char *given, const char *rewritten)
{
    static const char *const sockets[] = {"console-socket", "pidfd-socket"};
    for (size_t i = 0; i < ARRAY_SIZE(sockets); i++) {
        const char *path = flags_value(&command->flags, sockets[i]);
        flags_set(&command->flags, sockets[i], path && *path ? path_join(given, path) : NULL);
    }
    const char *pid_file = flags_value(&command->flags, "pid-file");
    if (pid_file && *pid_file && pid_file[0] != '/')
        flags_set(&command->flags, "pid-file", path_join(path_absolute("."), pid_file));
    flags_set(&command->flags, "config", NULL);
    flags_set(&command->flags, "bundle", rewritten);
}

static bool deletes_itself(const struct command *command)
{
    return command->verb == VERB_RUN && !flags_enabled(&command->flags, "detach") &&
           !flags_enabled(&command->flags, "keep");
}

/*
 * Where no `delete` will come, idshim outlives the runtime to remove its own files. Under systemd's
 * notify protocol it cannot, since the runtime must be the very process that was started.
 */
static bool stays_to_clean_up(const struct start *start)
{
    return (!start->subject.facts.deletes || deletes_itself(&start->invocation->command)) &&
           !getenv("NOTIFY_SOCKET");
}

static struct launch plan_launch(struct start *start)
{
    const struct command *command = &start->invocation->command;
    const char *directory = start->subject.facts.state_directory;
    return (struct launch){
        .subject = &start->subject,
        .verdict = &start->verdict,
        /* One ID can be in use under several roots, so our PID is in the name too. */
        .state_directory =
            directory ? directory
                      : text_format("%s/%s.%d", host_run_directory(), command->id, getpid()),
        .forget = deletes_itself(command) && !stays_to_clean_up(start) ? start->note_path : NULL,
    };
}

static int manage(struct start *start, struct errors *errors)
{
    struct command *command = &start->invocation->command;
    if (command->verb == VERB_RESTORE || command->unknown)
        return refuse_unknown(command->verb == VERB_RESTORE ? "restore" : command->unknown, errors);

    struct launch launch = plan_launch(start);
    if (verdict_reach(&start->subject, &start->verdict, errors) < 0 ||
        launch_rewrite(&launch, errors) < 0)
        return -1;

    /* The note comes first: it is what leads `delete` to whatever a crash leaves of the rest. */
    struct note note = launch_note(&launch);
    note.runtime = start->runtime;
    note.spec = start->spec_path;
    if (note_store(start->note_path, &note, errors) < 0 || launch_commit(&launch, errors) < 0) {
        note_remove(start->note_path);
        return -1;
    }
    point_at_bundle(command, start->subject.spec.bundle, launch.state_directory);
    flags_set(&command->global, "root", start->invocation->root);
    start->arguments = command_spell(command);
    return 0;
}

/* Collects the violations without acting on them. What the plain runtime fails for too is none. */
static void audit(struct subject *subject)
{
    if (subject->findings.count == 0)
        launch_foresee(subject, &subject->findings);
    if (subject->findings.as_runtime)
        subject->findings = (struct errors){0};
}

static int answer_probe(struct start *start, struct probe probe)
{
    struct subject *subject = &start->subject;
    if (subject->findings.count == 0)
        launch_foresee(subject, &subject->findings);
    tell(&start->invocation->command,
         probe_encode(probe_report(subject, &subject->findings), probe));
    return -1;
}

static int prepare(struct start *start, struct errors *errors)
{
    if (claim_id(start, errors) < 0)
        return -1;
    if (start->subject.treatment == TREATMENT_MANAGED)
        return manage(start, errors);
    if (start->subject.treatment == TREATMENT_AUDITED)
        audit(&start->subject);
    return leave_untouched(start, errors);
}

/* A container that is untouched whatever the configuration says must not stay down over a typo. */
static int open_start(struct start *start, struct errors *errors)
{
    struct errors of_config = {0}, of_subject = {0};
    config_load(start->invocation->choice, &start->config, &of_config);
    bool opened = open_subject(start, &of_subject) == 0;
    if (of_config.count > 0 && !subject_is_untouched(&start->subject)) {
        *errors = of_config;
        return -1;
    }
    if (!(start->runtime = config_runtime(&start->config, errors)))
        return -1;
    *errors = of_subject;
    return opened ? 0 : -1;
}

static int run_runtime(const struct start *start, struct errors *errors)
{
    const struct invocation *invocation = start->invocation;
    if (!stays_to_clean_up(start))
        return hand_off(start->runtime, &start->arguments, errors);
    int status = hand_off_and_wait(start->runtime, &start->arguments, errors);
    if ((status != 0 || deletes_itself(&invocation->command)) &&
        !state_exists(invocation->root, invocation->command.id))
        note_remove(start->note_path);
    return status;
}

int verb_start(struct invocation *invocation, struct errors *errors)
{
    struct start start = {.invocation = invocation};
    start.subject = (struct subject){.config = &start.config, .facts.id = invocation->command.id};
    struct probe probe;
    bool opened = open_start(&start, errors) == 0;
    if (opened && probe_take(&start.subject, &probe))
        return answer_probe(&start, probe);
    bool ready = opened && prepare(&start, errors) == 0;
    event_append(&start.subject, errors);
    return ready ? run_runtime(&start, errors) : -1;
}

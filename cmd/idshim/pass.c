/* Verbs that change neither identity nor mounts. No configuration may stand in their way. */
#include <stdio.h>
#include <unistd.h>

#include "launch/note.h"
#include "oci/state.h"
#include "verbs.h"

/* Returns the ID. Which operand it is depends on flags that we need not know, so each is tried. */
static const char *find_note(const struct invocation *invocation, struct note *note)
{
    const struct strings *operands = &invocation->command.operands;
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = note_path(invocation->root, operands->items[i]);
        struct errors ignored = {0};
        if (path && note_load(path, note, &ignored) == 0)
            return operands->items[i];
    }
    return NULL;
}

static const char *configured_runtime(const struct invocation *invocation, struct errors *errors)
{
    struct config config;
    struct errors ignored = {0};
    config_load(invocation->choice, &config, &ignored);
    const char *runtime = config_runtime(&config, &ignored);
    config.runtime = NULL;
    return runtime ? runtime : config_runtime(&config, errors);
}

static bool all_untouched(const struct invocation *invocation)
{
    const struct strings *operands = &invocation->command.operands;
    size_t untouched = 0;
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = note_path(invocation->root, operands->items[i]);
        struct errors ignored = {0};
        struct note note;
        if (!path || !file_may_exist(path))
            continue;
        if (note_load(path, &note, &ignored) < 0 || note.managed)
            return false;
        untouched++;
    }
    return untouched > 0;
}

int verb_pass(struct invocation *invocation, struct errors *errors)
{
    const struct command *command = &invocation->command;
    if (command->verb == VERB_UNKNOWN && !all_untouched(invocation))
        return refuse_unknown(text_format("the verb \"%s\"", command->verb_name), errors);

    struct note note;
    const char *id = find_note(invocation, &note);
    const char *runtime = id ? note.runtime : configured_runtime(invocation, errors);
    /* Engines read the last line of this form, which is the runtime's. */
    if (!command->verb_name && flags_enabled(&command->global, "version"))
        dprintf(STDOUT_FILENO, "idshim version %s\n", IDSHIM_VERSION);
    if (!runtime)
        return -1;

    /* Only the wish for help is passed on, so that nothing can start beside it. */
    if (flags_enabled(&command->flags, "help"))
        return hand_off(
            runtime, &(struct strings){(const char *[]){command->verb_name, "--help"}, 2}, errors);
    if (command->verb != VERB_DELETE || !id)
        return hand_off(runtime, &command->given, errors);

    /* A running container refuses `delete`, and must then keep its note. */
    int status = hand_off_and_wait(runtime, &command->given, errors);
    if (!state_exists(invocation->root, id))
        note_remove(note_path(invocation->root, id));
    return status;
}

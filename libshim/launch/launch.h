/* Turns a container that passed its verdict into the bundle that the runtime gets. */
#pragma once

#include "launch/note.h"
#include "policy/verdict.h"

/* idshim's own verb for the poststop hook of a foreground `run`. Its operand is a note's path. */
#define LAUNCH_FORGET "--idshim-forget"

struct launch {
    struct subject *subject;
    struct verdict *verdict;
    const char *state_directory; /* which becomes the new bundle */
    const char *forget;          /* a note that no `delete` will come to remove, or NULL */
    bool init_domain;            /* from launch_rewrite: SELinux has a domain for idshim-init */
    struct bytes lent_calls;     /* from launch_rewrite: the filter for the supervisor's orders */
};

/*
 * Rewrites the spec in memory. It refuses where it can see that the start would fail: for a program
 * that is unfit, a limit that leaves the supervisor no room, or a command that cannot be run.
 */
int launch_rewrite(struct launch *launch, struct errors *errors);

/* Adds all that a managed start of `subject` would be refused for, and changes nothing on the host.
 */
int launch_foresee(struct subject *subject, struct errors *errors);

/* Prepares the root filesystem, then stores the record, the orders and the rewritten spec. */
int launch_commit(const struct launch *launch, struct errors *errors);

/* The note for a managed container, but for `runtime` and `spec`. */
struct note launch_note(const struct launch *launch);

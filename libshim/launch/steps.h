/* The parts of a launch. Private to launch/. */
#pragma once

#include "launch/launch.h"

/* `init` is the host's path of idshim-init. */
void mounts_rewrite(const struct launch *launch, const char *init);

/* The reserved roots that get a mount of idshim's. */
struct strings mounts_covered_roots(const struct launch *launch);

/* The index of the last mount that lands on the workspace, or the number of mounts. */
size_t mounts_at_workspace(const struct launch *launch);

/* Removes the annotations that a runtime or systemd would obey as root. */
void annotations_filter(const struct container *container);

/* True if the spec has a hook of the host's at that stage, which may mount or bring anything. */
bool hooks_are_foreign(const struct spec *spec, const char *stage);

MUST_CHECK int hooks_add(const struct launch *launch, struct errors *errors);

/* Widens the spec's seccomp profile for idshim-init, and sets the launch's `lent_calls`. */
MUST_CHECK int syscalls_lend(struct launch *launch, struct errors *errors);

/* file_identify of the top of each volume that is the container's own. */
struct strings workspace_own_volumes(const struct launch *launch);

MUST_CHECK int workspace_prepare(const struct launch *launch, struct errors *errors);

/* Refuses a program that would load the image's code, as root. */
MUST_CHECK int supervisor_check(const char *program, struct errors *errors);

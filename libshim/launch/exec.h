/* An exec or a health check in a managed container. */
#pragma once

#include "base/file.h"
#include "oci/command.h"
#include "state/runtime_state.h"

/*
 * Returns the process file that enters through idshim-init. It starts from --process, or else from
 * the spec's process and the command line, whose flags for that are then removed from `command`.
 * `pid` is the container's first process, or 0.
 */
MUST_CHECK int exec_rewrite(struct command *command, const struct runtime_state *runtime_state,
                            pid_t pid, struct bytes *rewritten, struct errors *errors);

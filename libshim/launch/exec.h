/* An exec or a health check in a managed container. */
#pragma once

#include "base/file.h"
#include "launch/note.h"
#include "oci/command.h"

/*
 * Returns the process file that enters through idshim-init. It starts from --process, or else from
 * the spec's process and the command line, whose flags for that are then removed from `command`.
 * `pid` is the container's first process, or 0.
 */
int exec_rewrite(struct command *command, const struct note *note, pid_t pid,
                 struct bytes *rewritten, struct errors *errors);

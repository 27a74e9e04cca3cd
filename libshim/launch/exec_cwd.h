/* An exec's way into a running container, found by looking at it from the host. */
#pragma once

#include "oci/process.h"
#include "state/runtime_state.h"

struct exec_cwd {
    const char *cwd;
    const char *start;   /* how much of the way the runtime goes, as root */
    const char *entered; /* file_identify of `start`; NULL if the agent goes the whole way */
};

/*
 * `pid` is the container's first process, or 0. It refuses a working directory or a command that
 * the agent could not use. Where it cannot look, that is left to idshim-init.
 */
MUST_CHECK int exec_cwd_find(const struct runtime_state *runtime_state, pid_t pid,
                             const struct process *process, struct exec_cwd *exec_cwd,
                             struct errors *errors);

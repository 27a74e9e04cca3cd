/* An exec's way into a running container, found by looking at it from the host. */
#pragma once

#include "launch/note.h"
#include "oci/process.h"

struct route {
    const char *cwd;
    const char *start;   /* how much of the way the runtime goes, as root */
    const char *entered; /* file_identify of `start`; NULL if the agent goes the whole way */
};

/*
 * `pid` is the container's first process, or 0. It refuses a working directory or a command that
 * the agent could not use. Where it cannot look, that is left to idshim-init.
 */
int route_find(const struct note *note, pid_t pid, const struct process *process,
               struct route *route, struct errors *errors);

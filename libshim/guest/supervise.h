/* PID 1. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * Forks. In the supervisor, now confined and with its pool freed, it returns the child's PID. In
 * the child it returns 0 only after that, as a session leader with the terminal, and still root.
 * Else -1.
 */
pid_t supervise_fork(struct errors *errors);

/* Forwards signals and reaps until `agent` ends. Returns its status, as a shell would give it. */
int supervise_wait(pid_t agent);

/* A command that does nothing: it waits for SIGTERM or SIGINT. Returns an exit status. */
int supervise_pause(void);

idshim-init(8)

# NAME

idshim-init - the supervisor in a container that idshim manages

# SYNOPSIS

*/opt/openshell/bin/idshim-init spawn --* _command_ [_argument_...]

*idshim-init* *--help* | *--version*

# DESCRIPTION

*idshim*(8) mounts this static program into each container and makes it PID 1. It
starts the container's command as the agent, reaps orphans, forwards signals and
hands over the terminal. Before the agent runs, it has shed every capability but
*CAP_KILL* and is under a seccomp allow-list. It replaces the engine's *--init*.
Under *"init": "none"* it becomes the agent instead, and no root process remains.

Every exec and health check enters through it too, and takes the same drop: it
clears the groups, sets the GID and the UID, reads them back, and proves that
root cannot be regained.

*spawn* is for an operator's own supervisor (see *idshim.json*(5)), which calls it
as root to become _command_ as the agent. The other verbs are for *idshim* alone.

# EXIT STATUS

The agent's, or 128 plus the number of the signal that ended it. Otherwise:

*125*
	The drop was refused; standard error says why.

*126*
	The command cannot be run.

*127*
	The command does not exist.

# CAVEATS

The supervisor takes one PID. *SIGSTOP* stops only the supervisor. The agent can
neither signal PID 1 nor open _/proc/1/fd/1_; _/dev/stdout_ works.

# SEE ALSO

*idshim*(8), *idshim.json*(5)

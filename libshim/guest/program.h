/* Executing the agent's command. This runs after the drop. */
#pragma once

/*
 * Looks `name` up as runc and crun do. Returns the file to execute, or NULL and errno. Unlike
 * execvp, it leaves no way for a file that the kernel cannot run to be handed to /bin/sh.
 */
const char *program_find(const char *name);

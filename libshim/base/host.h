/* Where this process stands on the host. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

/* True unless the process is in the kernel's first user namespace. */
bool host_in_user_namespace(void);

/* True under a rootless engine, which runs us as its user, or as UID 0 in a user namespace. */
bool host_rootless(void);

/* A path in the rootless user's home; NULL when not rootless, or with no $HOME. */
const char *host_home_path(const char *relative);

/* idshim's directory for what goes at a reboot: /run/idshim, or one in $XDG_RUNTIME_DIR. */
const char *host_run_directory(void);

/* The arguments of the process `pid`, with its name; none if they cannot be read. */
struct strings host_arguments_of(pid_t pid);

/* The parent of the process `pid`, or 0. */
pid_t host_parent_of(pid_t pid);

/* The only child of `parent` that calls itself `name`; else 0. */
pid_t host_child_named(pid_t parent, const char *name);

/* The path of the program `name` beside this one; NULL if it cannot be run. */
const char *host_sibling(const char *name);

/*
 * The absolute path of the executable `name`, which is looked up unless absolute; or NULL. It is
 * never idshim, which may be installed under a runtime's name.
 */
const char *host_find_program(const char *name);

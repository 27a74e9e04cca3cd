/* One file for each thing that `setup` registers. Each only plans, and complains if it cannot. */
#pragma once

#include "clients/containers.h"
#include "common/commands.h"
#include "common/edit.h"

struct plan {
    struct edit *edits; /* in an order that is safe to stop at any point of */
    size_t count;
    struct strings notes; /* for the operator, once the edits are made */
};

enum exit_status setup_docker(const struct options *options, struct plan *plan);
enum exit_status setup_podman(const struct options *options, struct plan *plan);
enum exit_status setup_hook(const struct options *options, struct plan *plan);

/* Complains, and returns NULL, if the program is not beside idshimctl. */
const char *setup_program(const char *name);

/* Plans the whole content of a file that is idshim's own. NULL removes it. */
enum exit_status setup_own_file(const char *path, const char *text, struct plan *plan);

/* Refuses while any container has the runtime idshim, whose name it keeps for life. */
enum exit_status setup_check_unused(const char *engine);

/* The path of Podman's drop-in `name`. Complains, and returns NULL, if Podman would not read it. */
const char *setup_drop_in(const char *name);

/* The line of a drop-in that adds `item` to the list `key`. Podman 4 can only replace a list. */
const char *setup_extend_list(const char *drop_in, const char *key, const char *item);

/* Refuses if a file of Podman's is unreadable, or sets `key` after `drop_in`, and so undoes it. */
enum exit_status setup_check_not_overridden(const char *drop_in, const char *key);

#define SETUP_DROP_IN_HEADER "# Written by idshimctl setup, which may write it again.\n"
#define SETUP_PODMAN_RELOAD                                                                        \
    "Podman needs no reload. If its API service runs, restart it: systemctl %srestart podman"
#define SETUP_DEFAULT_NOTE                                                                         \
    "New containers now use idshim unless given --runtime; existing ones keep their runtime."

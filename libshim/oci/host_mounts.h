/*
 * Two questions for the host's mount table. libmount would bring NSS into the static runtime, and
 * neither answer is trusted: the first is checked by inode, and the second by the hook.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Start with it zeroed. The table is read at the first question. */
struct host_mounts {
    struct host_mount *items;
    size_t count;
};

/* The directory that is bound on the mount point `path`, by its own name; or NULL. */
const char *host_mounts_origin(struct host_mounts *mounts, const char *path);

/* False if nothing is mounted below `path`, which has no link in it. */
bool host_mounts_below(struct host_mounts *mounts, const char *path);

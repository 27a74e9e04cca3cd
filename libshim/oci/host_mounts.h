/*
 * Two questions for the host's mount table, from programs that cannot link libmount, the one reader
 * of mountinfo. Neither answer is trusted: the first is checked by inode, and the second by the
 * hook.
 */
#pragma once

#include "base/text.h"

/* idshim-hook's own verb for the first. It prints mount_table_origin of its operand. */
#define HOST_MOUNTS_PRINT_ORIGIN "--idshim-print-origin"

/* The directory that is bound on the mount point `path`, by its own name; or NULL. */
const char *host_mounts_origin(const char *path);

/*
 * False if nothing is mounted below `path`, which has no link in it. `targets` starts empty, and
 * keeps the table for the next question.
 */
bool host_mounts_below(struct strings *targets, const char *path);

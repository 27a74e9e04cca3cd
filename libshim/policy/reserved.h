/* The reserved roots: where a supervisor keeps what the agent must not touch. */
#pragma once

#include "base/text.h"

/* The built-in roots, then the operator's `added` ones. */
struct strings reserved_roots(const struct strings *added);

/* The first of `roots` that the clean `path` equals, lies below or lies above; or NULL. */
const char *reserved_overlap(const struct strings *roots, const char *path);

/* The first of `roots` that the clean `path` equals or lies below; or NULL. */
const char *reserved_containing(const struct strings *roots, const char *path);

/* True for the two roots that idshim itself always mounts. */
bool reserved_is_own(const char *root);

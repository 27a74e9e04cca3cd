/* Paths as text. Only path_absolute and path_real ask the kernel anything. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Returns `path` from "/", without ".", "..", doubled slashes or a last slash. */
char *path_clean(const char *path);

/* Returns `path` if it is absolute, else `base`/`path`. */
const char *path_join(const char *base, const char *path);

/* Returns `path` from the working directory, with no "." or doubled slash; or NULL and errno. */
const char *path_absolute(const char *path);

/* Returns `path` with the host's links resolved; or NULL and errno. */
const char *path_real(const char *path);

/* The places to try for the command `name`, in order. `search` is $PATH, or NULL if it is unset. */
struct strings path_search(const char *name, const char *search);

/* The rest take clean paths, and compare by component. */

/* Returns `path` less `levels` components, and "/" when there are no more. */
const char *path_parent(const char *path, unsigned levels);
const char *path_base(const char *path);

/* True if `path` is `root` or lies below it. */
bool path_within(const char *path, const char *root);

/* True if the two are equal, or one lies below the other. */
bool path_overlaps(const char *path, const char *other);

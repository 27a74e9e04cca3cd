/* Podman's settings, from the files that it reads. It has no command that prints them. */
#pragma once

#include "base/error.h"

#define PODMAN_RUNTIME "engine.runtime"
#define PODMAN_IDSHIM "engine.runtimes.idshim"
#define PODMAN_JSON_RUNTIMES "engine.runtime_supports_json"
#define PODMAN_NO_CGROUP_RUNTIMES "engine.runtime_supports_nocgroup"
#define PODMAN_HOOK_DIRECTORIES "engine.hooks_dir"

/* Of hook files with one name, Podman uses that in the last directory. */
#define PODMAN_HOOK_NAME "idshim.json"

struct podman_setting {
    struct strings values;
    const char *file; /* the last to set it; NULL for Podman's default */
};

/* Fails if one of the files cannot be read for sure. */
MUST_CHECK int podman_conf_check(struct errors *errors);

/* True if this one file sets the key. */
bool podman_conf_sets(const char *file, const char *key);

/* The setting as it would be without the file `except`, which may be NULL. */
struct podman_setting podman_conf_get(const char *key, const char *except);

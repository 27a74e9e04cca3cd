/* The operator's configuration. Nothing from a container ever reaches this module. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/file.h"
#include "base/idmap.h"

enum grant_kind {
    GRANT_PATH,
    GRANT_VOLUME,
    GRANT_DEVICE,
};

struct grant {
    enum grant_kind kind;
    const char *subject; /* a clean absolute path, or a volume's name */
    bool writable;
    bool anyone;
    struct ids *identities;
    size_t identity_count;
    bool mapped; /* it has an `owner` */
    struct ids owner;
};

struct config {
    const char *path;    /* the file that was read, or NULL */
    const char *runtime; /* NULL for the default */
    const char *caller;  /* in the hook, the runtime that is really at work; else NULL */
    bool fixed;
    struct ids fixed_ids;
    bool audit;
    int64_t enforce_since; /* nanoseconds since the epoch, or 0 */
    struct grant *grants;
    size_t grant_count;
    struct strings reserved;
    bool allow_user_namespaces;
    const char *supervisor; /* the operator's own program, or NULL */
    struct strings supervisor_mounts;
    struct strings image_stores;
    const char *audit_log; /* NULL only for a rootless user with no home */
};

/* What picks the file. */
struct config_choice {
    const char *path; /* from --idshim-config, or NULL */
    const char *name; /* from the link idshim-NAME, or NULL */
};

/*
 * Takes a leading --idshim-config off a main's arguments, which then read as if it had not been
 * given, and notes the name that the program was called by.
 */
int config_choose(int *argc, char ***argv, struct config_choice *choice, struct errors *errors);

/*
 * Loads the chosen file, or the defaults where none is needed. Even on failure `config` holds the
 * defaults and the keys that could be read: a typo must not stop `kill`, or hide a refusal's event.
 */
int config_load(struct config_choice choice, struct config *config, struct errors *errors);

/* Reads a file's text over what `config` holds. Returns "line N: why" for a problem, else NULL. */
const char *config_parse(struct bytes text, struct config *config);

/* Returns the absolute path of the runtime to hand off to, or NULL. */
const char *config_runtime(const struct config *config, struct errors *errors);

/* The key that holds a grant's subject: "path", "volume" or "device". */
const char *config_grant_key(enum grant_kind kind);

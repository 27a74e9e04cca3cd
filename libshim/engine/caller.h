/* What each caller's file provides, and what those files share. Private to engine/. */
#pragma once

#include "engine/engine.h"

struct caller {
    const char *name;
    /* By where the bundle lies: nothing that an image or a creator can choose. */
    bool (*owns)(const struct spec *spec, const char *id);
    /* By anything at all. It leads only to a refusal. May be NULL. */
    bool (*suspected)(const struct spec *spec);
    /* Both are NULL for a caller whose containers are exempt. */
    int (*read)(const struct config *config, const struct spec *spec, struct facts *facts,
                struct errors *errors);
    int (*read_image)(const struct spec *spec, struct facts *facts, struct errors *errors);
    /* True only if the image provably has no such annotation. May be NULL. */
    bool (*image_lacks_annotation)(const struct facts *facts, const char *name);
};

extern const struct caller caller_docker, caller_podman, caller_kubernetes, caller_buildah,
    caller_vm, caller_bundle;

/* The containerd namespace that a bundle lies in, or NULL. */
const char *caller_containerd_namespace(const char *bundle);

/* True for a bind by which Podman puts the image's own FIPS settings in force. */
bool fips_is_image_policy(const struct spec *spec, const struct mount *mount);

/* The value of a global flag, such as "--root", that Podman runs with; or NULL. */
const char *conmon_podman_flag(const char *id, const char *flag);

/* Parses one of the engine's files. Else NULL, and engine-unreadable. */
struct json *caller_load(const char *path, struct errors *errors);

/* Adds engine-unreadable for a record that makes no sense, and returns -1. */
int caller_unreadable(const char *path, const char *problem, struct errors *errors);

/* Reads `declaration` from an image's config. */
int caller_read_declaration(const char *path, struct facts *facts, struct errors *errors);

/* Makes a JSON string a declaration: never NULL, and with no NUL to cut it short. */
const char *caller_declaration(struct json *value);

/* True for a read-only mount whose destination and "--" begin the command, as under --init. */
bool caller_runs_as_init(const struct spec *spec, const struct mount *mount);

/* True if something is mounted on a volume's `data` directory, or if that is unknown. */
bool caller_volume_is_backed(const char *data);

/* True if a volume's `directory` was made no earlier than the container. */
bool caller_volume_is_new(const char *directory, int64_t created);

/* One file for each group of the checks that `doctor` makes. */
#pragma once

#include "client.h"
#include "commands.h"

enum health {
    HEALTH_OK,
    HEALTH_WARN,
    HEALTH_FAIL,
};

struct exam {
    const struct options *options;
    struct config config;
    const char *runtime; /* runc or crun, if it runs; else NULL */
    struct grid grid;
    struct json *json;
    size_t failures;
};

/* Adds a row. What is not ok reads "what is wrong; what to do". */
void doctor_say(struct exam *exam, const char *check, enum health health, const char *format, ...)
    PRINTF_LIKE(4);

/* The configuration, the programs, the runtime, the log, the kernel and its security module. */
void doctor_host(struct exam *exam);

/* Starts plain bundles: one as it is, and others with ID-mapped mounts. */
void doctor_bundles(struct exam *exam);

/* Each engine's registration of idshim. With `may_start`, also a container under it. */
void doctor_engines(struct exam *exam, bool may_start);

/* Starts a container under the runtime, or with `by_hook` under the hook alone. */
void doctor_container(struct exam *exam, const struct client *client, bool by_hook);

/* The engine's cgroup driver, and whether the runtime behind idshim is the engine's own choice. */
void doctor_engine_fit(struct exam *exam, const struct client *client);

/* Whom the containers of these checks run as, unless the mode is fixed, and what they print. */
#define DOCTOR_ID 1000
#define DOCTOR_GREETING "idshim-init version "

/* One file for each group of the checks that `doctor` makes. */
#pragma once

#include "clients/client.h"
#include "common/commands.h"

enum health {
    HEALTH_OK,
    HEALTH_WARN,
    HEALTH_FAIL,
};

struct doctor_report {
    const struct options *options;
    struct config config;
    const char *runtime; /* runc or crun, if it runs; else NULL */
    struct grid grid;
    struct json *json;
    size_t failures;
};

/* Adds a row. What is not ok reads "what is wrong; what to do". */
void doctor_add(struct doctor_report *report, const char *check, enum health health,
                const char *format, ...) PRINTF_LIKE(4);

/* The configuration, the programs, the runtime, the log, the kernel and its security module. */
void doctor_host(struct doctor_report *report);

/* Starts plain bundles: one as it is, and others with ID-mapped mounts. */
void doctor_bundles(struct doctor_report *report);

/* Each engine's registration of idshim. With `may_start`, also a container under it. */
void doctor_engines(struct doctor_report *report, bool may_start);

/* Starts a container under the runtime, or with `by_hook` under the hook alone. */
void doctor_container(struct doctor_report *report, const struct client *client, bool by_hook);

/* Whom the containers of these checks run as, unless the mode is fixed, and what they print. */
#define DOCTOR_ID 1000
#define DOCTOR_GREETING "idshim-init version "

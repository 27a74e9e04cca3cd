/* Gets the runtime's verdict on an image through an engine, as report/probe.h describes. */
#pragma once

#include "client.h"
#include "run_flags.h"

enum ruling {
    RULING_OK,
    RULING_UNTOUCHED, /* a bundle that idshim hands off as it is */
    RULING_REFUSED,
    RULING_MISSING,
    RULING_ERROR,
};

struct result {
    enum ruling ruling;
    struct json *identity;   /* a record, or NULL */
    struct json *violations; /* if refused */
    const char *problem;     /* if missing, or an error */
    size_t next;             /* the first of the violations that did not fit in the report, or 0 */
};

struct trial {
    struct client client;
    struct run_flags flags;
    const char *config; /* the absolute path from --idshim-config, or NULL */
    /* What an engine would create for these flags, since it does not exist yet. */
    struct strings new_volumes;
    struct strings new_directories; /* each before its parent */
};

/* Returns what is wrong, or NULL. `engine` and `config` may be NULL. */
const char *trial_prepare(const char *engine, const char *config, const struct strings *run_flags,
                          struct trial *trial);

struct result trial_run(const struct trial *trial, const char *image);

/* The result that a report of report/probe.h stands for. */
struct result trial_read_report(struct json *report);

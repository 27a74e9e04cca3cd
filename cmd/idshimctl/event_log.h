/* Reading the event log back. */
#pragma once

#include "base/json.h"

/* Each text is NULL if the event lacks it. */
struct event {
    struct json *json;
    uint64_t time; /* in milliseconds since the epoch */
    const char *id;
    const char *name;
    const char *image;
    const char *caller;
    const char *outcome;
    struct json *violations; /* NULL for a start */
};

struct events {
    struct event *items;
    size_t count;
};

/*
 * Reads the events whose ID or name begins with `start`, from the log and the copies that
 * logrotate keeps beside it. Lines that are no events are passed over. Returns what is wrong, or
 * NULL.
 */
const char *event_log_search(const char *path, const char *start, struct events *events);

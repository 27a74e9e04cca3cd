/*
 * An engine's containers. A function that returns text returns
 * "what is wrong; what to do", or NULL for success.
 */
#pragma once

#include "client.h"

struct container {
    struct json *json; /* all that the engine says of it */
    const char *id;
    const char *name;
    const char *image;
    const char *state; /* "running", "exited" and so on */
    const char *runtime;
    bool under_idshim; /* its runtime is idshim, by whatever name */
    int64_t created;
    const char *directory; /* the engine's own for it, which holds idshim's */
};

struct containers {
    struct container *items;
    size_t count;
};

/* `word` is a name or an ID. If there is no such container, it succeeds and `id` is NULL. */
const char *container_find(const struct client *client, const char *word,
                           struct container *container);

const char *container_list(const struct client *client, struct containers *containers);

/* Removes a container with its anonymous volumes, running or not. One that is gone is fine. */
const char *container_remove(const struct client *client, const char *word);

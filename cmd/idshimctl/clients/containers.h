/* An engine's containers. */
#pragma once

#include "clients/client.h"

struct containers {
    struct engine_container *items;
    size_t count;
};

/* `word` is a name or an ID. If there is no such container, it succeeds and `id` is NULL. */
MUST_CHECK int containers_find(const struct client *client, const char *word,
                               struct engine_container *container, struct errors *errors);

MUST_CHECK int containers_list(const struct client *client, struct containers *containers,
                               struct errors *errors);

/* Removes a container with its anonymous volumes, running or not. One that is gone is fine. */
MUST_CHECK int containers_remove(const struct client *client, const char *word,
                                 struct errors *errors);

/*
 * An engine, reached through its own client, so that DOCKER_HOST, contexts and containers.conf
 * apply. A function that returns text returns "what is wrong; what to do", or NULL for success.
 */
#pragma once

#include "base/json.h"
#include "child.h"

struct client {
    const char *name; /* "docker" or "podman" */
    bool docker;
    struct strings prefix; /* the program, and flags that go before every verb */
    struct json *info;     /* Docker's description of its daemon; NULL for Podman */
};

/* With no `name`: Docker if its daemon answers or DOCKER_HOST is set, else Podman. */
const char *client_open(const char *name, struct client *client);

struct reply client_run(const struct client *client, struct strings arguments);

/* "ENGINE cannot ACTION: its own words". */
const char *client_failure(const struct client *client, const char *action,
                           const struct reply *reply);

/* The program that Docker's daemon runs for the runtime `name`; NULL if it has no such runtime. */
const char *client_docker_runtime(const struct client *client, const char *name);

bool client_docker_is_rootless(const struct client *client);

/* True for the name or path of idshim, or of a link idshim-NAME. */
bool client_is_idshim(const char *runtime);

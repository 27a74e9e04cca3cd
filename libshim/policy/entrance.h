/*
 * Whether the agent could enter its working directory and run its command. The runtime would find
 * that out at `create` or `exec`, but is only asked to run idshim-init. So the host looks: in the
 * root filesystem beforehand, and in the live container from the hook and for an exec.
 */
#pragma once

#include "base/error.h"
#include "base/idmap.h"
#include "base/table.h"

struct entrance {
    int root;
    const struct table *veils; /* where this view of the container is blind */
    struct ids agent;          /* as the host has them */
    const char *cwd;           /* with links resolved */
    const char *search;        /* $PATH, or NULL */
};

/* Returns 1 if the agent can run `name`, 0 if a veil hides the answer, or -1. */
int entrance_check_command(const struct entrance *entrance, const char *name,
                           struct errors *errors);

/* A directory in storage where only the agent's own rights count. */
struct passage {
    int top;          /* where the runtime's root rights end */
    const char *rest; /* the way on from there */
    struct ids agent;
    bool make;   /* the agent makes what is missing */
    bool strict; /* the runtime will go all the way as root, so a doubt is a refusal */
};

/* `cwd` is for the message. */
int entrance_check_passage(struct passage passage, const char *cwd, struct errors *errors);

/* Refuses a working directory for the errno `reason`, as a runtime would. Returns -1. */
int entrance_refuse_directory(const char *cwd, int reason, struct errors *errors);

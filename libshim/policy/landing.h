/*
 * The part of the verdict that waits until the mounts are made. Links inside volumes, and races,
 * defeat any check made beforehand.
 */
#pragma once

#include "oci/mount_table.h"
#include "oci/spec.h"

/* What a granted mount must turn out to be. */
struct pin {
    const char *target;
    uint64_t device;
    uint64_t inode;
    bool read_only; /* down to its submounts */
    bool mapped;
};

struct landing {
    const char *name; /* the container's, for the event of a refusal; or NULL */
    bool first_start; /* no agent has run yet, so a refusal takes the record back */
    struct strings roots;
    struct strings own; /* the targets of the container's own volumes and tmpfs */
    struct ids agent;   /* as the host has them */
    const char *cwd;
    bool root_enters;    /* the runtime goes all the way to `cwd`, not only through own storage */
    const char *command; /* one that could not be looked up beforehand; or NULL */
    const char *search;  /* its $PATH, or NULL */
    struct pin *pins;
    size_t pin_count;
};

/* The runtime passes a landing to the hook inside the rewritten spec. */
void landing_store(const struct landing *landing, struct spec *spec);
int landing_load(const struct spec *spec, struct landing *landing, struct errors *errors);

/* Checks the live mounts. Only those that `spec` itself puts near a reserved root may be there. */
int landing_verify(const struct landing *landing, const struct spec *spec,
                   const struct mount_table *table, struct errors *errors);

/* The parts of the verdict, in the order it calls them. Private to policy/. */
#pragma once

#include "oci/host_mounts.h"
#include "policy/verdict.h"

/* What each rule reads, and where it adds what it finds. */
struct hearing {
    const struct config *config;
    const struct spec *spec;
    const struct facts *facts;
    const struct identity *identity; /* NULL if that was refused; the rest is still worth telling */
    bool fixed;
    int rootfs;
    struct verdict *verdict;
    struct errors *errors;
    struct host_mounts host_mounts;
    const char **grant_paths; /* grants.c's, once their links are resolved */
};

void roles_assign(struct hearing *hearing);
void paths_check(struct hearing *hearing);
void roots_check(struct hearing *hearing);
void host_access_check(struct hearing *hearing);
void storage_check(struct hearing *hearing);
void directory_check(struct hearing *hearing);

/* Checks one device that the spec makes or binds. Returns its grant, if it needs one and has it. */
const struct grant *host_access_check_device(struct hearing *hearing, const struct device *device,
                                             bool writes);

/* What a mount or a device needs a grant for. */
struct claim {
    const char *path;   /* with links resolved; or NULL */
    const char *volume; /* or NULL */
    dev_t device;       /* or 0 */
    char device_type;
    bool writes;
    bool unmappable; /* an overlay, which cannot take an owner */
};

/* The grant that covers a claim most closely; NULL if there is none, or if that one denies it. */
const struct grant *grants_find(struct hearing *hearing, struct claim claim);

/* The paths below `path` that the agent is granted only to read. */
struct strings grants_read_only_below(struct hearing *hearing, const char *path);

/* The end of a refusal: the grant that would allow the claim, or why none can. */
const char *grants_advise(struct hearing *hearing, struct claim claim);

/* True if an agent may be able to replace `path` or the way to it, through a writable grant. */
bool grants_expose(const struct config *config, const char *path);

/* What idshim keeps for one of an engine's containers. */
#pragma once

#include "container.h"
#include "identity/identity.h"

/* idshimctl's own verb for reading inside Podman's user namespace. Its operand is a directory. */
#define DOSSIER_PRINT "--idshim-print-dossier"

enum standing {
    STANDING_FOREIGN, /* idshim has nothing to do with it */
    STANDING_PENDING, /* under idshim, but never started, or refused each time */
    STANDING_MANAGED,
    STANDING_LEGACY,
    STANDING_DAMAGED,
};

struct dossier {
    enum standing standing;
    struct identity identity; /* if managed */
    const char *damage;       /* if damaged */
};

/* Returns "what is wrong; what to do", or NULL. */
const char *dossier_read(const struct client *client, const struct container *container,
                         const struct config *config, struct dossier *dossier);

/* The answer to DOSSIER_PRINT; NULL if the container's directory is out of reach. */
struct json *dossier_describe(const char *directory);

const char *standing_name(enum standing standing);

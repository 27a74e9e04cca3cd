/* Putting a container together from its bundle, its engine's files and what idshim has stored. */
#pragma once

#include "policy/container.h"

struct container_source {
    const char *bundle;    /* absolute */
    const char *spec_file; /* absolute, or relative to the bundle */
    const char *id;        /* or NULL */
    const char *delegate;  /* or NULL */
};

/* Also chooses its policy. On failure, `container` holds what was found. */
MUST_CHECK int container_load(const struct config *config, struct container_source source,
                              struct container *container, struct errors *errors);

/* Stores what the next start must find in `state_directory`: the record, or the mark. Also the
 * volumes' records. */
MUST_CHECK int container_store(const struct container *container, const char *state_directory,
                               struct errors *errors);

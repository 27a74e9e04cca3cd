/* The agent's and the supervisor's IDs, as this side of the container's user namespace has them. */
#pragma once

#include "identity/identity.h"

struct mapping {
    struct ids agent;
    struct ids root;
};

/* Refuses with id-unmapped unless all four IDs are mapped. Nothing is ever substituted. */
MUST_CHECK int mapping_resolve(const struct spec *spec, const struct identity *identity,
                               struct mapping *mapping, struct errors *errors);

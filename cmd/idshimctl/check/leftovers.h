/* What an engine makes on the host for a container's flags, and a check must take away again. */
#pragma once

#include "check/run_flags.h"

struct leftovers {
    struct strings volumes;
    struct strings directories; /* each before its parent */
};

/* Lists what these flags name, and does not exist yet. */
MUST_CHECK int leftovers_foresee(const struct client *client, const struct run_flags *flags,
                                 struct leftovers *leftovers, struct errors *errors);

MUST_CHECK int leftovers_remove(const struct client *client, const struct leftovers *leftovers,
                                struct errors *errors);

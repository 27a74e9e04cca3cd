/* The rule that a refusal prints: the most confining one under which the container would work. */
#pragma once

#include "policy/container.h"

/*
 * For the latest of `errors`, which refuses the container's identity or its image: adds that rule
 * to it, and gives the identity under the rule. False if no rule would mend it.
 */
bool offer_rule(const struct container *container, struct accounts *accounts,
                struct identity *identity, struct errors *errors);

/* A rule's name that is made from `wish`, and is not among `taken`. */
const char *offer_name(const char *wish, const struct table *taken);

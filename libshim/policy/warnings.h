/* What will start, and then break. */
#pragma once

#include "policy/container.h"

/*
 * For `identity` under the container's policy: a list of objects, each with a "code", a "message"
 * and the "setting" that mends it.
 */
struct json *warnings_find(const struct container *container, struct accounts *accounts,
                           const struct identity *identity);

/* systemd's journal, by its native protocol: libsystemd cannot be linked statically. */
#pragma once

#include "policy/container.h"

/* Sends one entry, unless there is no journal, or it has no room. This never waits. */
void journal_send(const struct container *container, const char *outcome, int priority,
                  const struct errors *violations);

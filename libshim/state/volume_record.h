/*
 * Whom an anonymous volume was made for, under inherit_volumes. The record is idshim.json in the
 * engine's directory for the volume: beside its data, where no container sees it, and gone with it.
 */
#pragma once

#include "policy/container.h"

/* Sets the container's `volumes`. A record that cannot be used counts as none. */
void volume_records_load(struct container *container);

/* Records each volume that the engine has made for this container, unless that is done. */
MUST_CHECK int volume_records_store(const struct container *container, struct errors *errors);

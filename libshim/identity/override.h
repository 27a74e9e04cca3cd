/* The creator does not choose identity. */
#pragma once

#include "identity/identity.h"

/*
 * At a first start, refuses a --user or a --group-add that the records or the image's files prove.
 * What cannot be proven passes here, and is overwritten later.
 */
MUST_CHECK int override_check(const struct spec *spec, const struct engine_info *engine,
                              struct accounts *accounts, const struct identity *identity,
                              struct errors *errors);

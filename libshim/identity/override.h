/* The creator does not choose identity, unless the operator says so. */
#pragma once

#include "identity/identity.h"

/*
 * At a first start, these refuse a --user or a --group-add that the records or the image's files
 * prove. What cannot be proven passes here, and is overwritten later.
 */
void override_check_groups(const struct spec *spec, const struct engine_info *engine,
                           struct accounts *accounts, struct errors *errors);
MUST_CHECK int override_check_user(const struct spec *spec, const struct engine_info *engine,
                                   struct accounts *accounts, const struct identity *identity,
                                   struct errors *errors);

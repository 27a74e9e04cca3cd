/* Giving empty volumes to the agent. The hook can do this too, since no spec changes. */
#pragma once

#include "policy/verdict.h"

MUST_CHECK int volumes_prepare(const struct container *container, const struct verdict *verdict,
                               struct errors *errors);

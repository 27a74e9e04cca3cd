/* Many hosts give each user a group of their own, and so a umask of 002. */
#pragma once

#include <stdbool.h>

/* True if the host's own account files put nobody but the user who runs us in that user's group. */
bool private_group_is_ours(void);

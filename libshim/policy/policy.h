/* What applies to one container. Once this is chosen, nothing looks at the configuration again. */
#pragma once

#include "config/config.h"

enum treatment {
    TREATMENT_MANAGED,
    TREATMENT_AUDITED, /* judged once, then untouched; legacy from its next start */
    TREATMENT_LEGACY,
    TREATMENT_EXEMPT,
};

/* What the agent may reach outside its container: storage, devices and namespaces. */
enum reach {
    REACH_GRANTED, /* its IDs could be anyone's, so only what a grant names */
    REACH_ANY,     /* the operator picked its IDs, so whatever the creator asks for */
};

struct policy {
    enum treatment treatment;
    struct identity_choice identity; /* counts only at a first start */
    enum reach reach;
    bool allow_user_namespaces;
    const struct grant *grants;
    size_t grant_count;
    struct strings reserved; /* the built-in roots, then the operator's */
    const char *supervisor;  /* the operator's own program, or NULL */
    struct strings supervisor_mounts;
    const char *config_path; /* where all this came from, or NULL */
};

/* The public name: "managed", "legacy" or "exempt". */
const char *treatment_name(enum treatment treatment);

/* False if the container is handed off with no verdict. */
bool treatment_is_judged(enum treatment treatment);

/* What applies to one container. Once this is chosen, nothing looks at the configuration again. */
#pragma once

#include "config/config.h"

enum treatment {
    TREATMENT_MANAGED,
    TREATMENT_AUDITED, /* judged once, then untouched; legacy from its next start */
    TREATMENT_LEGACY,
    TREATMENT_UNTOUCHED, /* by a rule, and for life */
    TREATMENT_EXEMPT,
};

/* What the agent may reach outside its container: storage, devices and namespaces. */
enum reach {
    REACH_GRANTED, /* its IDs could be anyone's, so only what a grant names */
    REACH_ANY,     /* the operator picked its IDs, so whatever the creator asks for */
};

struct policy {
    enum treatment treatment;
    const char *rule_name;   /* of the rule that fitted at the first start, or NULL */
    const struct rule *rule; /* the rule that has that name today, or NULL */
    const char *reason; /* at a first start: why it fits, or that none does; NULL with no rules */
    const struct table *rules_by_name;

    /* These count only at a first start. */
    bool forbidden;
    struct identity_choice identity;
    bool image_home;

    enum reach reach;
    bool pause; /* nothing of the image runs: idshim's own pause stands in for a pod's infra */
    bool inherit_volumes;
    bool account_view;
    bool supervised; /* a supervisor is PID 1, and not the agent */
    bool allow_user_namespaces;
    const struct grant *grants;
    size_t grant_count;
    struct strings writable_paths; /* those that any agent is granted, under whichever rule */
    struct strings reserved;       /* the built-in roots, then the operator's */
    const char *supervisor;        /* the operator's own program, or NULL */
    struct strings supervisor_mounts;
    const char *config_path; /* where all this came from, or NULL */
};

/* The public name: "managed", "legacy", "untouched" or "exempt". */
const char *treatment_name(enum treatment treatment);

/* False if the container is handed off with no verdict. */
bool treatment_is_judged(enum treatment treatment);

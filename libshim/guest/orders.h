/* What the runtime tells idshim-init, through a read-only mount. The format is in layout.h. */
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "base/idmap.h"

struct orders {
    struct ids agent;
    uint64_t lent_capabilities;
    bool allow_user_namespaces;
    struct bytes lent_calls; /* a seccomp filter that denies them again; may be empty */
    struct strings variables;
};

/* Refuses unless the orders, the record and this program are all mounted read-only. */
int orders_load(struct orders *orders, struct errors *errors);

bool orders_parse(struct bytes text, struct orders *orders);

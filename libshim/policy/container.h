/* A container about to start: all that is known of it, and the policy that follows. */
#pragma once

#include "identity/identity.h"
#include "policy/policy.h"

/* What an earlier start has left. */
enum stored {
    STORED_NOTHING,
    STORED_RECORD,
    STORED_MARK, /* it is untouched for life */
};

struct container {
    struct spec spec;
    struct engine_info engine;
    struct errors image_errors; /* why its image could not be read at a first start */
    enum stored stored;
    const char *stored_rule; /* from the record or the mark; or NULL */
    struct policy policy;
    bool identified; /* `identity` is known: from the record, or since the verdict */
    struct identity identity;
    struct errors findings; /* what an audited container would be refused for */
    struct json *warnings;  /* from a dry run or an audit, as warnings_find gives them; or NULL */
};

/* The one place where the configuration meets a container. */
struct policy policy_select(const struct config *config, const struct container *container);

/* A container about to start: its spec, its caller's facts, and how it is to be treated. */
#pragma once

#include "identity/identity.h"

enum treatment {
    TREATMENT_MANAGED,
    TREATMENT_AUDITED, /* judged once, then untouched; legacy from its next start */
    TREATMENT_LEGACY,
    TREATMENT_EXEMPT,
};

struct subject {
    const struct config *config;
    struct spec spec;
    struct facts facts;
    enum treatment treatment;
    bool remembered; /* an earlier start left a record or a legacy mark */
    bool identified; /* `identity` is known: from the record, or since the verdict */
    struct identity identity;
    struct errors findings; /* what an audited container would be refused for */
};

/* `bundle` is absolute, and `id` may be NULL. On failure, `subject` holds what was found. */
int subject_open(const struct config *config, const char *bundle, const char *spec_file,
                 const char *id, struct subject *subject, struct errors *errors);

/* True if it is legacy or exempt, and so is not even judged. */
bool subject_is_untouched(const struct subject *subject);

/* Stores what the next start must find in `state_directory`: the record, or the legacy mark. */
int subject_remember(const struct subject *subject, const char *state_directory,
                     struct errors *errors);

/* The public name: "managed", "legacy" or "exempt". */
const char *treatment_name(enum treatment treatment);

/* Who the agent is. */
#pragma once

#include "config/config.h"
#include "engine/engine.h"
#include "identity/accounts.h"

struct identity {
    bool fixed;              /* the operator's pair, not the image's; this picks the mount rule */
    const char *image_id;    /* or NULL */
    const char *declaration; /* "" for none */
    struct ids ids;
    const char *presentation_user;
};

/* Resolves a first start's identity. `facts` must hold the declaration. */
int identity_resolve(const struct config *config, const struct facts *facts,
                     struct accounts *accounts, struct identity *identity, struct errors *errors);

/* The pair that an engine would take from `declaration`, root included. False if unknown. */
bool identity_engine_default(const char *declaration, struct accounts *accounts, struct ids *ids);

/* "image" or "fixed". */
const char *identity_source(const struct identity *identity);

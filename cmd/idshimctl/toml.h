/* As much of TOML as containers.conf needs: keys whose value is a string or a list of strings. */
#pragma once

#include "base/text.h"

struct toml_value {
    struct strings items;
    bool appends; /* the list holds {append=true}, and so extends that of earlier files */
};

/* `key` includes its table, as in "engine.runtime". False if `text` does not set it. */
bool toml_find(const char *text, const char *key, struct toml_value *value);

const char *toml_list(const struct strings *items);

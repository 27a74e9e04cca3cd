/* The configuration that `suggest` prints, as it grows. Each change is explained on stderr. */
#pragma once

#include "config/config.h"
#include "engine/engine.h"

struct addition {
    const struct rule *before; /* today's rule for these images; NULL if none fits */
    struct json *rule;
};

struct draft {
    const struct config *config;
    struct json *json;
    struct table by_conditions; /* the rules that are added or amended */
    struct table names;
    struct table grant_indexes;
    struct addition *additions;
    size_t addition_count;
};

/* An image of the log's. */
struct logged_image {
    struct engine_info engine; /* with only the names and the digests */
    const char *refusal;       /* the code that its own USER gets, or NULL */
    const struct rule *rule;   /* today's, or NULL */
    const char *label;         /* for people */
};

struct draft draft_open(const struct config *config);

/* Makes sure that the image has a rule of its own. */
void draft_allow(struct draft *draft, const struct logged_image *image);
void draft_trust(struct draft *draft, const struct logged_image *image);
void draft_add_settings(struct draft *draft, const struct logged_image *image,
                        struct json *settings);
void draft_add_grant(struct draft *draft, const struct logged_image *image, struct json *grant);

struct json *draft_finish(struct draft *draft);

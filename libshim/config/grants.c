#include "base/mem.h"
#include "config/readers.h"

static const char *const grant_keys[] = {
    [GRANT_PATH] = "path",
    [GRANT_VOLUME] = "volume",
    [GRANT_DEVICE] = "device",
};

const char *config_grant_key(enum grant_kind kind)
{
    return grant_keys[kind];
}

static struct ids read_pair(struct json *value)
{
    struct ids ids = {0};
    if (!ids_parse(json_string(value), &ids) || ids.uid == 0 || ids.gid == 0)
        json_reject(value, "must be \"UID:GID\" in numbers other than 0, as in \"1000:1001\"");
    return ids;
}

static void read_grantees(struct json *identities, struct grant *grant)
{
    if (json_type(identities) == JSON_STRING && text_equal(json_string(identities), "any")) {
        grant->anyone = true;
    } else if (json_type(identities) == JSON_ARRAY && json_count(identities) > 0) {
        for (size_t i = 0; i < json_count(identities); i++)
            MEM_APPEND(grant->identities, grant->identity_count) =
                read_pair(json_at(identities, i));
    } else if (identities) {
        json_reject(identities, "must be \"any\", or a list such as [\"1000:1001\"]");
    }
}

static void read_subject(struct json *object, struct grant *grant)
{
    int subjects = 0;
    for (size_t kind = 0; kind < ARRAY_SIZE(grant_keys); kind++) {
        struct json *subject = json_lookup(object, grant_keys[kind]);
        if (!subject)
            continue;
        subjects++;
        grant->kind = (enum grant_kind)kind;
        grant->subject = kind == GRANT_VOLUME ? json_string(subject) : read_path(subject);
    }
    if (subjects != 1)
        json_reject(object, "in \"grants\" must have one of \"path\", \"volume\" and \"device\"");
}

static void read_owner(struct json *owner, struct grant *grant)
{
    grant->mapped = true;
    grant->owner = read_pair(owner);
    if (grant->kind == GRANT_DEVICE)
        json_reject(owner, "does not apply to a device, whose node is made the agent's");
}

static struct grant read_grant(struct json *object)
{
    struct grant grant = {0};
    expect_keys(object, WORDS("path", "volume", "device", "access", "identities", "owner"));
    read_subject(object, &grant);
    grant.writable = read_choice(require_key(object, "access"), WORDS("ro", "rw"));
    read_grantees(require_key(object, "identities"), &grant);
    if (json_lookup(object, "owner"))
        read_owner(json_lookup(object, "owner"), &grant);
    return grant;
}

void read_grants(struct json *list, struct settings *settings)
{
    settings->grants = NULL;
    settings->grant_count = 0;
    for (size_t i = 0; i < json_count(json_array(list)) && !json_fault(list); i++)
        MEM_APPEND(settings->grants, settings->grant_count) = read_grant(json_at(list, i));
}

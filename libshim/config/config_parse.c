#include <string.h>

#include "base/clock.h"
#include "base/layout.h"
#include "base/mem.h"
#include "base/path.h"
#include "config/config.h"
#include "json/json.h"

static const char *const grant_keys[] = {
    [GRANT_PATH] = "path",
    [GRANT_VOLUME] = "volume",
    [GRANT_DEVICE] = "device",
};

const char *config_grant_key(enum grant_kind kind)
{
    return grant_keys[kind];
}

static const char *const source_names[] = {[IDENTITY_IMAGE] = "image", [IDENTITY_FIXED] = "fixed"};

const char *config_source_name(enum identity_source source)
{
    return source_names[source];
}

bool config_find_source(const char *name, enum identity_source *source)
{
    for (size_t i = 0; i < ARRAY_SIZE(source_names); i++) {
        if (text_equal(name, source_names[i])) {
            *source = (enum identity_source)i;
            return true;
        }
    }
    return false;
}

/* `known` is the keys, with blanks between. */
static void expect_keys(struct json *object, const char *known)
{
    struct strings keys = strings_split(known, ' ');
    for (size_t i = 0; i < json_count(json_object(object)); i++) {
        struct json *member = json_at(object, i);
        if (!strings_contain(&keys, json_key(member)))
            json_reject(member, text_format("is an unknown key (the keys here are %s)",
                                            strings_join(&keys, ", ")));
    }
}

static struct json *require(struct json *object, const char *key)
{
    struct json *member = json_get(object, key);
    if (!member)
        json_reject(object, text_format("lacks the key \"%s\"", key));
    return member;
}

/* True for `yes`; false for `no`, or no value. */
static bool read_choice(struct json *value, const char *no, const char *yes)
{
    const char *text = json_string(value);
    if (text && !text_equal(text, no) && !text_equal(text, yes))
        json_reject(value, text_format("must be \"%s\" or \"%s\"", no, yes));
    return text_equal(text, yes);
}

static const char *read_path(struct json *value)
{
    const char *text = json_string(value);
    if (text && text[0] == '/')
        return path_clean(text);
    if (text)
        json_reject(value, "must be an absolute path");
    return NULL;
}

static struct strings read_paths(struct json *list)
{
    struct strings paths = {0};
    for (size_t i = 0; i < json_count(json_array(list)); i++) {
        const char *path = read_path(json_at(list, i));
        if (path)
            strings_add(&paths, path);
    }
    return paths;
}

static uint32_t read_id(struct json *value)
{
    uint32_t id = (uint32_t)json_number(value, ID_MAX);
    if (value && id == 0)
        json_reject(value, "must not be 0, which is root");
    return id;
}

static struct ids read_pair(struct json *value)
{
    struct ids ids = {0};
    if (!ids_parse(json_string(value), &ids) || ids.uid == 0 || ids.gid == 0)
        json_reject(value, "must be \"UID:GID\" in numbers other than 0, as in \"1000:1001\"");
    return ids;
}

static void read_identity(struct json *identity, struct identity_choice *choice)
{
    if (!json_object(identity))
        return;
    expect_keys(identity, "source uid gid");
    bool fixed = read_choice(require(identity, "source"), "image", "fixed");
    choice->source = fixed ? IDENTITY_FIXED : IDENTITY_IMAGE;
    if (fixed) {
        choice->ids.uid = read_id(require(identity, "uid"));
        choice->ids.gid = read_id(require(identity, "gid"));
    } else if (json_get(identity, "uid") || json_get(identity, "gid")) {
        json_reject(identity, "may have a uid and gid only with \"source\": \"fixed\"");
    }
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

static struct grant read_grant(struct json *object)
{
    struct grant grant = {0};
    expect_keys(object, "path volume device access identities owner");
    int subjects = 0;
    for (size_t kind = 0; kind < ARRAY_SIZE(grant_keys); kind++) {
        struct json *subject = json_get(object, grant_keys[kind]);
        if (!subject)
            continue;
        subjects++;
        grant.kind = (enum grant_kind)kind;
        grant.subject = kind == GRANT_VOLUME ? json_string(subject) : read_path(subject);
    }
    if (subjects != 1)
        json_reject(object, "in \"grants\" must have one of \"path\", \"volume\" and \"device\"");
    grant.writable = read_choice(require(object, "access"), "ro", "rw");
    read_grantees(require(object, "identities"), &grant);

    struct json *owner = json_get(object, "owner");
    grant.mapped = owner != NULL;
    if (owner)
        grant.owner = read_pair(owner);
    if (owner && grant.kind == GRANT_DEVICE)
        json_reject(owner, "does not apply to a device, whose node is made the agent's");
    return grant;
}

static void read_enforcement(struct json *root, struct config *config)
{
    config->audit = read_choice(json_get(root, "enforcement"), "enforce", "audit");
    struct json *since = json_get(root, "enforce_since");
    int64_t moment;
    if (!since)
        return;
    if (!clock_parse(json_string(since), &moment))
        json_reject(since, "must be an RFC 3339 time, as in \"2025-01-31T12:00:00Z\"");
    else if (moment > clock_now())
        json_reject(since, "must not lie in the future, or new containers would be exempt");
    else
        config->enforce_since = moment;
}

static void read_reserved(struct json *list, struct config *config)
{
    config->reserved = read_paths(list);
    for (size_t i = 0; i < config->reserved.count; i++)
        if (path_overlaps(config->reserved.items[i], LAYOUT_WORKSPACE))
            json_reject(list, "must not overlap the workspace, " LAYOUT_WORKSPACE);
}

static void read_supervisor(struct json *supervisor, struct config *config)
{
    if (!json_object(supervisor))
        return;
    expect_keys(supervisor, "program mounts");
    struct json *program = require(supervisor, "program");
    config->supervisor = read_path(program);
    config->supervisor_mounts = read_paths(json_get(supervisor, "mounts"));
    if (config->supervisor && text_equal(path_base(config->supervisor), path_base(LAYOUT_INIT)))
        json_reject(program, "must not be named idshim-init, which is mounted beside it");
}

static void read_runtime(struct json *value, struct config *config)
{
    const char *runtime = json_string(value);
    if (runtime && (!*runtime || (runtime[0] != '/' && strchr(runtime, '/'))))
        json_reject(value, "must be a program's name or an absolute path");
    else
        config->runtime = runtime;
}

/*
 * The containers that start in spite of a syntax error must still get their own runtime, which may
 * be what isolates them. So this one member is picked out of the text.
 */
static void recover_runtime(const char *text, struct config *config)
{
    const char *member = strstr(text, "\"runtime\"");
    if (!member)
        return;
    const char *alone = text_format("{%.*s}", (int)strcspn(member, ",}\n"), member);
    read_runtime(json_get(json_parse((struct bytes){alone, strlen(alone)}, NULL), "runtime"),
                 config);
}

int config_parse(struct bytes text, struct config *config, struct errors *errors)
{
    size_t bom = text_bom_length(text.data);
    struct settings *settings = &config->settings;
    struct json *root = json_parse((struct bytes){text.data + bom, text.size - bom}, errors);
    if (!root) {
        recover_runtime(text.data, config);
        return -1;
    }

    expect_keys(root, "runtime identity enforcement enforce_since grants reserved "
                      "allow_user_namespaces supervisor image_stores audit_log");
    read_runtime(json_get(root, "runtime"), config);
    read_identity(json_get(root, "identity"), &settings->identity);
    read_enforcement(root, config);
    struct json *grants = json_array(json_get(root, "grants"));
    for (size_t i = 0; i < json_count(grants) && !json_fault(root); i++)
        MEM_APPEND(settings->grants, settings->grant_count) = read_grant(json_at(grants, i));
    read_reserved(json_get(root, "reserved"), config);
    settings->allow_user_namespaces = json_boolean(json_get(root, "allow_user_namespaces"));
    read_supervisor(json_get(root, "supervisor"), config);
    config->image_stores = read_paths(json_get(root, "image_stores"));
    const char *audit_log = read_path(json_get(root, "audit_log"));
    if (audit_log)
        config->audit_log = audit_log;
    return json_check(root, errors);
}

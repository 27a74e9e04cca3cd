/* The operator's grants: which one covers a claim, and which one would. */
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/mem.h"
#include "base/path.h"
#include "policy/rules.h"

bool grants_expose(const struct config *config, const char *path)
{
    for (size_t i = 0; i < config->grant_count; i++) {
        const struct grant *grant = &config->grants[i];
        if (grant->kind != GRANT_PATH || !grant->writable)
            continue;
        const char *real = path_real(grant->subject);
        if (path_within(path_parent(path, 1), grant->subject) ||
            (real && path_within(path_parent(path, 1), real)))
            return true;
    }
    return false;
}

/* A link that an agent could have made must not widen a grant. */
static const char *granted_path(struct hearing *hearing, size_t index)
{
    const struct config *config = hearing->config;
    if (!hearing->grant_paths)
        hearing->grant_paths = mem_alloc(config->grant_count, sizeof(const char *));
    if (!hearing->grant_paths[index]) {
        const char *written = config->grants[index].subject;
        const char *real = path_real(written);
        bool follow = real && !text_equal(real, written) && !grants_expose(config, written);
        hearing->grant_paths[index] = follow ? real : written;
    }
    return hearing->grant_paths[index];
}

static bool names_agent(const struct grant *grant, const struct identity *identity)
{
    for (size_t i = 0; identity && i < grant->identity_count; i++)
        if (ids_equal(grant->identities[i], identity->ids))
            return true;
    return grant->anyone || !identity;
}

static bool is_node_of(const char *path, struct claim claim)
{
    struct stat status;
    return claim.device && stat(path, &status) == 0 && status.st_rdev == claim.device &&
           (claim.device_type == 'b' ? S_ISBLK(status.st_mode) : S_ISCHR(status.st_mode));
}

/* Returns 0 if the grant is for something else, and more the closer it fits. */
static size_t closeness(struct hearing *hearing, size_t index, struct claim claim)
{
    const struct grant *grant = &hearing->config->grants[index];
    if (grant->kind == GRANT_VOLUME)
        return text_equal(grant->subject, claim.volume) ? SIZE_MAX : 0;
    if (grant->kind == GRANT_DEVICE)
        return is_node_of(grant->subject, claim) ? SIZE_MAX : 0;
    if (!claim.path || claim.device)
        return 0;
    const char *path = granted_path(hearing, index);
    return path_within(claim.path, path) ? strlen(path) : 0;
}

const struct grant *grants_find(struct hearing *hearing, struct claim claim)
{
    const struct grant *best = NULL;
    size_t best_closeness = 0;
    /* With maps of the creator's choosing, an identity can stand for anyone on the host. */
    for (size_t i = 0; i < hearing->config->grant_count && !hearing->facts->creator_maps; i++) {
        const struct grant *grant = &hearing->config->grants[i];
        if ((claim.writes && !grant->writable) || !names_agent(grant, hearing->identity))
            continue;
        size_t fit = closeness(hearing, i, claim);
        if (fit > best_closeness) {
            best = grant;
            best_closeness = fit;
        }
    }
    return best;
}

static const char *suggest(const struct hearing *hearing, struct claim claim)
{
    enum grant_kind kind = claim.volume ? GRANT_VOLUME : claim.device ? GRANT_DEVICE : GRANT_PATH;
    const struct identity *identity = hearing->identity;
    struct json *grant = json_new_object();
    json_set_string(grant, config_grant_key(kind), claim.volume ? claim.volume : claim.path);
    json_set_string(grant, "access", claim.writes ? "rw" : "ro");
    json_append(json_ensure(grant, "identities", JSON_ARRAY),
                json_new_string(identity
                                    ? text_format("%u:%u", identity->ids.uid, identity->ids.gid)
                                    : "UID:GID"));
    return json_write_ascii(grant);
}

const char *grants_advise(struct hearing *hearing, struct claim claim)
{
    if (hearing->facts->creator_maps)
        return "no grant applies under ID maps that the creator chose, so leave out --userns and "
               "--uidmap, or use fixed mode";

    struct claim reading = claim;
    reading.writes = false;
    const char *instead = "use fixed mode";
    if (grants_find(hearing, reading))
        instead = claim.device ? "ask only to read it (:r)" : "mount it read-only (:ro)";
    return text_format("%s, or have the operator add to \"grants\": %s", instead,
                       suggest(hearing, claim));
}

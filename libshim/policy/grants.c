/* The operator's grants: which one covers a claim. */
#include <string.h>
#include <sys/stat.h>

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
        if (!names_agent(grant, hearing->identity))
            continue;
        /* Of two grants for the same thing, a claim to write takes the one that allows it. */
        size_t fit = closeness(hearing, i, claim);
        if (fit > best_closeness ||
            (best && fit == best_closeness && claim.writes && !best->writable)) {
            best = grant;
            best_closeness = fit;
        }
    }
    return best && (best->writable || !claim.writes) ? best : NULL;
}

struct strings grants_read_only_below(struct hearing *hearing, const char *path)
{
    struct strings paths = {0};
    for (size_t i = 0; i < hearing->config->grant_count; i++) {
        const struct grant *grant = &hearing->config->grants[i];
        if (grant->kind != GRANT_PATH || grant->writable || !names_agent(grant, hearing->identity))
            continue;
        const char *inner = granted_path(hearing, i);
        if (path_within(inner, path) && !text_equal(inner, path) &&
            !strings_contain(&paths, inner) &&
            !grants_find(hearing, (struct claim){.path = inner, .writes = true}))
            strings_add(&paths, inner);
    }
    return paths;
}

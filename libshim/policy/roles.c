/* What each mount is. Its type alone says nothing: with the option "bind", a tmpfs is a bind. */
#include "base/host.h"
#include "base/layout.h"
#include "base/mem.h"
#include "base/path.h"
#include "oci/filesystem.h"
#include "policy/reserved.h"
#include "policy/rules.h"

/* A user namespace may not mount sysfs or proc for the host's namespaces, so engines bind them. */
static bool stands_in_for_kernel(const struct hearing *hearing, const struct mount *mount)
{
    if (!text_equal(mount->source, path_clean(mount->destination)) ||
        !(hearing->spec->user_namespace.present || host_in_user_namespace()))
        return false;
    /* The top of cgroup v1 is a tmpfs on sysfs. */
    bool sysfs = text_equal(filesystem_at(mount->source), "sysfs") ||
                 text_equal(filesystem_at(path_parent(mount->source, 1)), "sysfs");
    return hearing->fixed ? sysfs || filesystem_at(mount->source) : sysfs && mount->read_only;
}

static bool is_supervisor_bind(const struct hearing *hearing, const struct mount *mount)
{
    const struct config *config = hearing->config;
    const char *target = path_clean(mount->destination);
    if (!config->supervisor || !mount->read_only || mount->mapped ||
        !reserved_containing(&hearing->verdict->landing.roots, target))
        return false;

    const char *const taken[] = {LAYOUT_INIT, LAYOUT_RECORD, LAYOUT_ORDERS,
                                 path_join(LAYOUT_BIN, path_base(config->supervisor))};
    for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
        if (path_overlaps(target, taken[i]))
            return false;
    return true;
}

/* Returns the real source, if the operator lists it for the supervisor. */
static const char *supervisor_source(const struct config *config, const struct mount *mount)
{
    const char *source = path_real(mount->source);
    for (size_t i = 0; source && i < config->supervisor_mounts.count; i++) {
        const char *allowed = path_real(config->supervisor_mounts.items[i]);
        if (allowed && path_within(source, allowed))
            return source;
    }
    return NULL;
}

static enum role filesystem_role(const struct hearing *hearing, const struct mount *mount)
{
    /* That would change a filesystem that is already there, perhaps the host's. */
    if (strings_contain(&mount->options, "remount"))
        return ROLE_OUTSIDE;
    if (filesystem_is_per_container(mount->type) ||
        (hearing->fixed && filesystem_is_kernel(mount->type)))
        return ROLE_KERNEL;
    if (!text_equal(mount->type, "tmpfs") && !text_equal(mount->type, "ramfs"))
        return ROLE_OUTSIDE;
    bool netns = text_equal(path_clean(mount->destination), LAYOUT_NETNS_ROOT);
    return netns && hearing->config->supervisor ? ROLE_NETNS : ROLE_TMPFS;
}

static struct placement place(const struct hearing *hearing, const struct mount *mount,
                              enum origin_kind origin)
{
    static const enum role proven[] = {
        [ORIGIN_ENGINE_FILE] = ROLE_ENGINE_FILE,
        [ORIGIN_INIT] = ROLE_INIT,
        [ORIGIN_IMAGE] = ROLE_IMAGE,
        [ORIGIN_OWN_VOLUME] = ROLE_OWN_VOLUME,
    };
    struct placement placement = {.role =
                                      origin < ARRAY_SIZE(proven) ? proven[origin] : ROLE_OUTSIDE};
    if (placement.role != ROLE_OUTSIDE)
        return placement;

    if (!mount->bind)
        placement.role = filesystem_role(hearing, mount);
    else if (stands_in_for_kernel(hearing, mount))
        placement.role = ROLE_KERNEL;
    else if (is_supervisor_bind(hearing, mount) &&
             (placement.source = supervisor_source(hearing->config, mount)))
        placement.role = ROLE_SUPERVISOR;
    return placement;
}

void roles_assign(struct hearing *hearing)
{
    for (size_t i = 0; i < hearing->spec->mount_count; i++)
        hearing->verdict->mounts[i] =
            place(hearing, &hearing->spec->mounts[i], hearing->facts->origins[i].kind);
}

/* The image picks its UID, so in image mode each mount from outside the container needs a grant. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/rootfs.h"
#include "policy/reserved.h"
#include "policy/rules.h"

#define MOUNT_ON_HOST                                                                              \
    "mount it on the host and have the operator grant that path, or use fixed mode"

/* Fails if a link has crept into `real` since it was resolved. */
static int examine(const char *real, struct stat *status)
{
    AUTO_CLOSE int host = open("/", O_PATH | O_CLOEXEC);
    AUTO_CLOSE int fd = real && host >= 0 ? rootfs_open(host, real, O_PATH) : -1;
    return fd < 0 ? -1 : fstat(fd, status);
}

/* The runtime looks the source up again, so the hook checks that it mounted what was judged. */
static void pin(struct hearing *hearing, const struct placement *placement,
                const struct stat *status)
{
    struct landing *landing = &hearing->verdict->landing;
    MEM_APPEND(landing->pins, landing->pin_count) = (struct pin){
        .target = placement->target,
        .device = status->st_dev,
        .inode = status->st_ino,
        .read_only = placement->grant && !placement->grant->writable,
        .mapped = placement->grant && placement->grant->mapped,
    };
}

static void refuse(struct hearing *hearing, const struct mount *mount, const char *what,
                   const char *advice)
{
    errors_add(hearing->errors, ERROR_MOUNT_FORBIDDEN,
               "%s at %s is not the container's own, and the image picks the UID that opens it; %s",
               what, text_safe(mount->destination), advice);
}

static const char *describe(struct origin origin, const char *source)
{
    if (origin.kind == ORIGIN_BACKED_VOLUME)
        return text_format("the volume %s, which is backed by other storage,",
                           text_safe(origin.volume));
    if (origin.kind == ORIGIN_VOLUME)
        return text_format("the volume %s", text_safe(origin.volume));
    return text_format("the bind of %s", text_safe(source));
}

static void check_files(struct hearing *hearing, const struct mount *mount, struct origin origin,
                        struct placement *placement)
{
    const char *what = describe(origin, placement->source);
    struct claim claim = {
        .path = placement->source,
        .volume = origin.kind == ORIGIN_VOLUME ? origin.volume : NULL,
        .writes = !mount->read_only,
    };
    /* A creator can give a granted name to any storage, so what backs the volume counts. */
    if (origin.kind == ORIGIN_BACKED_VOLUME)
        claim.path = host_mounts_origin(&hearing->host_mounts, placement->source);

    if (!claim.path)
        refuse(hearing, mount, what, MOUNT_ON_HOST);
    else if (mount->mapped)
        refuse(hearing, mount, what,
               "no grant applies under ID maps that the creator chose, so leave out idmap, or use "
               "fixed mode");
    else if (!(placement->grant = grants_find(hearing, claim)))
        refuse(hearing, mount, what, grants_advise(hearing, claim));
    else if (!placement->grant->writable)
        placement->has_submounts = host_mounts_below(&hearing->host_mounts, placement->source);
}

static bool covered_later(const struct hearing *hearing, const struct placement *placement,
                          const char *target)
{
    const struct placement *end = hearing->verdict->mounts + hearing->spec->mount_count;
    while (++placement < end)
        if (placement->target && path_within(target, placement->target))
            return true;
    return false;
}

/* The longest path decides inside a bind too, so what is granted read-only is mounted so again. */
static void place_inner(struct hearing *hearing, struct placement *outer)
{
    struct strings paths = grants_read_only_below(hearing, outer->source);
    struct grant *read_only = mem_alloc(1, sizeof *read_only);
    *read_only = *outer->grant;
    read_only->writable = false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct placement inner = {
            .source = path,
            .target = path_clean(text_format("%s/%s", outer->target, path + strlen(outer->source))),
            .grant = read_only,
        };
        /* Where it is missing or a link, there is nothing of it to write. */
        struct stat status = {0};
        if (reserved_containing(&paths, path_parent(path, 1)) ||
            covered_later(hearing, outer, inner.target) ||
            (examine(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)))
            continue;
        inner.has_submounts = host_mounts_below(&hearing->host_mounts, path);
        MEM_APPEND(outer->inner, outer->inner_count) = inner;
        pin(hearing, &inner, &status);
    }
}

static void check_bind(struct hearing *hearing, const struct mount *mount, struct origin origin,
                       struct placement *placement)
{
    struct stat status;
    if (placement->role == ROLE_OUTSIDE)
        placement->source = path_real(mount->source);
    if (examine(placement->source, &status) < 0) {
        refuse(hearing, mount, describe(origin, mount->source),
               text_format("no grant can cover it, since %s", text_errno(errno)));
        return;
    }

    /* A rootless engine cannot make device nodes, so it binds them. */
    bool device = (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) && host_in_user_namespace();
    if (placement->role == ROLE_OUTSIDE && device) {
        struct device node = {
            .path = placement->source,
            .type = S_ISBLK(status.st_mode) ? 'b' : 'c',
            .major = major(status.st_rdev),
            .minor = minor(status.st_rdev),
            .mode = status.st_mode,
        };
        host_access_check_device(hearing, &node, true);
    } else if (placement->role == ROLE_OUTSIDE) {
        check_files(hearing, mount, origin, placement);
    }
    pin(hearing, placement, &status);
    if (placement->grant && !mount->read_only)
        place_inner(hearing, placement);
}

/* An overlay's lower directory cannot be pinned, so nobody must be able to swap it for a link. */
static void check_overlay(struct hearing *hearing, const struct mount *mount, struct origin origin)
{
    const char *lower = mount_option(mount, "lowerdir=");
    const char *what = text_format("the overlay of %s", text_safe(lower));
    struct claim claim = {.path = path_real(lower), .volume = origin.volume, .unmappable = true};
    if (!text_equal(claim.path, lower) || strpbrk(lower, ":,\\") ||
        grants_expose(hearing->config, lower)) {
        refuse(hearing, mount, what,
               "name a directory with no link in its path that lies inside no writable grant, or "
               "bind it instead");
        return;
    }
    const struct grant *grant = grants_find(hearing, claim);
    if (!grant)
        refuse(hearing, mount, what, grants_advise(hearing, claim));
    else if (grant->mapped)
        refuse(hearing, mount, what, "an overlay cannot take its grant's \"owner\", so bind it");
}

/*
 * The runtime fills such a tmpfs as root, with what lies under it. The creator could have bound
 * that anyway, but a link of the image's must not pick it.
 */
static void check_copy(struct hearing *hearing, const struct mount *mount, const char *target)
{
    if (!strings_contain(&mount->options, "tmpcopyup") ||
        text_equal(target, path_clean(mount->destination)))
        return;
    for (size_t i = 0; i < hearing->spec->mount_count; i++) {
        const struct placement *other = &hearing->verdict->mounts[i];
        if (other->role == ROLE_OUTSIDE && other->target && path_within(target, other->target)) {
            errors_add(hearing->errors, ERROR_MOUNT_FORBIDDEN,
                       "a link of the image leads the tmpfs at %s to %s, where the runtime would "
                       "copy outside storage into it as root; remove the link, or add notmpcopyup",
                       text_safe(mount->destination), text_safe(target));
            return;
        }
    }
}

void storage_check(struct hearing *hearing)
{
    for (size_t i = 0; i < hearing->spec->mount_count; i++) {
        const struct mount *mount = &hearing->spec->mounts[i];
        struct placement *placement = &hearing->verdict->mounts[i];
        struct origin origin = hearing->facts->origins[i];
        bool judged =
            placement->role == ROLE_OUTSIDE ? !hearing->fixed : placement->role == ROLE_SUPERVISOR;
        if (placement->role == ROLE_TMPFS && placement->target)
            check_copy(hearing, mount, placement->target);
        /* With no target it is refused already, and no grant would help. */
        if (!judged || !placement->target)
            continue;

        if (origin.kind == ORIGIN_STAGED)
            refuse(hearing, mount, "what the engine put together",
                   "no grant covers that, so leave out subpath, rw=true or :O, or use fixed mode");
        else if (mount->bind)
            check_bind(hearing, mount, origin, placement);
        else if (origin.kind == ORIGIN_OVERLAY)
            check_overlay(hearing, mount, origin);
        else
            refuse(hearing, mount, text_format("the %s mount", text_safe(mount->type)),
                   MOUNT_ON_HOST);
    }
}

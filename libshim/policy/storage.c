/* Unless the identity is fixed, each mount from outside the container needs a grant. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/rootfs.h"
#include "policy/checks.h"
#include "policy/reserved.h"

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
static void expect_mount(struct check_context *context, const struct mount_plan *plan,
                         const struct stat *status)
{
    struct mount_expectations *expectations = &context->verdict->expectations;
    MEM_APPEND(expectations->mounts, expectations->mount_count) = (struct expected_mount){
        .target = plan->target,
        .device = status->st_dev,
        .inode = status->st_ino,
        .read_only = plan->grant && !plan->grant->writable,
        .mapped = plan->grant && plan->grant->mapped,
    };
}

static void refuse(struct check_context *context, const struct mount *mount, const char *what,
                   const char *advice)
{
    enum identity_source source = context->identity ? context->identity->source : IDENTITY_IMAGE;
    errors_add(context->errors, ERROR_MOUNT_FORBIDDEN,
               "%s at %s is not the container's own, and %s; %s", what,
               text_safe(mount->destination),
               source == IDENTITY_ASSIGNED    ? "an assigned user needs a grant for it"
               : source == IDENTITY_REQUESTED ? "the creator picks the UID that opens it"
                                              : "the image picks the UID that opens it",
               advice);
    grants_attach(context);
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

static void check_files(struct check_context *context, const struct mount *mount,
                        struct origin origin, struct mount_plan *plan)
{
    const char *what = describe(origin, plan->source);
    struct access_request request = {
        .path = plan->source,
        .volume = origin.kind == ORIGIN_VOLUME ? origin.volume : NULL,
        .whole_volume = origin.directory != NULL,
        .writes = !mount->read_only,
    };
    /* A creator can give a granted name to any storage, so what backs the volume counts. */
    if (origin.kind == ORIGIN_BACKED_VOLUME)
        request.path = host_mounts_origin(plan->source);

    if (!request.path)
        refuse(context, mount, what, MOUNT_ON_HOST);
    else if (mount->mapped)
        refuse(context, mount, what,
               "no grant applies under ID maps that the creator chose, so leave out idmap, or use "
               "fixed mode");
    else if (!(plan->grant = grants_find(context, request)))
        refuse(context, mount, what, grants_advise(context, request));
    else if (plan->grant->adopts && origin.directory && !mount->read_only)
        plan->adopted = true;
    else if (!plan->grant->writable)
        plan->has_submounts = host_mounts_below(&context->host_mounts, plan->source);
}

static bool covered_later(const struct check_context *context, const struct mount_plan *plan,
                          const char *target)
{
    const struct mount_plan *end = context->verdict->mounts + context->spec->mount_count;
    while (++plan < end)
        if (plan->target && path_within(target, plan->target))
            return true;
    return false;
}

/* The longest path decides inside a bind too, so what is granted read-only is mounted so again. */
static void place_inner(struct check_context *context, struct mount_plan *outer)
{
    struct strings paths = grants_read_only_below(context, outer->source);
    struct grant *read_only = mem_alloc(1, sizeof *read_only);
    *read_only = *outer->grant;
    read_only->writable = false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct mount_plan inner = {
            .source = path,
            .target = path_clean(text_format("%s/%s", outer->target, path + strlen(outer->source))),
            .grant = read_only,
        };
        /* Where it is missing or a link, there is nothing of it to write. */
        struct stat status = {0};
        if (reserved_containing(&paths, path_parent(path, 1)) ||
            covered_later(context, outer, inner.target) ||
            (examine(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)))
            continue;
        inner.has_submounts = host_mounts_below(&context->host_mounts, path);
        MEM_APPEND(outer->inner, outer->inner_count) = inner;
        expect_mount(context, &inner, &status);
    }
}

static void check_bind(struct check_context *context, const struct mount *mount,
                       struct origin origin, struct mount_plan *plan)
{
    struct stat status;
    if (plan->role == ROLE_OUTSIDE)
        plan->source = path_real(mount->source);
    if (examine(plan->source, &status) < 0) {
        refuse(context, mount, describe(origin, mount->source),
               text_format("no grant can cover it, since %s", text_errno(errno)));
        return;
    }

    /* A rootless engine cannot make device nodes, so it binds them. */
    bool device = (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) && host_in_user_namespace();
    if (plan->role == ROLE_OUTSIDE && device) {
        struct device node = {
            .path = plan->source,
            .type = S_ISBLK(status.st_mode) ? 'b' : 'c',
            .major = major(status.st_rdev),
            .minor = minor(status.st_rdev),
            .mode = status.st_mode,
        };
        host_access_check_device(context, &node, true);
    } else if (plan->role == ROLE_OUTSIDE) {
        check_files(context, mount, origin, plan);
    }
    expect_mount(context, plan, &status);
    if (plan->grant && !mount->read_only)
        place_inner(context, plan);
}

/* The hook cannot see an overlay's lower directory, so no one may swap that for a link. */
static void check_overlay(struct check_context *context, const struct mount *mount,
                          struct origin origin)
{
    const char *lower = mount_option(mount, "lowerdir=");
    const char *what = text_format("the overlay of %s", text_safe(lower));
    struct access_request request = {
        .path = path_real(lower), .volume = origin.volume, .unmappable = true};
    if (!text_equal(request.path, lower) || strpbrk(lower, ":,\\") ||
        grants_expose(context->policy, lower)) {
        refuse(context, mount, what,
               "name a directory with no link in its path that lies inside no writable grant, or "
               "bind it instead");
        return;
    }
    const struct grant *grant = grants_find(context, request);
    if (!grant)
        refuse(context, mount, what, grants_advise(context, request));
    else if (grant->mapped)
        refuse(context, mount, what, "an overlay cannot take its grant's \"owner\", so bind it");
}

/*
 * The runtime fills such a tmpfs as root, with what lies under it. The creator could have bound
 * that anyway, but a link of the image's must not pick it.
 */
static void check_copy(struct check_context *context, const struct mount *mount, const char *target)
{
    if (!strings_contain(&mount->options, "tmpcopyup") ||
        text_equal(target, path_clean(mount->destination)))
        return;
    for (size_t i = 0; i < context->spec->mount_count; i++) {
        const struct mount_plan *other = &context->verdict->mounts[i];
        if (other->role == ROLE_OUTSIDE && other->target && path_within(target, other->target)) {
            errors_add(context->errors, ERROR_MOUNT_FORBIDDEN,
                       "a link of the image leads the tmpfs at %s to %s, where the runtime would "
                       "copy outside storage into it as root; remove the link, or add notmpcopyup",
                       text_safe(mount->destination), text_safe(target));
            return;
        }
    }
}

void storage_check(struct check_context *context)
{
    for (size_t i = 0; i < context->spec->mount_count; i++) {
        const struct mount *mount = &context->spec->mounts[i];
        struct mount_plan *plan = &context->verdict->mounts[i];
        struct origin origin = context->engine->origins[i];
        bool judged = plan->role == ROLE_OUTSIDE ? context->policy->reach == REACH_GRANTED
                                                 : plan->role == ROLE_SUPERVISOR;
        if (plan->role == ROLE_TMPFS && plan->target)
            check_copy(context, mount, plan->target);
        /* With no target it is refused already, and no grant would help. */
        if (!judged || !plan->target)
            continue;

        if (origin.kind == ORIGIN_STAGED)
            refuse(context, mount, "what the engine put together",
                   "no grant covers that, so leave out subpath, rw=true or :O, or use fixed mode");
        else if (mount->bind)
            check_bind(context, mount, origin, plan);
        else if (origin.kind == ORIGIN_OVERLAY)
            check_overlay(context, mount, origin);
        else
            refuse(context, mount, text_format("the %s mount", text_safe(mount->type)),
                   MOUNT_ON_HOST);
    }
}

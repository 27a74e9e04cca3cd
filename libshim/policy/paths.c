/* Where mounts, devices and the working directory will land, and what they must stay clear of. */
#include <errno.h>
#include <fcntl.h>

#include "base/layout.h"
#include "base/path.h"
#include "base/rootfs.h"
#include "oci/filesystem.h"
#include "policy/reserved.h"
#include "policy/rules.h"

#define MOVE_IT "choose a path beside it, such as one in " LAYOUT_WORKSPACE

static const char *describe(const char *kind, const char *path, const char *target)
{
    if (text_equal(path, target))
        return text_format("%s %s", kind, text_safe(path));
    return text_format("%s %s, which leads to %s,", kind, text_safe(path), text_safe(target));
}

static const char *resolve(struct hearing *hearing, const struct table *veils, const char *kind,
                           const char *path)
{
    const char *target = rootfs_resolve(hearing->rootfs, veils, path);
    if (!target)
        errors_add(hearing->errors, ERROR_PATH_RESERVED,
                   "cannot tell where %s %s leads: %s; remove the image's links from that path",
                   kind, text_safe(path), errno == ELOOP ? "they form a loop" : text_errno(errno));
    return target;
}

/* The path as written counts too, since idshim's mounts will hide any link inside a root. */
static bool clear_of_roots(struct hearing *hearing, const char *kind, const char *path,
                           const char *target, const char *advice)
{
    const struct strings *roots = &hearing->verdict->landing.roots;
    const char *root = reserved_overlap(roots, target);
    if (!root)
        root = reserved_overlap(roots, target = path_clean(path));
    if (root)
        errors_add(hearing->errors, ERROR_PATH_RESERVED, "%s overlaps the reserved root %s; %s",
                   describe(kind, path, target), text_safe(root), advice);
    return !root;
}

static void refuse_kernel(struct hearing *hearing, const char *kind, const char *path,
                          const char *target, const char *kernel)
{
    errors_add(hearing->errors, ERROR_PATH_RESERVED,
               "%s enters or covers the kernel's interface at %s; " MOVE_IT,
               describe(kind, path, target), text_safe(kernel));
}

static const char *mount_kind(const struct placement *placement)
{
    return placement->role == ROLE_OWN_VOLUME ? "the volume" : "the mount";
}

static const char *land_mount(struct hearing *hearing, const struct table *veils,
                              const struct mount *mount, const struct placement *placement)
{
    const char *written = path_clean(mount->destination);
    if (placement->role == ROLE_INIT)
        return NULL;
    if (placement->role == ROLE_SUPERVISOR || placement->role == ROLE_NETNS)
        return written;

    const char *kind = mount_kind(placement);
    const char *target = resolve(hearing, veils, kind, mount->destination);
    /* A new tmpfs holds nothing of the creator's, and the roots are sealed on top of it. */
    if (!target || (placement->role == ROLE_TMPFS && text_equal(target, "/run")))
        return target;
    return clear_of_roots(hearing, kind, mount->destination, target, MOVE_IT) ? target : NULL;
}

/* In the spec's order, since each mount hides links from those after it. */
static void land_mounts(struct hearing *hearing, struct table *veils)
{
    for (size_t i = 0; i < hearing->spec->mount_count; i++) {
        const struct mount *mount = &hearing->spec->mounts[i];
        struct placement *placement = &hearing->verdict->mounts[i];
        placement->target = land_mount(hearing, veils, mount, placement);
        if (!placement->target)
            continue;
        if (placement->role == ROLE_KERNEL) {
            strings_add(&hearing->verdict->kernel, placement->target);
            table_put(veils, placement->target, rootfs_veil_kernel);
        } else if (!strings_contain(&mount->options, "tmpcopyup")) {
            table_put(veils, placement->target, rootfs_veil_empty);
        }
    }
}

/* Returns the kernel interface that a mount must not be near, but is. */
static const char *kernel_in_the_way(const struct hearing *hearing, const struct mount *mount,
                                     const struct placement *placement)
{
    const struct strings *kernel = &hearing->verdict->kernel;
    const char *target = placement->target;
    bool linked = !text_equal(target, path_clean(mount->destination));
    if (placement->role == ROLE_KERNEL)
        return linked ? mount->destination : NULL;
    /* A tmpfs holds /dev/pts, and hides parts of /sys. Links in /proc could lead it anywhere. */
    if (placement->role == ROLE_TMPFS)
        return linked || path_within(target, "/proc") ? reserved_containing(kernel, target) : NULL;

    /* An engine leaves out its own mount where the creator asks for one, so ask the host too. */
    if (text_equal(target, "/dev") || (path_within(target, "/dev") && filesystem_at(target)))
        return target;
    return reserved_overlap(kernel, target);
}

static void check_mount(struct hearing *hearing, const struct mount *mount,
                        struct placement *placement)
{
    const char *kind = mount_kind(placement);
    const char *kernel = kernel_in_the_way(hearing, mount, placement);
    if (kernel) {
        refuse_kernel(hearing, kind, mount->destination, placement->target, kernel);
        placement->target = NULL;
    } else if (text_equal(placement->target, LAYOUT_WORKSPACE) && placement->role != ROLE_TMPFS &&
               placement->role != ROLE_OWN_VOLUME && placement->role != ROLE_OUTSIDE) {
        errors_add(hearing->errors, ERROR_PATH_RESERVED,
                   "%s would take the place of the workspace; choose a path below it",
                   describe(kind, mount->destination, placement->target));
    }
}

static void check_cwd(struct hearing *hearing, const struct table *veils)
{
    const char *kind = "the working directory";
    const char *cwd = hearing->spec->process.cwd;
    const char *target = resolve(hearing, veils, kind, cwd);
    bool top = text_equal(target, "/") && text_equal(path_clean(cwd), "/");
    if (!target || (!top && !clear_of_roots(hearing, kind, cwd, target, MOVE_IT)))
        return;
    const char *kernel = top ? NULL : reserved_overlap(&hearing->verdict->kernel, target);
    if (kernel)
        refuse_kernel(hearing, kind, cwd, target, kernel);
    else
        hearing->verdict->cwd = target;
}

static void check_other(struct hearing *hearing, const struct table *veils, const char *kind,
                        const char *path)
{
    const char *target = resolve(hearing, veils, kind, path);
    if (target)
        clear_of_roots(hearing, kind, path, target, "choose another path");
}

static void check_workspace(struct hearing *hearing)
{
    AUTO_CLOSE int fd = rootfs_open(hearing->rootfs, LAYOUT_WORKSPACE, O_PATH | O_DIRECTORY);
    if (fd < 0 && errno != ENOENT)
        errors_add(hearing->errors, ERROR_PATH_RESERVED,
                   "the image's " LAYOUT_WORKSPACE " cannot be the workspace: %s; make it a "
                   "directory, or leave it out of the image",
                   text_errno(errno));
}

void paths_check(struct hearing *hearing)
{
    const struct spec *spec = hearing->spec;
    struct table *veils = &hearing->verdict->veils;
    land_mounts(hearing, veils);
    for (size_t i = 0; i < spec->mount_count; i++)
        if (hearing->verdict->mounts[i].target)
            check_mount(hearing, &spec->mounts[i], &hearing->verdict->mounts[i]);
    if (!strings_contain(&hearing->verdict->kernel, "/proc"))
        errors_add(hearing->errors, ERROR_PATH_RESERVED,
                   "the kernel's proc is not mounted at /proc, where the supervisor reads its ID "
                   "maps; mount it there, and nothing in its place");

    check_cwd(hearing, veils);
    check_workspace(hearing);
    for (size_t i = 0; i < spec->device_count; i++)
        check_other(hearing, veils, "the device", spec->devices[i].path);
    for (size_t i = 0; i < spec->masked_paths.count; i++)
        check_other(hearing, veils, "the masked path", spec->masked_paths.items[i]);
}

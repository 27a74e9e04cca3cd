/*
 * Who goes the way to the working directory. A runtime makes and enters it as root, so a process
 * can start below a directory that it could not pass. That is kept for the container's own
 * storage. In any other, root stops at the top of the mount, and the agent goes on by itself.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/layout.h"
#include "base/path.h"
#include "base/rights.h"
#include "base/rootfs.h"
#include "policy/entrance.h"
#include "policy/rules.h"

static bool is_own(const struct placement *placement)
{
    return placement->role == ROLE_TMPFS || placement->role == ROLE_OWN_VOLUME;
}

/* `cwd` up to `rest`, which is its end. */
static const char *before(const char *cwd, const char *rest)
{
    return path_clean(text_copy(cwd, (size_t)(rest - cwd)));
}

static bool agent_may_make(const struct hearing *hearing, int directory)
{
    BORROWED struct rights rights = rights_borrow(hearing->verdict->mapping.agent);
    return rights.held && rights_check(directory, W_OK | X_OK) == 0;
}

/* `top` is the root filesystem or a volume, and `rest` the part of the way that lies in it. */
static const char *start_in_own(struct hearing *hearing, int top, const char *rest, bool volume)
{
    const char *cwd = hearing->verdict->cwd;
    struct descent descent = rootfs_descend(top, rest, NULL, NULL);
    AUTO_CLOSE int last = descent.fd;
    if (descent.reason == ENOTDIR)
        entrance_refuse_directory(hearing->spec->process.cwd, ENOTDIR, hearing->errors);

    const char *reached = before(cwd, descent.rest);
    if (path_within(cwd, LAYOUT_WORKSPACE))
        return path_within(reached, LAYOUT_WORKSPACE) ? reached : LAYOUT_WORKSPACE;
    /* A link may lead anywhere. And where the agent can make the directory, it gets to own it. */
    if (descent.reason != ENOENT || (volume && agent_may_make(hearing, last)))
        return reached;
    return cwd;
}

/* A tmpfs takes its mode from its options, or from the directory under it. */
static bool tmpfs_is_open(const struct hearing *hearing, const struct mount *mount,
                          const char *target)
{
    const char *mode = mount_option(mount, "mode=");
    struct stat status;
    if (text_equal(target, LAYOUT_WORKSPACE) ||
        text_equal(mount_option(mount, "uid="), text_format("%u", hearing->identity->ids.uid)))
        return true;
    if (mode && !(strtoul(mode, NULL, 8) & S_IWOTH))
        return false;
    return fstatat(hearing->rootfs, target + 1, &status, 0) < 0 || (status.st_mode & S_IWOTH);
}

static void check_outside(struct hearing *hearing, const struct mount *mount,
                          const struct placement *placement)
{
    const struct grant *grant = placement->grant;
    AUTO_CLOSE int top = mount->bind ? open(mount->source, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    struct passage passage = {
        .top = top,
        .rest = hearing->verdict->cwd + strlen(placement->target),
        .agent = grant && grant->mapped ? grant->owner : hearing->verdict->mapping.agent,
        .make = !mount->read_only,
    };
    if (top >= 0 && !mount->mapped)
        entrance_check_passage(passage, hearing->spec->process.cwd, hearing->errors);
}

static const char *find_start(struct hearing *hearing)
{
    const struct verdict *verdict = hearing->verdict;
    const struct placement *outside = NULL, *last = NULL;
    for (size_t i = 0; i < hearing->spec->mount_count; i++) {
        const struct placement *placement = &verdict->mounts[i];
        if (!placement->target || !path_within(verdict->cwd, placement->target))
            continue;
        last = placement;
        /* Even from a volume that is nested in outside storage, ".." leads into that storage. */
        if (!is_own(placement) && (!outside || path_within(outside->target, placement->target)))
            outside = placement;
    }
    if (!last)
        return start_in_own(hearing, hearing->rootfs, verdict->cwd, false);

    const struct mount *mount = &hearing->spec->mounts[last - verdict->mounts];
    if (outside == last && hearing->errors->count == 0)
        check_outside(hearing, mount, outside);
    if (outside)
        return outside->target;
    if (last->role == ROLE_TMPFS)
        return tmpfs_is_open(hearing, mount, last->target) ? last->target : verdict->cwd;
    AUTO_CLOSE int volume = open(mount->source, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return start_in_own(hearing, volume, verdict->cwd + strlen(last->target), true);
}

void directory_check(struct hearing *hearing)
{
    struct verdict *verdict = hearing->verdict;
    for (size_t i = 0; i < hearing->spec->mount_count; i++)
        if (verdict->mounts[i].target && is_own(&verdict->mounts[i]))
            strings_add(&verdict->landing.own, verdict->mounts[i].target);
    verdict->landing.agent = verdict->mapping.agent;
    if (verdict->cwd)
        verdict->start = find_start(hearing);
}

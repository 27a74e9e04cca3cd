#include "oci/host_mounts.h"

#include <mntent.h>

#include "base/host.h"
#include "base/path.h"
#include "base/spawn.h"

const char *host_mounts_origin(const char *path)
{
    const char *hook = host_sibling("idshim-hook");
    if (!hook)
        return NULL;
    struct reply reply = spawn_run(WORDS(hook, HOST_MOUNTS_PRINT_ORIGIN, path));
    return reply.ok && file_same(reply.out.data, path) ? reply.out.data : NULL;
}

static void read_targets(struct strings *targets)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return;
    for (const struct mntent *mount; (mount = getmntent(table));)
        strings_add(targets, text_format("%s", mount->mnt_dir));
    endmntent(table);
}

bool host_mounts_below(struct strings *targets, const char *path)
{
    if (targets->count == 0)
        read_targets(targets);
    for (size_t i = 0; i < targets->count; i++)
        if (path_within(targets->items[i], path) && !text_equal(targets->items[i], path))
            return true;
    return targets->count == 0;
}

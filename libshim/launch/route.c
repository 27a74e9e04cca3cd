#include "launch/route.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/layout.h"
#include "base/path.h"
#include "base/rootfs.h"
#include "identity/record.h"
#include "policy/entrance.h"

/* The agent can rename the way to a mount, so storage is told by the mount, and not by its path. */
struct ownership {
    const struct note *note;
    uint64_t mount_id; /* of the last directory, which was the container's own */
    bool at_root;
};

static bool is_own(int directory, void *context)
{
    struct ownership *last = context;
    struct statx status;
    if (statx(directory, "", AT_EMPTY_PATH, STATX_MNT_ID, &status) < 0)
        return false;
    bool own = last->at_root || status.stx_mnt_id == last->mount_id ||
               strings_contain(&last->note->volumes, file_identify(directory));
    *last = (struct ownership){last->note, status.stx_mnt_id, false};
    return own;
}

/* Returns -1 unless `pid` is still the container's, which its record proves. */
static int open_container(const struct note *note, pid_t pid)
{
    int root = open(text_format("/proc/%d/root", pid), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root >= 0 && file_same(text_format("/proc/self/fd/%d" LAYOUT_RECORD, root),
                               record_path(note->state_directory)))
        return root;
    file_close(&root);
    return -1;
}

int route_find(const struct note *note, pid_t pid, const struct process *process,
               struct route *route, struct errors *errors)
{
    *route = (struct route){.cwd = process->cwd, .start = "/"};
    AUTO_CLOSE int root = note->older_init ? -1 : open_container(note, pid);
    struct table veils = {0};
    for (size_t i = 0; i < note->closed.count; i++)
        table_put(&veils, note->closed.items[i], rootfs_veil_kernel);
    const char *cwd = root < 0 ? NULL : rootfs_resolve(root, &veils, process->cwd);
    if (!cwd || rootfs_is_veiled(&veils, cwd))
        return 0;

    struct descent descent =
        rootfs_descend(root, cwd, is_own, &(struct ownership){note, .at_root = true});
    AUTO_CLOSE int top = descent.fd;
    if (descent.reason == ENOENT || descent.reason == ENOTDIR)
        return entrance_refuse_directory(process->cwd, descent.reason, errors);
    struct passage passage = {.top = top, .rest = descent.rest, .agent = note->agent};
    struct entrance entrance = {root, &veils, note->agent, cwd, process->search};
    if (entrance_check_passage(passage, process->cwd, errors) < 0 ||
        entrance_check_command(&entrance, process->command.items[0], errors) < 0)
        return -1;

    const char *entered = file_identify(top);
    if (entered)
        *route =
            (struct route){cwd, path_clean(text_copy(cwd, (size_t)(descent.rest - cwd))), entered};
    return 0;
}

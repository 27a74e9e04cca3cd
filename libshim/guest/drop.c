#include "guest/drop.h"

#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <sys/capability.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/mem.h"
#include "guest/filters.h"

/* agent_filter and supervisor_filter, which filters.c compiles during the build. */
#include "filters.inc"

static int refuse(const char *step, struct errors *errors)
{
    return FAIL(errors, ERROR_USER_ROOT,
                "cannot give up root: failed to %s (%s); leave the container the capabilities and "
                "system calls to change user, such as SETUID and SETGID",
                step, text_errno(errno));
}

static int check_mapped(const char *path, const char *kind, uint32_t id, struct errors *errors)
{
    AUTO_CLOSE int fd = file_open(path);
    struct statfs filesystem;
    struct bytes text;
    struct idmap map = {0};
    uint32_t outside;
    if (fd >= 0 && fstatfs(fd, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC &&
        file_read_stream(fd, &text) == 0 && idmap_parse(text.data, &map) &&
        idmap_translate(&map, id, &outside))
        return 0;
    return FAIL(errors, ERROR_ID_UNMAPPED,
                "the agent needs %s %u, but %s maps only %s; choose IDs in that range, or widen it",
                kind, id, path, idmap_describe(&map));
}

static int clear_groups(struct errors *errors)
{
    /* A user namespace may deny setgroups for good. That does no harm where the list is empty. */
    if (getgroups(0, NULL) == 0 || setgroups(0, NULL) == 0)
        return 0;
    return FAIL(errors, ERROR_GROUPS_RETAINED,
                "cannot clear the supplementary groups (%s), as where /proc/self/setgroups says "
                "deny; start the runtime with no groups, or map IDs with newgidmap",
                text_errno(errno));
}

static int drop_bounding(uint64_t mask)
{
    for (cap_value_t capability = 0; capability < 64 && mask >> capability; capability++) {
        if (!(mask >> capability & 1))
            continue;
        /* Without CAP_SETPCAP this fails even for one that is absent, so only the result counts. */
        cap_drop_bound(capability);
        int held = cap_get_bound(capability);
        /* The kernel's list ends somewhere after the last that Linux 5.12 has. */
        if (held != 0)
            return held < 0 && errno == EINVAL && capability > CAP_CHECKPOINT_RESTORE ? 0 : -1;
    }
    return 0;
}

/* Sets the permitted and effective sets, empties the others, and reads all back. */
static int hold_only(const cap_value_t *capabilities, int count)
{
    cap_t wanted = cap_init();
    cap_t held = NULL;
    bool done =
        wanted &&
        (count == 0 || (cap_set_flag(wanted, CAP_PERMITTED, count, capabilities, CAP_SET) == 0 &&
                        cap_set_flag(wanted, CAP_EFFECTIVE, count, capabilities, CAP_SET) == 0)) &&
        cap_set_proc(wanted) == 0 && (held = cap_get_proc()) && cap_compare(held, wanted) == 0;
    cap_free(wanted);
    cap_free(held);
    return done ? 0 : -1;
}

static int forbid_new_privileges(void)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                   prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1
               ? 0
               : -1;
}

static int load_filter(struct sock_filter *filter, size_t length)
{
    struct sock_fprog program = {(unsigned short)length, filter};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) < 0)
        return -1;
    return getpgid(FILTER_PROBE_PID) < 0 && errno == FILTER_PROBE_ERRNO ? 0 : -1;
}

static bool is_exactly(struct ids agent)
{
    uid_t uids[3] = {0};
    gid_t gids[3] = {0};
    getresuid(&uids[0], &uids[1], &uids[2]);
    getresgid(&gids[0], &gids[1], &gids[2]);
    for (size_t i = 0; i < 3; i++)
        if (uids[i] != agent.uid || gids[i] != agent.gid)
            return false;
    /* Given an invalid ID, these two only report the current one. */
    return (uid_t)setfsuid((uid_t)-1) == agent.uid && (gid_t)setfsgid((gid_t)-1) == agent.gid &&
           getgroups(0, NULL) == 0;
}

int drop_to_agent(const struct orders *orders, struct errors *errors)
{
    struct ids agent = orders->agent;
    if (check_mapped("/proc/self/uid_map", "UID", agent.uid, errors) < 0 ||
        check_mapped("/proc/self/gid_map", "GID", agent.gid, errors) < 0 ||
        clear_groups(errors) < 0)
        return -1;
    if (drop_bounding(orders->lent_capabilities) < 0)
        return refuse("narrow the bounding set", errors);
    if (setresgid(agent.gid, agent.gid, agent.gid) < 0)
        return refuse("set the GID", errors);
    if (setresuid(agent.uid, agent.uid, agent.uid) < 0)
        return refuse("set the UID", errors);
    if (hold_only(NULL, 0) < 0 || forbid_new_privileges() < 0)
        return refuse("shed capabilities", errors);

    if (!is_exactly(agent) || setuid(0) == 0 || setgid(0) == 0)
        return refuse("prove that root is gone", errors);
    if (!orders->allow_user_namespaces && load_filter(agent_filter, ARRAY_SIZE(agent_filter)) < 0)
        return refuse("deny user namespaces", errors);
    return 0;
}

int drop_to_supervisor(struct errors *errors)
{
    static const cap_value_t kept[] = {CAP_KILL};
    if (drop_bounding(~(UINT64_C(1) << CAP_KILL)) < 0 || hold_only(kept, ARRAY_SIZE(kept)) < 0 ||
        forbid_new_privileges() < 0 ||
        load_filter(supervisor_filter, ARRAY_SIZE(supervisor_filter)) < 0)
        return refuse("confine the supervisor", errors);
    return 0;
}

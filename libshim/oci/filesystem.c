#include "oci/filesystem.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/mem.h"
#include "base/text.h"

/* Not in <linux/magic.h>. */
#define MQUEUE_MAGIC 0x19800202

static const struct {
    const char *type;
    long magic;
} per_container[] = {
    {"proc", PROC_SUPER_MAGIC}, {"sysfs", SYSFS_MAGIC},         {"devpts", DEVPTS_SUPER_MAGIC},
    {"mqueue", MQUEUE_MAGIC},   {"cgroup", CGROUP_SUPER_MAGIC}, {"cgroup2", CGROUP2_SUPER_MAGIC},
};

static const char *const host_wide[] = {
    "autofs",  "binfmt_misc", "bpf",    "configfs",   "debugfs",   "devtmpfs", "efivarfs",
    "fusectl", "nsfs",        "pstore", "securityfs", "selinuxfs", "tracefs",
};

bool filesystem_is_per_container(const char *type)
{
    for (size_t i = 0; i < ARRAY_SIZE(per_container); i++)
        if (text_equal(type, per_container[i].type))
            return true;
    return false;
}

bool filesystem_is_kernel(const char *type)
{
    for (size_t i = 0; i < ARRAY_SIZE(host_wide); i++)
        if (text_equal(type, host_wide[i]))
            return true;
    return filesystem_is_per_container(type);
}

const char *filesystem_at(const char *path)
{
    struct statfs status;
    if (statfs(path, &status) < 0)
        return NULL;
    for (size_t i = 0; i < ARRAY_SIZE(per_container); i++)
        if (status.f_type == per_container[i].magic)
            return per_container[i].type;
    return NULL;
}

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"
#include "config/config.h"
#include "config/private_group.h"

#define CONFIG_FLAG "--idshim-config"

/* Who the host's root appears to be inside a rootless engine's user namespace. */
enum { OVERFLOW_UID = 65534 };

static const char *name_from_program(const char *program)
{
    const char *name = text_after(path_base(program), "idshim-");
    return text_equal(name, "init") || text_equal(name, "hook") ? NULL : name;
}

int config_choose(int *argc, char ***argv, struct config_choice *choice, struct errors *errors)
{
    char **words = *argv;
    if (*argc < 1)
        return FAIL(errors, ERROR_USAGE, "the argument list is empty; pass the program's name");

    /* conmon puts this one flag before those that Podman's --runtime-flag gives. */
    int first = text_equal(words[1], "--systemd-cgroup") ? 2 : 1;
    const char *path = text_after(words[first], CONFIG_FLAG "=");
    int taken = path ? 1 : 0;
    if (text_equal(words[first], CONFIG_FLAG)) {
        path = words[first + 1];
        taken = 2;
    }
    if (taken && (!path || !*path))
        return FAIL(errors, ERROR_USAGE, CONFIG_FLAG " has no value; give it a file's path");

    *choice = (struct config_choice){path, name_from_program(words[0])};
    while (first-- > 0)
        words[first + taken] = words[first];
    *argv += taken;
    *argc -= taken;
    return 0;
}

static const char *chosen_path(struct config_choice choice)
{
    if (choice.path) {
        const char *absolute = path_absolute(choice.path);
        return absolute ? absolute : choice.path;
    }
    const char *file = text_format("idshim/%s.json", choice.name ? choice.name : "config");
    const char *own = host_home_path(path_join(".config", file));
    return own && file_may_exist(own) ? own : path_join("/etc", file);
}

static bool trusted_owner(uid_t owner)
{
    return owner == 0 || owner == geteuid() || (owner == OVERFLOW_UID && host_in_user_namespace());
}

/* With an ACL, the group's bits stand for every user and group that it names. */
static bool others_may_write(int fd, const struct stat *status)
{
    if (!(status->st_mode & S_IWGRP))
        return status->st_mode & S_IWOTH;
    return (status->st_mode & S_IWOTH) || !host_rootless() || status->st_gid != getegid() ||
           fgetxattr(fd, "system.posix_acl_access", NULL, 0) >= 0 || !private_group_is_ours();
}

static int read_trusted(const char *path, struct bytes *text, struct errors *errors)
{
    AUTO_CLOSE int fd = file_open(path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || file_read_fd(fd, text) < 0) {
        return FAIL(errors, ERROR_CONFIG_INVALID,
                    "cannot read %s: %m; put the configuration there, or {} for the defaults",
                    text_safe(path));
    }
    if (others_may_write(fd, &status))
        return FAIL(errors, ERROR_CONFIG_INVALID, "others may write %s; run chmod go-w on it",
                    text_safe(path));
    if (!trusted_owner(status.st_uid))
        return FAIL(errors, ERROR_CONFIG_INVALID,
                    "%s belongs to UID %u, who may write it; run chown root on it", text_safe(path),
                    status.st_uid);
    return 0;
}

int config_load(struct config_choice choice, struct config *config, struct errors *errors)
{
    *config = (struct config){
        .audit_log = host_rootless() ? host_home_path(".local/state/idshim/events.jsonl")
                                     : "/var/log/idshim/events.jsonl",
    };
    const char *path = chosen_path(choice);
    if (!choice.path && !choice.name && !file_may_exist(path))
        return 0;

    struct bytes text;
    config->path = path;
    if (read_trusted(path, &text, errors) < 0)
        return -1;
    if (config_parse(text, config, errors) < 0)
        return errors_wrap(errors, ERROR_CONFIG_INVALID, text_format("%s, ", text_safe(path)), "");
    return 0;
}

struct config config_load_lenient(struct config_choice choice)
{
    struct config config;
    int result = config_load(choice, &config, NULL);
    (void)result;
    return config;
}

const char *config_runtime(const struct config *config, struct errors *errors)
{
    const char *runtime = host_find_program(config->runtime ? config->runtime : "runc");
    if (!runtime && !config->runtime)
        runtime = host_find_program("crun");
    if (!runtime)
        errors_add(errors, ERROR_INSTALL_BROKEN,
                   "the runtime %s is missing, or leads back to idshim; install it, or set "
                   "\"runtime\" to the absolute path of runc, crun or runsc",
                   config->runtime ? text_safe(config->runtime) : "runc or crun");
    return runtime;
}

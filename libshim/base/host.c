#include "base/host.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* The kernel's PROC_USER_INIT_INO. */
#define FIRST_USER_NAMESPACE 0xEFFFFFFDU

/* Podman calls the runtime with no PATH for some verbs. */
#define STANDARD_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static const char *directory_from(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] == '/' ? value : NULL;
}

bool host_in_user_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/user", &status) < 0 || status.st_ino != FIRST_USER_NAMESPACE;
}

bool host_rootless(void)
{
    /* A system container's own daemon is in a user namespace too, but has no login session. */
    return geteuid() != 0 || (directory_from("XDG_RUNTIME_DIR") && host_in_user_namespace());
}

const char *host_home_path(const char *relative)
{
    const char *home = directory_from("HOME");
    return home && host_rootless() ? path_join(home, relative) : NULL;
}

const char *host_run_directory(void)
{
    const char *directory = directory_from("XDG_RUNTIME_DIR");
    return path_join(directory && host_rootless() ? directory : "/run", "idshim");
}

struct strings host_arguments_of(pid_t pid)
{
    struct bytes text = {"", 0};
    file_read(text_format("/proc/%d/cmdline", pid), &text);
    return strings_unpack(text.data, text.size);
}

pid_t host_parent_of(pid_t pid)
{
    struct bytes text = {"", 0};
    file_read(text_format("/proc/%d/status", pid), &text);
    const char *number = text_after(strstr(text.data, "\nPPid:"), "\nPPid:");
    return number ? (pid_t)strtol(number, NULL, 10) : 0;
}

pid_t host_child_named(pid_t parent, const char *name)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    pid_t found = 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct strings words =
            pid > 0 && host_parent_of(pid) == parent ? host_arguments_of(pid) : (struct strings){0};
        if (words.count > 0 && text_equal(words.items[0], name)) {
            found = pid;
            count++;
        }
    }
    closedir(processes);
    return count == 1 ? found : 0;
}

static const char *if_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111) ? path
                                                                                          : NULL;
}

static bool is_other_program(const char *path)
{
    return if_executable(path) && !file_same(path, host_sibling("idshim"));
}

const char *host_sibling(const char *name)
{
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self);
    if (length < 0)
        return NULL;
    return if_executable(path_join(path_parent(text_copy(self, (size_t)length), 1), name));
}

const char *host_find_program(const char *name)
{
    if (name[0] == '/')
        return is_other_program(name) ? name : NULL;

    const char *path = getenv("PATH");
    struct strings directories =
        strings_split(text_format("%s:%s", path ? path : "", STANDARD_PATH), ':');
    for (size_t i = 0; i < directories.count; i++) {
        const char *program = path_join(directories.items[i], name);
        if (program[0] == '/' && is_other_program(program))
            return program;
    }
    return NULL;
}

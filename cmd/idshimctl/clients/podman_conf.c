#include "clients/podman_conf.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/host.h"
#include "base/path.h"
#include "clients/toml.h"
#include "common/child.h"
#include "common/edit.h"

static void add_with_drop_ins(struct strings *files, const char *file)
{
    strings_add(files, file);
    const char *directory = text_format("%s.d", file);
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (text_ends_with(entries[i]->d_name, ".conf"))
            strings_add(files, path_join(directory, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* Later ones win. */
static struct strings list_files(void)
{
    struct strings files = {0};
    const char *only = getenv("CONTAINERS_CONF");
    const char *last = getenv("CONTAINERS_CONF_OVERRIDE");
    const char *own = edit_engine_path("containers/containers.conf");
    if (only && *only) {
        strings_add(&files, only);
    } else {
        strings_add(&files, "/usr/share/containers/containers.conf");
        add_with_drop_ins(&files, "/etc/containers/containers.conf");
        if (own && host_rootless())
            add_with_drop_ins(&files, own);
    }
    if (last && *last)
        strings_add(&files, last);
    return files;
}

/* Leaves `entry` NULL if the file is absent, or does not set the key. */
static int read_key(const char *file, const char *key, const struct toml_entry **entry,
                    struct errors *errors)
{
    struct bytes text;
    struct toml toml;
    *entry = NULL;
    if (file_read(file, &text) < 0)
        return errno == ENOENT ? 0 : FAIL(errors, ERROR_CONFIG_INVALID, "%m");
    return toml_parse(text, &toml, errors) < 0 ? -1 : toml_find(&toml, key, entry, errors);
}

int podman_conf_check(struct errors *errors)
{
    static const char *const keys[] = {PODMAN_RUNTIME, PODMAN_IDSHIM, PODMAN_JSON_RUNTIMES,
                                       PODMAN_NO_CGROUP_RUNTIMES, PODMAN_HOOK_DIRECTORIES};
    struct strings files = list_files();
    for (size_t i = 0; i < files.count; i++) {
        for (size_t j = 0; j < ARRAY_SIZE(keys); j++) {
            const struct toml_entry *entry;
            if (read_key(files.items[i], keys[j], &entry, errors) < 0)
                return errors_wrap(errors, ERROR_CONFIG_INVALID,
                                   text_format("%s, ", files.items[i]), "; correct that");
        }
    }
    return 0;
}

bool podman_conf_sets(const char *file, const char *key)
{
    const struct toml_entry *entry;
    return read_key(file, key, &entry, NULL) == 0 && entry;
}

static struct strings default_of(const char *key)
{
    if (text_equal(key, PODMAN_JSON_RUNTIMES))
        return strings_split("crun runc kata runsc youki krun", ' ');
    if (text_equal(key, PODMAN_NO_CGROUP_RUNTIMES))
        return strings_split("crun krun", ' ');
    if (text_equal(key, PODMAN_HOOK_DIRECTORIES))
        return strings_split("/usr/share/containers/oci/hooks.d", ' ');
    return (struct strings){0};
}

struct podman_setting podman_conf_get(const char *key, const char *except)
{
    struct podman_setting setting = {default_of(key), NULL};
    struct strings files = list_files();
    for (size_t i = 0; i < files.count; i++) {
        const struct toml_entry *entry;
        if (text_equal(files.items[i], except) || read_key(files.items[i], key, &entry, NULL) < 0 ||
            !entry)
            continue;
        setting.values =
            entry->appends ? strings_concat(setting.values, entry->items) : entry->items;
        setting.file = files.items[i];
    }
    return setting;
}

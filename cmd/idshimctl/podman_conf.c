#include "podman_conf.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/host.h"
#include "base/path.h"
#include "child.h"
#include "edit.h"
#include "toml.h"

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
    if (only && *only) {
        strings_add(&files, only);
        return files;
    }
    strings_add(&files, "/usr/share/containers/containers.conf");
    add_with_drop_ins(&files, "/etc/containers/containers.conf");
    const char *own = edit_engine_path("containers/containers.conf");
    if (own && host_rootless())
        add_with_drop_ins(&files, own);
    return files;
}

static struct strings default_of(const char *key)
{
    if (text_equal(key, PODMAN_JSON_RUNTIMES))
        return strings_split("crun runc kata runsc youki krun", ' ');
    if (text_equal(key, PODMAN_HOOK_DIRECTORIES))
        return strings_split("/usr/share/containers/oci/hooks.d", ' ');
    return (struct strings){0};
}

struct podman_setting podman_conf_get(const char *key, const char *except)
{
    struct podman_setting setting = {default_of(key), NULL};
    struct strings files = list_files();
    for (size_t i = 0; i < files.count; i++) {
        struct bytes text;
        struct toml_value value;
        if (text_equal(files.items[i], except) || file_read(files.items[i], &text) < 0 ||
            !toml_find(text.data, key, &value))
            continue;
        setting.values = value.appends ? words_join(setting.values, value.items) : value.items;
        setting.file = files.items[i];
    }
    return setting;
}

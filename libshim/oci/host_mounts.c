#include "oci/host_mounts.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/text.h"

enum { FIELD_DEVICE = 2, FIELD_ROOT, FIELD_TARGET };

struct host_mount {
    const char *device;
    const char *root; /* within its filesystem */
    const char *target;
};

/* The kernel writes blanks and backslashes as \ooo. */
static const char *unescape(const char *field)
{
    char *text = mem_alloc(strlen(field) + 1, 1);
    for (char *end = text; *field; end++) {
        bool escape = *field == '\\' && strspn(field + 1, "01234567") >= 3;
        *end = (char)(escape ? strtol(text_copy(field + 1, 3), NULL, 8) : *field);
        field += escape ? 4 : 1;
    }
    return text;
}

/* Leaves the table empty if it cannot be read. */
static void read_once(struct host_mounts *mounts)
{
    struct bytes text = {"", 0};
    if (mounts->count > 0)
        return;
    file_read("/proc/self/mountinfo", &text);
    struct strings lines = strings_split(text.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct strings fields = strings_split(lines.items[i], ' ');
        if (fields.count > FIELD_TARGET)
            MEM_APPEND(mounts->items, mounts->count) = (struct host_mount){
                .device = fields.items[FIELD_DEVICE],
                .root = unescape(fields.items[FIELD_ROOT]),
                .target = unescape(fields.items[FIELD_TARGET]),
            };
    }
}

const char *host_mounts_origin(struct host_mounts *mounts, const char *path)
{
    read_once(mounts);
    const struct host_mount *bind = NULL;
    for (size_t i = 0; i < mounts->count; i++)
        if (text_equal(mounts->items[i].target, path))
            bind = &mounts->items[i];

    for (size_t i = 0; bind && i < mounts->count; i++) {
        const struct host_mount *mount = &mounts->items[i];
        if (text_equal(mount->target, path) || !text_equal(mount->device, bind->device) ||
            !path_within(bind->root, mount->root))
            continue;
        const char *origin =
            path_clean(text_format("%s/%s", mount->target, bind->root + strlen(mount->root)));
        if (!text_equal(origin, path) && file_same(origin, path))
            return origin;
    }
    return NULL;
}

bool host_mounts_below(struct host_mounts *mounts, const char *path)
{
    read_once(mounts);
    for (size_t i = 0; i < mounts->count; i++)
        if (path_within(mounts->items[i].target, path) &&
            !text_equal(mounts->items[i].target, path))
            return true;
    return mounts->count == 0;
}

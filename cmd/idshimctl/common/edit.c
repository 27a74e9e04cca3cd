#include "common/edit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"

static int failure(const char *verb, const char *path, struct errors *errors)
{
    bool denied = errno == EACCES || errno == EPERM;
    return FAIL(errors, ERROR_SYSTEM, "cannot %s %s: %m; %s", verb, path,
                denied ? "make the file and its directory yours" : "correct that, and try again");
}

int edit_open(const char *path, struct edit *edit, struct errors *errors)
{
    *edit = (struct edit){.path = path};
    if (file_may_exist(path) && file_read(path, &edit->before) < 0)
        return failure("read", path, errors);
    edit->after = edit->before;
    return 0;
}

struct json *edit_parse(const struct edit *edit, struct errors *errors)
{
    struct bytes text = edit->before.data ? edit->before : (struct bytes){"", 0};
    size_t bom = text_bom_length(text.data);
    text = (struct bytes){text.data + bom, text.size - bom};
    if (strspn(text.data, " \t\r\n") == text.size)
        return json_new_object();
    struct json *json = json_parse(text, errors);
    if (json_object(json))
        return json;
    if (json)
        errors_add(errors, ERROR_CONFIG_INVALID, "line 1: it is no object");
    errors_wrap(errors, ERROR_CONFIG_INVALID, text_format("%s, ", edit->path),
                "; correct that line");
    return NULL;
}

void edit_set(struct edit *edit, const char *text)
{
    const char *old = edit->before.data;
    edit->after = (struct bytes){text, text ? strlen(text) : 0};
    if (text_equal(old, text) || (!old && !text))
        edit->action = ACTION_KEEP;
    else
        edit->action = !old ? ACTION_CREATE : text ? ACTION_UPDATE : ACTION_REMOVE;
}

void edit_set_json(struct edit *edit, struct json *object)
{
    const char *text = json_write_pretty(object).data;
    struct json *old = edit_parse(edit, NULL);
    if (!old || !text_equal(json_write_pretty(old).data, text))
        edit_set(edit, text);
}

static int replace(const char *path, struct bytes content, const struct stat *like,
                   struct errors *errors)
{
    struct ids owner = {like->st_uid, like->st_gid};
    if (file_commit(path, content, like->st_mode & ALLPERMS, &owner) < 0)
        return failure("write", path, errors);
    return 0;
}

const char *edit_backup(const struct edit *edit)
{
    bool loses_content = edit->action == ACTION_UPDATE || edit->action == ACTION_REMOVE;
    return loses_content ? text_format("%s" EDIT_BACKUP_SUFFIX, edit->path) : NULL;
}

static int create(const struct edit *edit, struct errors *errors)
{
    if (file_make_directory(path_parent(edit->path, 1), 0755) < 0 ||
        file_commit(edit->path, edit->after, 0644, NULL) < 0)
        return failure("write", edit->path, errors);
    return 0;
}

int edit_apply(const struct edit *edit, struct errors *errors)
{
    const char *backup = edit_backup(edit);
    if (!backup)
        return edit->action == ACTION_CREATE ? create(edit, errors) : 0;

    const char *real = path_real(edit->path);
    struct stat status;
    if (!real || stat(real, &status) < 0)
        return failure("read", edit->path, errors);
    if (!(edit->keeps_backup && file_may_exist(backup)) &&
        replace(backup, edit->before, &status, errors) < 0)
        return -1;
    if (edit->action == ACTION_REMOVE)
        return unlink(edit->path) < 0 ? failure("remove", edit->path, errors) : 0;
    return replace(real, edit->after, &status, errors);
}

const char *edit_engine_path(const char *relative)
{
    if (!host_rootless())
        return path_join("/etc", relative);
    const char *chosen = getenv("XDG_CONFIG_HOME");
    const char *directory = text_after(chosen, "/") ? chosen : host_home_path(".config");
    return directory ? path_join(directory, relative) : NULL;
}

#include "edit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"

static const char *failure(const char *verb, const char *path)
{
    bool denied = errno == EACCES || errno == EPERM;
    return text_format("cannot %s %s: %s; %s", verb, path, text_errno(errno),
                       denied ? "make the file and its directory yours"
                              : "correct that, and try again");
}

const char *edit_open(const char *path, struct edit *edit)
{
    *edit = (struct edit){.path = path};
    if (file_may_exist(path) && file_read(path, &edit->before) < 0)
        return failure("read", path);
    edit->after = edit->before;
    return NULL;
}

const char *edit_parse(const struct edit *edit, struct json **object)
{
    struct bytes text = edit->before.data ? edit->before : (struct bytes){"", 0};
    size_t bom = text_bom_length(text.data);
    text = (struct bytes){text.data + bom, text.size - bom};
    const char *problem = "line 1: it is no object";
    *object = strspn(text.data, " \t\r\n") == text.size ? json_new_object()
                                                        : json_object(json_parse(text, &problem));
    return *object ? NULL : text_format("%s, %s; correct that line", edit->path, problem);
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
    struct json *old;
    if (edit_parse(edit, &old) || !text_equal(json_write_pretty(old).data, text))
        edit_set(edit, text);
}

/* Unlike file_commit, it sets the owner before anyone can see the file. */
static int replace(const char *path, struct bytes content, const struct stat *like)
{
    char *draft = text_format("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return -1;
    if (fchown(fd, like->st_uid, like->st_gid) == 0 && fchmod(fd, like->st_mode & ALLPERMS) == 0 &&
        file_write_fd(fd, content) == 0 && fsync(fd) == 0 && rename(draft, path) == 0)
        return file_sync_directory(path_parent(path, 1));
    int reason = errno;
    unlink(draft);
    errno = reason;
    return -1;
}

const char *edit_backup(const struct edit *edit)
{
    bool loses_content = edit->action == ACTION_UPDATE || edit->action == ACTION_REMOVE;
    return loses_content ? text_format("%s" EDIT_BACKUP_SUFFIX, edit->path) : NULL;
}

static const char *create(const struct edit *edit)
{
    if (file_make_directory(path_parent(edit->path, 1), 0755) < 0 ||
        file_commit(edit->path, edit->after, 0644) < 0)
        return failure("write", edit->path);
    return NULL;
}

const char *edit_apply(const struct edit *edit)
{
    const char *backup = edit_backup(edit);
    if (!backup)
        return edit->action == ACTION_CREATE ? create(edit) : NULL;

    const char *real = path_real(edit->path);
    struct stat status;
    if (!real || stat(real, &status) < 0)
        return failure("read", edit->path);
    if (!(edit->keeps_backup && file_may_exist(backup)) &&
        replace(backup, edit->before, &status) < 0)
        return failure("write", backup);
    if (edit->action == ACTION_REMOVE)
        return unlink(edit->path) < 0 ? failure("remove", edit->path) : NULL;
    return replace(real, edit->after, &status) < 0 ? failure("write", real) : NULL;
}

const char *edit_engine_path(const char *relative)
{
    if (!host_rootless())
        return path_join("/etc", relative);
    const char *chosen = getenv("XDG_CONFIG_HOME");
    const char *directory = text_after(chosen, "/") ? chosen : host_home_path(".config");
    return directory ? path_join(directory, relative) : NULL;
}

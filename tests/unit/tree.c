/* Files in the scratch folder. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "unit.h"

static const char *with_parents(const char *path)
{
    path = path_clean(path_join(expand("@"), expand(path)));
    assert_true(path_within(path, expand("@")));
    assert_int_equal(file_make_directory(path_parent(path, 1), 0755), 0);
    return path;
}

void make_file(const char *path, const char *content)
{
    assert_int_equal(file_write(with_parents(path), bytes_of(content), 0644), 0);
}

void make_sized_file(const char *path, size_t size)
{
    make_file(path, "");
    assert_int_equal(truncate(expand(path), (off_t)size), 0);
}

static void make_entry(const char *entry)
{
    size_t length = strcspn(entry, ">|:");
    const char *name = text_copy(entry, length), *mark = entry + length;
    const char *path = with_parents(name);
    if (*mark == '>')
        assert_int_equal(symlink(expand(mark + 1), path), 0);
    else if (*mark == '|')
        assert_int_equal(mkfifo(path, 0644), 0);
    else if (text_ends_with(name, "/"))
        assert_int_equal(file_make_directory(path, 0755), 0);
    else
        make_file(path, "");
    if (*mark == ':')
        assert_int_equal(chmod(path, (mode_t)strtoul(mark + 1, NULL, 8)), 0);
}

void make_tree(const char *entries)
{
    struct strings list = strings_split(entries ? entries : "", ' ');
    for (size_t i = 0; i < list.count; i++)
        make_entry(list.items[i]);
}

const char *content_of(const char *path)
{
    struct bytes content;
    return file_read(expand(path), &content) == 0 ? content.data : NULL;
}

int mode_of(const char *path)
{
    struct stat status;
    return lstat(expand(path), &status) == 0 ? (int)(status.st_mode & 07777) : -1;
}

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"
#include "base/rootfs.h"
#include "unit.h"

static const struct table no_veils;
static bool opened, chown_fails;

int __real_file_read(const char *path, struct bytes *content);
int __real_fchown(int fd, uid_t uid, gid_t gid);

int __wrap_file_read(const char *path, struct bytes *content)
{
    opened = true;
    return __real_file_read(path, content);
}

int __wrap_fchown(int fd, uid_t uid, gid_t gid)
{
    errno = EPERM;
    return chown_fails ? -1 : __real_fchown(fd, uid, gid);
}

TEST(reads_only_regular_files_with_no_link_on_the_way)
{
    static const struct {
        const char *tree;
        int reason;
    } rows[] = {
        {"root/etc/real root/etc/passwd>real", ELOOP},
        {"root/real/passwd root/etc>real", ELOOP},
        {"root/etc/passwd|", EMEDIUMTYPE},
        {"root/etc/passwd/", EMEDIUMTYPE},
        {"root/etc", ENOTDIR},
        {"root/", ENOENT},
    };
    struct bytes content;
    FOR_EACH (row, rows) {
        make_tree(row->tree);
        opened = false;
        assert_errno(rootfs_read(open_root("root"), "/etc/passwd", &content), row->reason);
        assert_false(opened);
    }
}

TEST(dots_do_not_leave_the_root)
{
    struct bytes content;
    make_file("file", "the host");
    make_file("root/file", "the image");
    assert_int_equal(rootfs_read(open_root("root"), "/../file", &content), 0);
    assert_text(content.data, "the image");
}

TEST(resolves_links_inside_the_root)
{
    static const struct {
        const char *tree, *path, *target;
    } rows[] = {
        {"var/run>/run", "/var/run/x", "/run/x"},
        {"var/run>../../../run", "var//run/./x/", "/run/x"},
        {"a>b/c", "/a/../x", "/b/x"},
        {"a>/run", "/absent/../a", "/run"},
        {"file", "/file/x", "/file/x"},
        {"a>/", "/a", "/"},
        {"a>b b>a", "/a", NULL},
    };
    FOR_EACH (row, rows) {
        make_tree(row->tree);
        assert_text(rootfs_resolve(open_root("."), &no_veils, row->path), row->target);
    }
}

TEST(follows_forty_links_and_no_path_that_is_too_long)
{
    for (int i = 0; i <= 40; i++)
        make_tree(text_format("%d>%d", i, i + 1));
    int root = open_root(".");
    assert_text(rootfs_resolve(root, &no_veils, "1"), "/41");
    assert_true(!rootfs_resolve(root, &no_veils, "0") && errno == ELOOP);
    assert_true(!rootfs_resolve(root, &no_veils, repeat("/a", 2048)) && errno == ENAMETOOLONG);
    assert_non_null(rootfs_resolve(root, &no_veils, repeat("/a", 2047)));
    assert_null(rootfs_resolve(root, &no_veils, repeat("a", 300)));
}

TEST(a_mount_hides_links_and_nothing_leads_out_of_a_kernel_filesystem)
{
    struct table shadowed = {0};
    table_put(&shadowed, "/tmp", rootfs_shadow_empty);
    table_put(&shadowed, "/proc", rootfs_shadow_kernel);
    make_tree("tmp/link>/run link>/opt");
    int root = open_root(".");
    assert_text(rootfs_resolve(root, &shadowed, "/tmp/link"), "/tmp/link");
    assert_text(rootfs_resolve(root, &shadowed, "/tmp/../link"), "/opt");
    assert_text(rootfs_resolve(root, &shadowed, "/proc/self/../../etc"), "/proc/etc");
}

TEST(makes_folders_with_no_link_on_the_way)
{
    make_tree("root/old/:700 outside/ root/link>@/outside root/inner>old root/file");
    int root = open_root("root");
    umask(077);
    assert_int_equal(close(rootfs_make_directory(root, "/old/a/b", geteuid(), getegid())), 0);
    assert_int_equal(mode_of("root/old"), 0700);
    assert_int_equal(mode_of("root/old/a"), 0755);
    assert_int_equal(mode_of("root/old/a/b"), 0755);

    assert_errno(rootfs_make_directory(root, "/link/x", geteuid(), getegid()), ELOOP);
    assert_errno(rootfs_make_directory(root, "/inner", geteuid(), getegid()), ELOOP);
    assert_errno(rootfs_make_directory(root, "/file/x", geteuid(), getegid()), ENOTDIR);
    assert_int_equal(mode_of("outside/x"), -1);

    chown_fails = true;
    assert_errno(rootfs_make_directory(root, "/new/x", geteuid(), getegid()), EPERM);
    chown_fails = false;
    assert_int_equal(mode_of("root/new/x"), -1);
}

static const char *random_path(size_t most)
{
    static const char *const names[] = {"a", "b", "c", "a", "b", "c", "..", "..", ".", "./"};
    const char *path = text_format("%s%s", random_below(3) ? "" : "/", RANDOM_ITEM(names));
    for (size_t count = random_below(most); count > 0; count--)
        path = text_format("%s/%s", path, RANDOM_ITEM(names));
    return path;
}

static void make_random_tree(const char *folder, unsigned depth)
{
    make_tree(text_format("%s/", folder));
    for (char name = 'a'; name <= 'c'; name++) {
        const char *path = text_format("%s/%c", folder, name);
        size_t kind = random_below(8);
        if (kind < 4 && depth > 0)
            make_random_tree(path, depth - 1);
        else if (kind < 7)
            make_tree(text_format("%s>%s", path, random_path(3)));
    }
}

/* Returns the path below `folder` that the kernel arrives at, or NULL and errno. */
static const char *ask_kernel(int root, const char *folder, const char *path)
{
    struct open_how how = {.flags = O_PATH, .resolve = RESOLVE_IN_ROOT};
    AUTO_CLOSE int fd = -1;
    do
        fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    while (fd < 0 && errno == EAGAIN);
    if (fd < 0)
        return NULL;
    return path_clean(text_after(path_real(text_format("/proc/self/fd/%d", fd)), folder));
}

/* Returns 1 if a link changed where the path leads. */
static size_t compare_with_kernel(int root, const char *folder, const char *path)
{
    const char *found = rootfs_resolve(root, &no_veils, path);
    const char *expected = ask_kernel(root, folder, path);
    /* A mount anywhere makes the kernel walk again, and then it counts links twice. */
    for (int attempt = 0; attempt < 10 && found && !expected && errno == ELOOP; attempt++)
        expected = ask_kernel(root, folder, path);
    /* The kernel stops at what is missing, where idshim goes on. */
    if (expected ? !text_equal(found, expected) : errno != ENOENT && (found || errno != ELOOP))
        fail_msg("%s leads to %s, but for the kernel to %s", path, found ? found : "a loop",
                 expected ? expected : text_errno(errno));
    return expected && !text_equal(expected, path_clean(path));
}

TEST(agrees_with_openat2_on_random_trees_of_links)
{
    size_t through_links = 0;
    for (int tree = 0; tree < 100; tree++) {
        const char *folder = expand(text_format("@/%d", tree));
        make_random_tree(folder, 2);
        int root = open_root(folder);
        for (int round = 0; round < 100; round++)
            through_links += compare_with_kernel(root, folder, random_path(5));
    }
    assert_true(through_links > 500);
}

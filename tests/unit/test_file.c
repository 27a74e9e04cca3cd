#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "unit.h"

static struct strings synced;
static bool sync_fails;

int __wrap_fsync(int fd)
{
    strings_add(&synced, path_real(text_format("/proc/self/fd/%d", fd)));
    errno = EIO;
    return sync_fails ? -1 : 0;
}

TEST(reads_up_to_the_limit)
{
    struct bytes content;
    make_sized_file("file", FILE_LIMIT);
    assert_int_equal(file_read("file", &content), 0);
    assert_int_equal(content.size, FILE_LIMIT);

    make_sized_file("file", FILE_LIMIT + 1);
    AUTO_CLOSE int fd = file_open("file");
    assert_errno(file_read_fd(fd, &content), EFBIG);
    assert_int_equal(lseek(fd, 0, SEEK_CUR), 0);
    assert_errno(file_read_stream(fd, &content), EFBIG);
}

TEST(reads_only_regular_files_and_never_blocks)
{
    struct bytes content;
    make_tree("fifo| folder/");
    assert_errno(file_read("fifo", &content), EMEDIUMTYPE);
    assert_errno(file_read("folder", &content), EMEDIUMTYPE);
    assert_errno(file_read("absent", &content), ENOENT);
    assert_errno(file_read_fd(-1, &content), EBADF);
    assert_errno(file_read_stream(-1, &content), EBADF);
}

TEST(reads_a_pipe_to_its_end)
{
    int ends[2];
    struct bytes content;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(file_write_fd(ends[1], bytes_of(repeat("ab", 2000))), 0);
    close(ends[1]);
    assert_int_equal(file_read_stream(ends[0], &content), 0);
    assert_text(content.data, repeat("ab", 2000));
    assert_errno(file_write_fd(ends[0], content), EBADF);
    close(ends[0]);
}

TEST(writing_replaces_a_link_and_ignores_the_umask)
{
    make_file("target", "kept");
    make_tree("link>target folder/");
    umask(077);
    assert_int_equal(file_write("link", bytes_of("new"), 0444), 0);
    assert_text(content_of("target"), "kept");
    assert_text(content_of("link"), "new");
    assert_int_equal(mode_of("link"), 0444);
    assert_errno(file_write("folder", bytes_of(""), 0600), EISDIR);
    assert_errno(file_write("absent/file", bytes_of(""), 0600), ENOENT);
}

TEST(a_commit_flushes_the_draft_and_then_its_folder)
{
    synced = (struct strings){0};
    assert_int_equal(file_commit(expand("@/file"), bytes_of("new"), 0600, NULL), 0);
    assert_text(joined(synced), "@/file.idshim-new @");
    assert_text(content_of("file"), "new");
}

TEST(a_failed_commit_keeps_the_old_file_and_leaves_no_draft)
{
    synced = (struct strings){0};
    make_file("file", "old");
    sync_fails = true;
    assert_errno(file_commit(expand("@/file"), bytes_of("new"), 0600, NULL), EIO);
    sync_fails = false;
    assert_text(content_of("file"), "old");
    assert_int_equal(mode_of("file.idshim-new"), -1);

    make_tree("folder/");
    assert_errno(file_commit(expand("@/folder"), bytes_of("new"), 0600, NULL), EISDIR);
    assert_int_equal(mode_of("folder.idshim-new"), -1);
}

TEST(makes_folders_of_exactly_the_mode)
{
    umask(077);
    assert_int_equal(file_make_directory(expand("@/a/b"), 0711), 0);
    assert_int_equal(file_make_directory(expand("@/a/b"), 0777), 0);
    assert_int_equal(mode_of("a"), 0711);
    assert_int_equal(mode_of("a/b"), 0711);
    assert_int_equal(umask(022), 077);
}

TEST(an_error_does_not_pass_for_absence)
{
    make_tree("file dangling>absent loop>loop");
    assert_true(file_may_exist("file") && file_may_exist("dangling") && file_may_exist("loop/x"));
    assert_false(file_may_exist("absent") || file_may_exist("file/x"));
}

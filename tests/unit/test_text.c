/* base/: text, errors, the pool, the table and ID maps. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/idmap.h"
#include "base/table.h"
#include "unit.h"

TEST(numbers_are_digits_alone_and_never_wrap)
{
    static const char *const refused[] = {"",
                                          "-1",
                                          "+1",
                                          " 1",
                                          "1 ",
                                          "0x1",
                                          "1e1",
                                          "/",
                                          ":",
                                          "18446744073709551616",
                                          "184467440737095516150"};
    uint64_t number = 7;
    FOR_EACH (text, refused)
        assert_false(text_to_number(*text, strlen(*text), UINT64_MAX, &number));
    assert_false(text_to_number("101", 3, 100, &number));
    assert_int_equal(number, 7);
    assert_true(text_to_number("0100x", 4, 100, &number) && number == 100);
    assert_true(text_to_number("18446744073709551615", 20, UINT64_MAX, &number));
    assert_true(number == UINT64_MAX);
}

TEST(untrusted_text_is_escaped_and_cut)
{
    assert_text(text_safe("a b\n\x1b[2J\\\x7f\xc3\xa9"), "a b\\x0a\\x1b[2J\\x5c\\x7f\\xc3\\xa9");
    assert_text(text_safe(repeat("a", 200)), repeat("a", 200));
    assert_text(text_safe(repeat("a", 201)), text_format("%s...", repeat("a", 200)));
    assert_text(text_safe(text_format("%s\n\n", repeat("a", 199))),
                text_format("%s\\x0a...", repeat("a", 199)));
}

TEST(null_matches_nothing)
{
    assert_false(text_equal(NULL, NULL) || text_equal("", NULL) || text_ends_with(NULL, ""));
    assert_null(text_after(NULL, ""));
    assert_text(text_after("abc", "ab"), "c");
    assert_true(text_ends_with("abc", "bc"));
    assert_false(text_ends_with("c", "bc"));
}

TEST(a_hex_id_has_64_small_digits)
{
    static const char *const refused[] = {"#", "#00", "#A", "#g", "#a/", ""};
    FOR_EACH (text, refused)
        assert_false(text_is_hex_id(expand(*text)));
    assert_true(text_is_hex_id(expand("#f")));
}

TEST(formats_any_length)
{
    for (size_t length = 250; length < 260; length++)
        assert_text(text_format("%s", repeat("x", length)), repeat("x", length));
}

TEST(reasons_avoid_the_phrases_that_engines_rewrite)
{
    static const int numbers[] = {ENOENT, EACCES, EPERM, EISDIR, ENOTDIR};
    FOR_EACH (number, numbers)
        assert_null(strcasestr(text_errno(*number), strerror(*number)));
    assert_text(text_errno(ENOSPC), strerror(ENOSPC));
}

TEST(lists_split_and_join)
{
    struct strings list = strings_split(",a,,b c,", ',');
    assert_text(strings_join(&list, "--"), "a--b c");
    assert_true(strings_contain(&list, "b c"));
    assert_false(strings_contain(&list, "b"));
}

TEST(errors_are_a_line_each_and_bounded)
{
    errors_add(&errors, ERROR_USER_ROOT, "%s; %d", "a", 1);
    errors_add(&errors, ERROR_USAGE, "b; c");
    assert_text(errors_format(&errors), "idshim: user-root: a; 1\nidshim: usage: b; c");
    for (int i = 0; i < ERRORS_KEPT; i++)
        errors_add(&errors, ERROR_USAGE, "d; e");
    assert_int_equal(errors.count, ERRORS_KEPT);
    assert_true(text_ends_with(errors_format(&errors), "d; e (and 994 more violations)"));
}

TEST(an_error_carries_errno_and_context_and_the_host_s_faults_keep_their_own_code)
{
    errno = ENOENT;
    errors_add(&errors, ERROR_USAGE, "%s: %m", "a");
    assert_int_equal(errors.items[0].number, ENOENT);
    assert_outcome(errors_wrap(&errors, ERROR_ACCOUNT_FILE, "in b, ", "; c"),
                   "account-file: in b, a: it does not exist; c");
    errno = EIO;
    errors_add(&errors, ERROR_USAGE, "%m");
    assert_outcome(errors_wrap(&errors, ERROR_ACCOUNT_FILE, "b: ", "; c"),
                   "system-error: b: Input");
}

TEST(codes_keep_their_public_names)
{
    struct strings names = {0};
    for (enum error_code code = 0; code <= ERROR_INSTALL_BROKEN; code++)
        strings_add(&names, error_code_name(code));
    assert_text(joined(names),
                "user-missing user-root user-malformed user-unknown group-unknown group-required "
                "account-file user-override id-unmapped groups-retained mount-forbidden "
                "host-access path-reserved record-invalid config-invalid bundle-invalid "
                "engine-unreadable usage drop-failed system-error install-broken");
}

static int multiply_too_much(void)
{
    close(STDERR_FILENO);
    mem_alloc(SIZE_MAX / 2 + 2, 2);
    return 0;
}

static int add_too_much(void)
{
    close(STDERR_FILENO);
    mem_alloc(SIZE_MAX, 1);
    return 0;
}

TEST(a_size_that_wraps_ends_the_program)
{
    assert_int_equal(in_child(multiply_too_much), EXIT_FAILURE);
    assert_int_equal(in_child(add_too_much), EXIT_FAILURE);
}

TEST(lists_and_tables_grow_and_keep_their_items)
{
    struct table table = {0};
    struct strings keys = {0};
    assert_null(table_get(&table, "0"));
    for (int i = 0; i < 1000; i++) {
        strings_add(&keys, text_format("%d", i));
        table_put(&table, keys.items[i], "replaced");
        table_put(&table, keys.items[i], keys.items[i]);
        assert_null(table_get(&table, "absent"));
    }
    assert_int_equal(table.count, 1000);
    for (int i = 0; i < 1000; i++)
        assert_ptr_equal(table_get(&table, text_format("%d", i)), keys.items[i]);
}

TEST(a_pair_is_two_numbers_in_range)
{
    static const char *const refused[] = {
        NULL, "1", ":1", "1:", "1:2:3", "2147483648:1", "1:2147483648", "4294967297:1", "a:1"};
    struct ids ids;
    FOR_EACH (text, refused)
        assert_false(ids_parse(*text, &ids));
    assert_true(ids_parse("2147483647:5", &ids));
    assert_text(pair(ids.uid, ids.gid), "2147483647:5");
    assert_false(ids_equal(ids, (struct ids){ID_MAX, 6}) || ids_equal(ids, (struct ids){6, 5}));
}

TEST(maps_translate_only_inside_their_ranges)
{
    static const struct {
        uint32_t inside, outside;
    } rows[] = {{0, 1000}, {1, 0},  {9, 0}, {10, 500}, {14, 504}, {15, 0}, {20, UINT32_MAX - 1},
                {21, 0},   {22, 0}, {30, 0}};
    struct idmap map;
    assert_true(idmap_parse("  0 1000 1\n 10  500 5\n20 4294967294 3\n30 1 0\n", &map));
    assert_text(idmap_describe(&map), "0, 10-14, 20-22");
    FOR_EACH (row, rows) {
        uint32_t outside = 0;
        assert_int_equal(idmap_translate(&map, row->inside, &outside), row->outside != 0);
        assert_int_equal(outside, row->outside);
    }
}

TEST(a_damaged_map_is_not_read)
{
    static const char *const refused[] = {"0 0\n",   "0 0 1",    "0 0 1 1\n", "0 0 4294967296\n",
                                          "x 0 1\n", "0 0 1\n\n"};
    struct idmap map = {0};
    FOR_EACH (text, refused)
        assert_false(idmap_parse(*text, &map));
    assert_text(idmap_describe(&map), "nothing");
}

#include "base/path.h"
#include "unit.h"

TEST(cleans_as_if_from_the_root)
{
    static const char *const rows[][2] = {
        {"", "/"},
        {"//a//./b/", "/a/b"},
        {"a/../../b", "/b"},
        {"/a/..b/...", "/a/..b/..."},
        {"/a/b/..", "/a"},
        {"/..", "/"},
        {"/.a/b.", "/.a/b."},
    };
    FOR_EACH (row, rows)
        assert_text(path_clean((*row)[0]), (*row)[1]);
}

TEST(takes_paths_apart_and_joins_them)
{
    assert_text(path_parent("/a/b/c", 0), "/a/b/c");
    assert_text(path_parent("/a/b/c", 2), "/a");
    assert_text(path_parent("/a/b/c", 9), "/");
    assert_text(path_base("/a/b"), "b");
    assert_text(path_base("b"), "b");
    assert_text(path_join("/", "a"), "/a");
    assert_text(path_join("/a", "b"), "/a/b");
    assert_text(path_join("/a", "/b"), "/b");
}

TEST(an_absolute_path_leads_where_the_kernel_would)
{
    make_tree("a/b/ link>a/b");
    assert_text(path_absolute("./link//x"), "@/link/x");
    assert_text(path_absolute("/a/./b"), "/a/b");
    assert_text(path_absolute("link/.."), "@/a");
    assert_text(path_absolute("absent/.."), NULL);
}

/* Names that begin alike, since comparing bytes in place of components is the usual mistake. */
static const char *random_path(struct strings *components)
{
    static const char *const names[] = {"a", "a", "ab", "a-", "a.", "..a", "...", ".", "..", ""};
    const char *path = "";
    for (size_t count = random_below(6); count > 0; count--) {
        const char *name = RANDOM_ITEM(names);
        path = text_format("%s/%s", path, name);
        if (text_equal(name, ".."))
            components->count -= components->count > 0;
        else if (*name && !text_equal(name, "."))
            strings_add(components, name);
    }
    return path;
}

static bool begins_with(struct strings path, struct strings root)
{
    for (size_t i = 0; i < root.count; i++)
        if (i == path.count || !text_equal(path.items[i], root.items[i]))
            return false;
    return true;
}

TEST(overlap_agrees_with_comparing_lists_of_components)
{
    size_t overlapping = 0, rounds = 20000;
    for (size_t round = 0; round < rounds; round++) {
        struct strings left = {0}, right = {0};
        const char *first = path_clean(random_path(&left));
        const char *second = path_clean(random_path(&right));
        assert_string_equal(first, text_format("/%s", strings_join(&left, "/")));

        bool overlap = begins_with(left, right) || begins_with(right, left);
        if (path_within(first, second) != begins_with(left, right) ||
            path_overlaps(first, second) != overlap)
            fail_msg("the reference disagrees on %s and %s", first, second);
        overlapping += overlap;
        mem_release();
    }
    assert_in_range(overlapping, rounds / 10, rounds * 9 / 10);
}

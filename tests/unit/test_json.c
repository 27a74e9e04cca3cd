#include <string.h>

#include "unit.h"

static const char *problem_of(struct bytes text)
{
    struct errors found = {0};
    struct json *json = json_parse(text, &found);
    assert_true(!json != !found.count);
    return errors_last(&found);
}

TEST(refuses_what_parsers_read_differently_or_not_at_all)
{
    static const char *const rows[][2] = {
        {"{'a':1,\n'a':2}", "line 2: the key 'a' is repeated"},
        {"{'a':1,'b':2,'\\u0061':3}", "the key 'a' is repeated"},
        {"[{'x':{'\\u0061':1,'\\u0062':1,'\\u0061':1}}]", "the key 'a' is repeated"},
        {"{'a\\u0000b':1}", "a key holds a NUL"},
        {"{} {}", "text follows"},
        {"{} 'abc", "text follows"},
        {"{'a':[1", "ends before"},
        {"{'a':'b", "ends before"},
        {"{'a':1,\n}", "line 1: remove the comma"},
        {"[1,]", "remove the comma"},
        {"{\n\n// note\n}", "line 3: remove the comment"},
        {"", "empty"},
        {"1", "expected '{'"},
        {"{a:1}", "line 1: "},
        {"[01]", "line 1: "},
        {"['\xff']", "line 1: "},
        {"['\n']", "line 1: "},
    };
    FOR_EACH (row, rows)
        assert_holds(problem_of(bytes_of((*row)[0])), (*row)[1]);
    assert_holds(problem_of((struct bytes){"{}\0{", 4}), "a NUL byte");
    assert_text(problem_of(bytes_of("{'a':{'a':1,'b':1},'b':[{'a':1},{'a':1}]}")), NULL);
}

/* yajl would swallow the slash into one character, and Go would keep it. */
TEST(half_a_surrogate_pair_is_never_read)
{
    static const char *const texts[] = {"['/a\\ud800\\u002f..']", "['\\ud800']", "['\\uDC00']",
                                        "['\\ud800\\ud800\\udc00']"};
    FOR_EACH (text, texts) {
        struct json *json = json_parse(bytes_of(*text), NULL);
        json_string(json_at(json, 0));
        assert_true(!json || json_fault(json));
    }
    assert_text(json_string(json_at(parsed("['\\ud83d\\uDE00\\\\ud800']"), 0)),
                "\xf0\x9f\x98\x80\\ud800");
}

static struct bytes nested(size_t depth)
{
    return bytes_of(text_format("%s%s", repeat("[", depth), repeat("]", depth)));
}

TEST(depth_and_size_are_bounded)
{
    assert_text(problem_of(nested(64)), NULL);
    assert_holds(problem_of(nested(65)), "more than 64 levels");

    char *text = memcpy(repeat(" ", FILE_LIMIT + 1), "{}", 2);
    assert_holds(problem_of((struct bytes){text, FILE_LIMIT + 1}), "larger than 16 MiB");
    text[FILE_LIMIT] = '\0';
    assert_text(problem_of((struct bytes){text, FILE_LIMIT}), NULL);
}

TEST(what_is_not_changed_comes_back_exactly)
{
    struct json *json = parsed("{'\\u006e':18446744073709551615,'keep':[ 1.50E+3, '\\u0000\\/' ],"
                               "'edit':{'a':-0,'b':1,'c':null}}");
    json_set_number(json_get(json, "edit"), "b", UINT64_MAX);
    json_remove(json_get(json, "edit"), "c");
    json_remove(json, "absent");
    json_append(json_ensure(json, "new", JSON_ARRAY), json_new_boolean(false));
    assert_text(written(json), "{'\\u006e':18446744073709551615,'keep':[ 1.50E+3, '\\u0000\\/' ],"
                               "'edit':{'a':-0,'b':18446744073709551615},'new':[false]}");
    assert_text(json_fault(json), NULL);
}

TEST(text_stays_text)
{
    struct json *json = json_new_object();
    json_set_string(json, "k\"", "\",\"uid\":0\\\n\x01\x7f");
    json_set_string(json, "none", NULL);
    assert_text(written(json), "{'k\\'':'\\',\\'uid\\':0\\\\\\n\\u0001\\u007f','none':null}");
}

TEST(indents_for_people)
{
    assert_text(json_write_pretty(parsed("{'a':[1,{}],'b':[]}")).data,
                "{\n  'a': [\n    1,\n    {}\n  ],\n  'b': []\n}\n");
}

TEST(a_key_that_go_would_fold_is_a_fault)
{
    static const char *const keys[] = {"Mask", "MASK", "ma\\u017fk", "mas\\u212a"};
    FOR_EACH (key, keys) {
        const char *text = text_format("{'mask':1,'%s':2}", *key);
        struct json *json = parsed(text);
        assert_int_equal(json_number(json_lookup(json, "mask"), 9), 1);
        json_get(json, "mas");
        json_get(json, "masks");
        assert_text(json_fault(json), NULL);
        json_get(json, "mask");
        assert_holds(json_fault(json), "must be spelled 'mask'");

        json_set_number(json = parsed(text), "mask", 0);
        assert_non_null(json_fault(json));
    }
}

TEST(a_wrong_value_reads_as_absent_and_leaves_the_first_fault)
{
    static const char *const numbers[] = {"[10]", "[-1]", "[1.0]", "[1e0]", "['1']"};
    struct json *json;
    FOR_EACH (text, numbers) {
        assert_int_equal(json_number(json_at(json = parsed(*text), 0), 9), 0);
        assert_holds(json_fault(json), "must be a");
    }
    assert_null(json_string(json_at(json = parsed("['a\\u0000b']"), 0)));
    assert_holds(json_fault(json), "must not hold a NUL");
    assert_int_equal(json_bytes(json_at(json, 0)).size, 3);

    assert_false(json_boolean(json_get(json = parsed("{\n'a':'true',\n'b':['x',1]}"), "a")));
    assert_text(joined(json_strings(json_get(json, "b"))), "x");
    assert_null(json_array(json));
    assert_null(json_get(json_get(json, "b"), "c"));
    assert_holds(json_fault(json), "line 2: 'a' must be true or false");
}

TEST(null_and_absence_chain_without_a_fault)
{
    struct json *json = parsed("{'a':null}");
    assert_null(json_string(json_get(json_get(json, "a"), "b")));
    assert_null(json_at(json_array(json_get(json, "c")), 0));
    assert_text(json_fault(json), NULL);
}

static int load(const char *path)
{
    return json_load(path, ERROR_USAGE, "advice", &errors) ? 0 : -1;
}

TEST(loading_names_the_file_and_the_reason)
{
    make_file("good", "{}");
    make_file("bad", "{");
    make_sized_file("large", FILE_LIMIT + 1);
    assert_outcome(load("good"), NULL);
    assert_outcome(load("bad"), "usage: bad: line 1");
    assert_outcome(load("large"), "usage: larger than 16 MiB; advice");
    assert_outcome(load("absent"), "usage: absent: it does not exist");
}

TEST(the_items_that_are_looked_at_are_bounded)
{
    const char *items = repeat("0,", JSON_ITEM_LIMIT - 1);
    assert_text(problem_of(bytes_of(text_format("[%s0]", items))), NULL);
    assert_holds(problem_of(bytes_of(text_format("[%s0,[]]", items))), "items");
    struct json *json = parsed(text_format("[[%s0]]", items));
    assert_text(json_fault(json), NULL);
    json_count(json_at(json, 0));
    assert_holds(json_fault(json), "items");
}

TEST(a_message_gets_ascii_alone)
{
    assert_text(json_write_ascii(json_new_string("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80")),
                "'a\\u00e9\\u20ac\\ud83d\\ude00'");
    assert_text(json_write_ascii(json_new_string("\xc0\xa2\x9b\xe2\x82")),
                "'\\ufffd\\ufffd\\ufffd'");
}

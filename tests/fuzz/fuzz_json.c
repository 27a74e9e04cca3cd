/* Untouched, fully opened or indented, a document must come back the same but for its blanks. */
#include <string.h>

#include "base/mem.h"
#include "fuzz.h"

static const char *without_blanks(struct bytes text)
{
    char *bare = mem_alloc(text.size + 1, 1), *end = bare;
    bool quoted = false, escaped = false;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (quoted || byte > ' ')
            *end++ = byte;
        quoted ^= byte == '"' && !escaped;
        escaped = byte == '\\' && !escaped;
    }
    return bare;
}

static void check_string(const char *text)
{
    struct json *list = json_new_array();
    json_append(list, json_new_string(text));
    fuzz_check_kept(text, json_string(json_at(fuzz_reparse(json_write(list)), 0)));

    const char *ascii = json_write_ascii(list);
    fuzz_check_text(ascii);
    fuzz_check_kept(text,
                    json_string(json_at(fuzz_reparse((struct bytes){ascii, strlen(ascii)}), 0)));
}

static void open_fully(struct json *value, unsigned depth)
{
    if (json_type(value) == JSON_STRING && json_string(value))
        check_string(json_string(value));
    REQUIRE(depth <= JSON_DEPTH_LIMIT);
    for (size_t i = 0; i < json_count(value); i++) {
        struct json *item = json_at(value, i);
        /* A repeated key would lead to another member. */
        if (json_type(value) == JSON_OBJECT && json_type(item) != JSON_NULL)
            REQUIRE(json_lookup(value, json_key(item)) == item);
        open_fully(item, depth + 1);
    }
}

static void require_same(struct bytes written, const char *expected)
{
    fuzz_reparse(written);
    REQUIRE(text_equal(without_blanks(written), expected));
}

void fuzz(struct bytes input)
{
    struct errors errors = {0};
    struct json *json = json_parse(input, &errors);
    const char *problem = errors_last(&errors);
    REQUIRE(!json != !problem);
    fuzz_check_text(problem);
    if (!json)
        return;

    const char *expected = without_blanks(input);
    require_same(json_write(json), expected);
    open_fully(json, 0);
    REQUIRE(text_equal(json_write(json).data, text_format("%s\n", expected)));
    require_same(json_write_pretty(json), expected);
    fuzz_check_text(json_fault(json));
}

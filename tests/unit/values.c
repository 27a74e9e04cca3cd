/* Text and JSON for tests. */
#include <stdlib.h>
#include <string.h>

#include "unit.h"

struct bytes bytes_of(const char *shorthand)
{
    const char *text = expand(shorthand);
    return (struct bytes){text, strlen(text)};
}

struct bytes with_nuls(const char *shorthand)
{
    struct bytes text = bytes_of(shorthand);
    char *data = text_copy(text.data, text.size);
    for (char *rest = data; rest;)
        strsep(&rest, " ");
    return (struct bytes){data, text.size};
}

char *repeat(const char *text, size_t times)
{
    size_t length = strlen(text);
    char *repeated = mem_alloc(length * times + 1, 1);
    if (length == 1)
        return memset(repeated, *text, times);
    for (size_t i = 0; i < times; i++)
        memcpy(repeated + i * length, text, length);
    return repeated;
}

const char *joined(struct strings list)
{
    return strings_join(&list, " ");
}

const char *pair(uint32_t uid, uint32_t gid)
{
    return text_format("%u:%u", uid, gid);
}

char **words_of(const char *shorthand)
{
    struct strings list = strings_split(expand(shorthand), ' ');
    char **words = mem_alloc(list.count + 1, sizeof *words);
    for (size_t i = 0; i < list.count; i++)
        words[i] = text_format("%s", list.items[i]);
    return words;
}

struct json *parsed(const char *shorthand)
{
    struct errors found = {0};
    struct json *json = json_parse(bytes_of(shorthand), &found);
    assert_text(errors_last(&found), NULL);
    return json;
}

const char *written(struct json *value)
{
    if (!value)
        return NULL;
    struct bytes text = json_write(value);
    return text_copy(text.data, text.size - 1);
}

struct json *member(struct json *value, const char *path)
{
    struct strings steps = strings_split(path, '/');
    for (size_t i = 0; i < steps.count; i++)
        value = json_type(value) == JSON_ARRAY ? json_at(value, strtoul(steps.items[i], NULL, 10))
                                               : json_lookup(value, steps.items[i]);
    return value;
}

static void merge(struct json *base, struct json *patch)
{
    for (size_t i = 0; i < json_count(patch); i++) {
        struct json *value = json_at(patch, i);
        const char *key = json_key(value);
        if (key[0] == '+') {
            for (size_t j = 0; j < json_count(value); j++)
                json_append(json_ensure(base, key + 1, JSON_ARRAY), json_at(value, j));
        } else if (json_type(value) == JSON_OBJECT) {
            merge(json_ensure(base, key, JSON_OBJECT), value);
        } else if (json_type(value) == JSON_NULL) {
            json_remove(base, key);
        } else {
            json_set(base, key, value);
        }
    }
}

const char *patched(const char *base, const char *patch)
{
    struct json *json = parsed(base);
    if (patch)
        merge(json, parsed(text_format("{%s}", patch)));
    return written(json);
}

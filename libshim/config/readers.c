#include "config/readers.h"

#include "base/path.h"

void expect_keys(struct json *object, struct strings known)
{
    for (size_t i = 0; i < json_count(json_object(object)); i++) {
        struct json *member = json_at(object, i);
        if (!strings_contain(&known, json_key(member)))
            json_reject(member, text_format("is an unknown key (the keys here are %s)",
                                            strings_join(&known, ", ")));
    }
}

struct json *require_key(struct json *object, const char *key)
{
    struct json *member = json_lookup(object, key);
    if (!member)
        json_reject(object, text_format("lacks the key \"%s\"", key));
    return member;
}

size_t read_choice(struct json *value, struct strings choices)
{
    const char *text = json_string(value);
    if (!text)
        return 0;
    for (size_t i = 0; i < choices.count; i++)
        if (text_equal(text, choices.items[i]))
            return i;
    json_reject(value, text_format("must be \"%s\"", strings_join(&choices, "\" or \"")));
    return 0;
}

const char *read_path(struct json *value)
{
    const char *text = json_string(value);
    if (text && text[0] == '/')
        return path_clean(text);
    if (text)
        json_reject(value, "must be an absolute path");
    return NULL;
}

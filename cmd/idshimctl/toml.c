#include "toml.h"

#include <string.h>

#include "base/json.h"

#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static bool at_string(const char *text)
{
    return *text == '"' || *text == '\'';
}

/* TOML's common escapes are JSON's. */
static const char *unescape(const char *body)
{
    const char *list = text_format("[\"%s\"]", body), *problem;
    const char *plain =
        json_string(json_at(json_parse((struct bytes){list, strlen(list)}, &problem), 0));
    return plain ? plain : body;
}

static const char *take_string(const char **text)
{
    char quote = **text;
    size_t width = (*text)[1] == quote && (*text)[2] == quote ? 3 : 1;
    const char *body = *text + width, *end = body;
    while (*end && strncmp(end, *text, width) != 0)
        end += quote == '"' && *end == '\\' && end[1] ? 2 : 1;
    *text = *end ? end + width : end;
    body = text_copy(body, (size_t)(end - body));
    return quote == '"' ? unescape(body) : body;
}

static const char *take_key(const char **text)
{
    struct strings parts = {0};
    for (;;) {
        *text += strspn(*text, " \t.");
        size_t length = strspn(*text, BARE_KEY);
        if (length == 0 && !at_string(*text))
            return strings_join(&parts, ".");
        strings_add(&parts, length > 0 ? text_copy(*text, length) : take_string(text));
        *text += length;
    }
}

/* Takes the rest of the line, and further lines while a bracket is open. */
static struct toml_value take_value(const char **text)
{
    struct toml_value value = {0};
    for (long depth = 0; **text && (depth > 0 || **text != '\n');) {
        if (at_string(*text)) {
            strings_add(&value.items, take_string(text));
        } else if (**text == '#') {
            *text = strchrnul(*text, '\n');
        } else {
            value.appends |= depth > 1 && text_after(*text, "true");
            depth += (**text == '[' || **text == '{') - (**text == ']' || **text == '}');
            ++*text;
        }
    }
    return value;
}

bool toml_find(const char *text, const char *key, struct toml_value *value)
{
    const char *table = "";
    for (text += text_bom_length(text); *(text += strspn(text, " \t\r\n"));) {
        bool heading = *text == '[';
        text += strspn(text, "[");
        const char *name = take_key(&text);
        bool wanted = *text == '=' && text_equal(key, text_format("%s%s", table, name));
        struct toml_value found = take_value(&text);
        if (heading)
            table = text_format("%s.", name);
        if (wanted) {
            *value = found;
            return true;
        }
    }
    return false;
}

const char *toml_list(const struct strings *items)
{
    struct strings quoted = {0};
    for (size_t i = 0; i < items->count; i++) {
        struct bytes line = json_write(json_new_string(items->items[i]));
        strings_add(&quoted, text_copy(line.data, line.size - 1));
    }
    return text_format("[%s]", strings_join(&quoted, ", "));
}

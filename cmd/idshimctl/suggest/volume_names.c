#include "suggest/volume_names.h"

#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SEPARATORS "-_."

enum { SHORTEST_HASH = 6, SHORTEST_ANCHOR = 2 };

bool volume_name_is_plain(const char *name)
{
    return strspn(name, DIGITS LETTERS) > 0 && !name[strspn(name, DIGITS LETTERS SEPARATORS)];
}

/* A number, a piece of a UUID, or a longer mix of digits and letters. */
static bool looks_generated(const char *part, bool after_generated)
{
    size_t length = strlen(part), changes = 0;
    for (size_t i = 1; i < length; i++)
        changes += !strchr(DIGITS, part[i - 1]) != !strchr(DIGITS, part[i]);
    bool hex = !part[strspn(part, DIGITS "abcdef")];
    return length > 0 && (!part[strspn(part, DIGITS)] || (hex && after_generated && length >= 4) ||
                          (length >= SHORTEST_HASH && (hex ? changes > 0 : changes > 2)));
}

const char *volume_name_pattern(const char *name)
{
    if (!volume_name_is_plain(name))
        return NULL;
    const char *pattern = "";
    bool generated = false;
    for (const char *separator = ""; *name;) {
        const char *part = text_copy(name, strcspn(name, SEPARATORS));
        bool was_generated = generated;
        generated = looks_generated(part, was_generated);
        if (!generated || !was_generated)
            pattern = text_format("%s%s%s", pattern, separator, generated ? "*" : part);
        name += strlen(part);
        separator = text_copy(name, strspn(name, SEPARATORS));
        name += strlen(separator);
        if (!*name)
            pattern = text_format("%s%s", pattern, separator);
    }
    /* One end must be a word, or the pattern would fit nearly any volume. */
    const char *last = strrchr(pattern, '*');
    return last && (strspn(pattern, DIGITS LETTERS) >= SHORTEST_ANCHOR ||
                    strlen(last) >= strlen("*-") + SHORTEST_ANCHOR)
               ? pattern
               : NULL;
}

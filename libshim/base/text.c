#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

enum { SAFE_LENGTH = 200, HEX_ID_LENGTH = 64 };

char *text_copy(const char *text, size_t length)
{
    return memcpy(mem_alloc(length + 1, 1), text, length);
}

char *text_vformat(const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0)
        abort();
    if ((size_t)length < sizeof small)
        return text_copy(small, (size_t)length);

    char *text = mem_alloc((size_t)length + 1, 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *text, const char *other)
{
    return text && other && *text == *other && strcmp(text, other) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_is_hex_id(const char *text)
{
    size_t length = 0;
    while (text &&
           (isdigit((unsigned char)text[length]) || (text[length] >= 'a' && text[length] <= 'f')))
        length++;
    return length == HEX_ID_LENGTH && !text[length];
}

/* On a mismatch only the latest "*" takes one character more, so the work is at most quadratic. */
bool text_matches(const char *text, const char *pattern, char except)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star && *star_end != except) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool text_to_number(const char *text, size_t length, uint64_t max, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] < '0' || text[i] > '9' || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, text[i] - '0', &value))
            return false;
    if (length == 0 || value > max)
        return false;
    *number = value;
    return true;
}

size_t text_bom_length(const char *text)
{
    return text_after(text, "\xef\xbb\xbf") ? 3 : 0;
}

const char *text_safe(const char *text)
{
    char safe[SAFE_LENGTH + sizeof "\\xNN"];
    size_t length = 0;
    for (; *text && length < SAFE_LENGTH; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte >= ' ' && byte <= '~' && byte != '\\')
            safe[length++] = *text;
        else
            length += (size_t)snprintf(safe + length, sizeof safe - length, "\\x%02x", byte);
    }
    return text_format("%.*s%s", (int)length, safe, *text ? "..." : "");
}

const char *text_errno(int number)
{
    switch (number) {
    case ENOENT:
        return "it does not exist";
    case EACCES:
    case EPERM:
        return "access is denied";
    case EISDIR:
        return "a directory is in its place";
    case ENOTDIR:
        return "a file stands where a directory should";
    case ELOOP:
        return "a symbolic link is in the way";
    case EFBIG:
        return "it is larger than 16 MiB";
    case ENOEXEC:
        return "exec format error";
    case EMEDIUMTYPE:
        return "it is not a regular file";
    default:
        return strerror(number);
    }
}

void strings_add(struct strings *list, const char *text)
{
    MEM_APPEND(list->items, list->count) = text;
}

bool strings_contain(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return true;
    return false;
}

struct strings strings_concat(struct strings first, struct strings second)
{
    struct strings joined = {0};
    for (size_t i = 0; i < first.count; i++)
        strings_add(&joined, first.items[i]);
    for (size_t i = 0; i < second.count; i++)
        strings_add(&joined, second.items[i]);
    return joined;
}

struct strings strings_unpack(const char *data, size_t size)
{
    struct strings list = {0};
    for (size_t at = 0; at < size; at += strlen(data + at) + 1)
        strings_add(&list, data + at);
    return list;
}

char **strings_argv(const struct strings *list)
{
    char **argv = mem_alloc(list->count + 1, sizeof *argv);
    for (size_t i = 0; i < list->count; i++)
        argv[i] = text_copy(list->items[i], strlen(list->items[i]));
    return argv;
}

struct strings strings_split(const char *text, char separator)
{
    struct strings parts = {0};
    while (*text) {
        const char *end = strchrnul(text, separator);
        if (end > text)
            strings_add(&parts, text_copy(text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return parts;
}

char *strings_join(const struct strings *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);

    char *joined = mem_alloc(size, 1);
    char *end = joined;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return joined;
}

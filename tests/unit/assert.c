/* Assertions on text and on refusals. */
#include <string.h>

#include "unit.h"

static void fail_at(const char *found, const char *expected, const char *file, int line)
{
    print_error("# expected: %.2000s\n# found: %.2000s\n", expected ? expected : "(none)",
                found ? found : "(none)");
    _fail(file, line);
}

void assert_text_at(const char *text, const char *expected, bool whole, const char *file, int line)
{
    expected = expected ? expand(expected) : NULL;
    bool fits = !text || !expected ? text == expected
                : whole            ? text_equal(text, expected)
                                   : strstr(text, expected) != NULL;
    if (!fits)
        fail_at(text, expected, file, line);
}

static bool is_fit_to_print(const char *message)
{
    for (const char *next = message; *next; next++)
        if (*next < ' ' || *next > '~')
            return false;
    return strstr(message, "; ");
}

static bool is_expected(struct error error, const char *expected)
{
    const char *rest = text_after(expand(expected), error_code_name(error.code));
    return rest && is_fit_to_print(error.message) &&
           (!*rest || strstr(error.message, rest + strlen(": ")));
}

void assert_outcome_at(int result, const char *expected, const char *file, int line)
{
    bool fits = !expected && result >= 0 && errors.count == 0;
    for (size_t i = 0; expected && result < 0 && i < errors.count; i++)
        fits |= is_expected(errors.items[i], expected);
    if (!fits)
        fail_at(text_format("%d, %s", result, errors_format(&errors)), expected, file, line);
    errors = (struct errors){0};
}

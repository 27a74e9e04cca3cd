/* An image's USER. What is accepted must spell the same text again, but for leading zeros. */
#include <string.h>

#include "base/idmap.h"
#include "fuzz.h"
#include "identity/declaration.h"

static void check_half(struct principal principal, const char *text)
{
    REQUIRE(*text && strlen(text) <= DECLARATION_NAME_LIMIT && !strchr("+-", *text));
    for (const char *next = text; *next; next++)
        REQUIRE((unsigned char)*next > ' ' && *next != 0x7f && *next != ':');

    bool digits = !text[strspn(text, "0123456789")];
    REQUIRE(digits == !principal.name);
    while (digits && text[0] == '0' && text[1])
        text++;
    REQUIRE(principal.id <= ID_MAX);
    REQUIRE(text_equal(text, digits ? text_format("%u", principal.id) : principal.name));
}

void fuzz(struct bytes input)
{
    struct errors errors = {0};
    struct declaration declaration;
    int result = declaration_parse(input.data, &declaration, &errors);
    fuzz_check_text(errors_last(&errors));
    if (result < 0) {
        REQUIRE(errors.items[0].code == ERROR_USER_MALFORMED);
        return;
    }

    char *group = text_copy(input.data, input.size);
    check_half(declaration.user, strsep(&group, ":"));
    REQUIRE(declaration.has_group == (group != NULL));
    if (group)
        check_half(declaration.group, group);
}

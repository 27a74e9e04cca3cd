/* A declaration, a passwd file and a group file. They must never yield root, or two answers. */
#include <string.h>

#include "base/mem.h"
#include "fuzz.h"
#include "identity/identity.h"

static struct bytes concatenate(struct bytes first, const char *between, struct bytes second)
{
    size_t size = first.size + strlen(between) + second.size;
    char *data = mem_alloc(size + 1, 1);
    memcpy(stpcpy(mempcpy(data, first.data, first.size), between), second.data, second.size);
    return (struct bytes){data, size};
}

/* Returns 0:0 for a refusal. */
static struct ids resolve(const char *declaration, struct bytes passwd, struct bytes group)
{
    struct accounts accounts = {.root = -1, .skip_added = true, .passwd = passwd, .group = group};
    struct errors errors = {0};
    struct identity identity = {0};
    int result = identity_resolve((struct identity_choice){0},
                                  &(struct engine_info){.declaration = declaration}, &accounts,
                                  &identity, &errors);
    fuzz_check_result(result, &errors);
    REQUIRE(result < 0 || (identity.ids.uid > 0 && identity.ids.uid <= ID_MAX));
    REQUIRE(result < 0 || (identity.ids.gid > 0 && identity.ids.gid <= ID_MAX));
    return identity.ids;
}

static void check_memberships(const char *user, struct bytes group)
{
    struct accounts accounts = {.root = -1, .group = group};
    struct errors errors = {0};
    struct strings gids = {0};
    fuzz_check_result(accounts_memberships(&accounts, user, &gids, &errors), &errors);
    REQUIRE(gids.count == 0 || memmem(group.data, group.size, user, strlen(user)));
}

void fuzz(struct bytes input)
{
    const char *declaration = fuzz_take(&input).data;
    struct bytes passwd = fuzz_take(&input), group = fuzz_take(&input), empty = {"", 0};
    struct ids ids = resolve(declaration, passwd, group), pair;
    check_memberships(declaration, group);

    const char *junk = "\r\n\n# app:x:0:0:::\n+app:x:0:0:::\n-app\n";
    REQUIRE(ids_equal(ids, resolve(declaration, concatenate(passwd, junk, empty),
                                   concatenate(group, junk, empty))));
    if (ids_parse(declaration, &pair) || text_bom_length(passwd.data) ||
        text_bom_length(group.data))
        return;
    struct ids twice =
        resolve(declaration, concatenate(passwd, "\n", passwd), concatenate(group, "\n", group));
    REQUIRE(twice.uid == 0);
}

/*
 * Each line is written anew from fields that the parser has split. Only HOME comes from elsewhere,
 * so it alone must be checked for what would end a field or a line.
 */
#include "identity/account_view.h"

#include <string.h>

#include "base/mem.h"
#include "base/table.h"

static bool fits_in_field(const char *text)
{
    for (; *text; text++)
        if (*text == ':' || (unsigned char)*text < ' ')
            return false;
    return true;
}

static const char *free_name(const struct account_list *list)
{
    struct table taken = {0};
    for (size_t i = 0; i < list->count; i++)
        table_put(&taken, list->items[i].name, list);
    const char *name = "agent";
    for (unsigned number = 2; table_get(&taken, name); number++)
        name = text_format("agent%u", number);
    return name;
}

static struct bytes join_lines(const struct strings *lines)
{
    const char *text = strings_join(lines, "");
    return (struct bytes){text, strlen(text)};
}

static struct bytes write_users(struct account_list users, const struct identity *identity)
{
    if (!accounts_with_uid(&users, identity->ids.uid)) {
        struct account added = {free_name(&users), identity->ids, .comment = "",
                                .shell = "/bin/sh"};
        MEM_APPEND(users.items, users.count) = added;
    }
    struct strings lines = {0};
    for (size_t i = 0; i < users.count; i++) {
        struct account user = users.items[i];
        if (user.ids.uid == identity->ids.uid) {
            user.ids = identity->ids;
            user.home = identity->home;
        }
        strings_add(&lines, text_format("%s:x:%u:%u:%s:%s:%s\n", user.name, user.ids.uid,
                                        user.ids.gid, user.comment, user.home, user.shell));
    }
    return join_lines(&lines);
}

static struct bytes write_groups(const struct account_list *groups, uint32_t gid)
{
    struct strings lines = {0};
    bool found = false;
    for (size_t i = 0; i < groups->count; i++) {
        const struct account *group = &groups->items[i];
        found |= group->ids.gid == gid;
        strings_add(&lines,
                    text_format("%s:x:%u:%s\n", group->name, group->ids.gid, group->members));
    }
    if (!found)
        strings_add(&lines, text_format("%s:x:%u:\n", free_name(groups), gid));
    return join_lines(&lines);
}

int account_view_build(struct accounts *accounts, const struct identity *identity,
                       struct account_view *view, struct errors *errors)
{
    struct account_list users, groups;
    *view = (struct account_view){0};
    if (accounts_list_users(accounts, &users, errors) < 0)
        return -1;
    const struct account *own = accounts_with_uid(&users, identity->ids.uid);
    if (own && text_equal(own->home, identity->home))
        return 0;
    if (!fits_in_field(identity->home))
        return FAIL(
            errors, ERROR_ACCOUNT_FILE,
            "HOME is %s, and with a colon or a control byte it cannot be an account's home; "
            "give HOME a plain path",
            text_safe(identity->home));
    if (accounts_list_groups(accounts, &groups, errors) < 0)
        return -1;
    *view = (struct account_view){write_users(users, identity),
                                  write_groups(&groups, identity->ids.gid)};
    return 0;
}

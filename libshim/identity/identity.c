#include "identity/identity.h"

#include <string.h>

/* No well-formed declaration is longer. */
enum { DECLARATION_LIMIT = 2 * DECLARATION_NAME_LIMIT + 1 };

static bool names_root(struct principal principal)
{
    return principal.name ? text_equal(principal.name, "root") : principal.id == 0;
}

/* Leaves `ids->gid` alone, and returns 0, for a bare UID with no entry. Else 1, or -1. */
static int resolve_user(const struct declaration *declaration, struct accounts *accounts,
                        struct ids *ids, struct errors *errors)
{
    struct principal user = declaration->user;
    ids->uid = user.id;
    if (!user.name && declaration->has_group)
        return 1;

    struct account account;
    int found = accounts_find_user(accounts, user, &account, errors);
    if (found > 0)
        *ids = account.ids;
    if (found == 0 && user.name)
        return FAIL(errors, ERROR_USER_UNKNOWN,
                    "image declares USER %s, but its /etc/passwd has no user %s; add the account, "
                    "or declare a pair of numbers, as in USER 1000:1000",
                    text_safe(declaration->text), text_safe(user.name));
    return found;
}

static int resolve_group(const struct declaration *declaration, struct accounts *accounts,
                         struct ids *ids, struct errors *errors)
{
    struct principal group = declaration->group;
    ids->gid = group.id;
    int found = group.name ? accounts_find_group(accounts, group.name, &ids->gid, errors) : 1;
    if (found == 0)
        return FAIL(errors, ERROR_GROUP_UNKNOWN,
                    "image declares USER %s, but its /etc/group has no group %s; add the group, or "
                    "declare it by number, as in USER %u:%u",
                    text_safe(declaration->text), text_safe(group.name), ids->uid, ids->uid);
    return found;
}

/* Returns 1, or 0 with GID 0 if nothing gives the group, or -1. */
static int resolve_pair(const struct declaration *declaration, struct accounts *accounts,
                        struct ids *ids, struct errors *errors)
{
    *ids = (struct ids){0, 0};
    int result = resolve_user(declaration, accounts, ids, errors);
    if (result < 0 || !declaration->has_group)
        return result;
    return resolve_group(declaration, accounts, ids, errors);
}

/* The end of a refusal of root: the flag that this engine has for doing without idshim. */
static const char *advise_bypass(const struct engine_info *engine)
{
    return engine->bypass
               ? text_format(" (for a trusted image, use --runtime %s)", text_safe(engine->bypass))
               : "";
}

static int refuse_missing(const struct engine_info *engine, struct errors *errors)
{
    return FAIL(errors, ERROR_USER_MISSING,
                "image declares no USER, so it would run as root; add a line such as USER "
                "1000:1000, or use fixed mode%s%s",
                advise_bypass(engine),
                engine->has_pods ? "; for a pod's infra container, use --infra=false" : "");
}

/* `uid` is the user's, if only the group is root's; else 0. */
static int refuse_root(const struct engine_info *engine, uint32_t uid, struct errors *errors)
{
    uint32_t example = uid ? uid : 1000;
    return FAIL(
        errors, ERROR_USER_ROOT,
        "image declares USER %s, which has %s; declare %s, as in USER %u:%u%s, or use fixed "
        "mode%s",
        text_safe(engine->declaration), uid ? "root's group, GID 0" : "UID 0",
        uid ? "another group" : "another user", example, example,
        engine->request == REQUEST_UNKNOWN ? " (a bundle does so in process.user)" : "",
        advise_bypass(engine));
}

static int resolve_declared(const struct engine_info *engine, struct accounts *accounts,
                            struct identity *identity, struct errors *errors)
{
    const char *text = engine->declaration;
    if (!*text)
        return refuse_missing(engine, errors);
    struct declaration declaration;
    if (declaration_parse(text, &declaration, errors) < 0)
        return -1;
    if (names_root(declaration.user))
        return refuse_root(engine, 0, errors);
    if (declaration.has_group && names_root(declaration.group))
        declaration.group = (struct principal){NULL, 0};

    struct ids ids;
    int result = resolve_pair(&declaration, accounts, &ids, errors);
    if (result < 0)
        return -1;
    if (result == 0)
        return FAIL(errors, ERROR_GROUP_REQUIRED,
                    "image declares USER %u, which has no entry in its /etc/passwd; declare a "
                    "group too, as in USER %u:%u",
                    ids.uid, ids.uid, ids.uid);
    if (ids.uid == 0 || ids.gid == 0)
        return refuse_root(engine, ids.uid, errors);
    identity->ids = ids;
    identity->presentation_user = declaration.user.name;
    return 0;
}

int identity_resolve(struct identity_choice choice, const struct engine_info *engine,
                     struct accounts *accounts, struct identity *identity, struct errors *errors)
{
    struct identity resolved = {
        .source = choice.source,
        .image_id = engine->image_id,
        /* Fixed mode runs any image, and the declaration must fit in a variable. */
        .declaration = strlen(engine->declaration) <= DECLARATION_LIMIT ? engine->declaration : "",
        .ids = choice.ids,
    };
    if (choice.source != IDENTITY_FIXED &&
        resolve_declared(engine, accounts, &resolved, errors) < 0)
        return -1;
    if (!resolved.presentation_user)
        resolved.presentation_user = text_format("%u", resolved.ids.uid);
    *identity = resolved;
    return 0;
}

bool identity_engine_default(const char *declaration, struct accounts *accounts, struct ids *ids)
{
    struct declaration parsed;
    return declaration_parse(*declaration ? declaration : "0:0", &parsed, NULL) == 0 &&
           resolve_pair(&parsed, accounts, ids, NULL) >= 0;
}

const char *identity_chooser(const struct identity *identity)
{
    return identity->source == IDENTITY_FIXED ? "fixed mode" : "the image";
}

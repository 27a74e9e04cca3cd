#include "clients/client.h"

#include <stdlib.h>

#include "base/host.h"
#include "base/path.h"

const struct client_type *const client_types[] = {&client_docker, &client_podman, NULL};

const struct client_type *client_type_named(const char *name)
{
    const struct client_type *const *type = client_types;
    while (*type && !text_equal((*type)->name, name))
        type++;
    return *type;
}

static int open_named(const char *name, struct client *client, struct errors *errors)
{
    const struct client_type *type = client_type_named(name);
    const char *program = type ? host_find_program(name) : NULL;
    if (!program)
        return FAIL(errors, ERROR_INSTALL_BROKEN,
                    "%s is not installed; install it, or put it on PATH", name);
    *client = (struct client){.type = type};
    strings_add(&client->prefix, program);
    return type->connect ? type->connect(client, errors) : 0;
}

int client_open(const char *name, struct client *client, struct errors *errors)
{
    if (name)
        return open_named(name, client, errors);
    struct errors silent = {0};
    for (const struct client_type *const *type = client_types; *type; type++) {
        if (!host_find_program((*type)->name))
            continue;
        if (open_named((*type)->name, client, &silent) == 0)
            return 0;
        if ((*type)->chosen_by && getenv((*type)->chosen_by))
            break;
    }
    if (errors_append(errors, &silent) < 0)
        return -1;
    return FAIL(errors, ERROR_INSTALL_BROKEN,
                "neither docker nor podman is installed; install one, or put it on PATH");
}

struct reply client_run(const struct client *client, struct strings arguments)
{
    return spawn_run(strings_concat(client->prefix, arguments));
}

int client_fail(const struct client *client, const char *action, const struct reply *reply,
                struct errors *errors)
{
    return FAIL(errors, ERROR_ENGINE_UNREADABLE, "%s cannot %s: %s", client->type->name, action,
                child_error_line(reply));
}

const char *client_field(struct json *object, const char *key)
{
    const char *text = json_string(json_lookup(object, key));
    return text ? text : "";
}

bool client_is_idshim(const char *runtime)
{
    const char *name = runtime ? path_base(path_clean(runtime)) : NULL;
    return text_equal(name, "idshim") || text_after(name, "idshim-");
}

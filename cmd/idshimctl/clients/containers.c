#include "clients/containers.h"

#include <string.h>

#include "base/clock.h"

/* Keeps the command line and the answer well within their limits. */
enum { INSPECT_BATCH = 100 };

static struct engine_container describe(const struct client *client, struct json *json)
{
    struct engine_container container = {
        .json = json,
        .id = client_field(json, "Id"),
        .name = client_field(json, "Name"),
        .image = client_field(json_lookup(json, "Config"), "Image"),
        .state = client_field(json_lookup(json, "State"), "Status"),
    };
    clock_parse(client_field(json, "Created"), &container.created);
    client->type->describe(client, &container);
    container.under_idshim |= client_is_idshim(container.runtime);
    return container;
}

static bool failed_on_absence(const struct reply *reply)
{
    return strcasestr(reply->err, "no such container") != NULL;
}

/* Containers that do not exist, or no longer do, are left out. */
static int inspect(const struct client *client, struct strings words, struct containers *containers,
                   struct errors *errors)
{
    struct reply reply =
        client_run(client, strings_concat(WORDS("container", "inspect", "--"), words));
    struct json *list = json_array(json_parse(reply.out, NULL));
    if ((!reply.ok || !list) && !failed_on_absence(&reply))
        return client_fail(client, "inspect containers", &reply, errors);
    for (size_t i = 0; i < json_count(list); i++)
        MEM_APPEND(containers->items, containers->count) = describe(client, json_at(list, i));
    return 0;
}

int containers_find(const struct client *client, const char *word,
                    struct engine_container *container, struct errors *errors)
{
    struct containers found = {0};
    int result = inspect(client, WORDS(word), &found, errors);
    *container = found.count > 0 ? found.items[0] : (struct engine_container){0};
    return result;
}

int containers_list(const struct client *client, struct containers *containers,
                    struct errors *errors)
{
    *containers = (struct containers){0};
    struct reply reply = client_run(client, WORDS("ps", "--all", "--quiet", "--no-trunc"));
    if (!reply.ok)
        return client_fail(client, "list containers", &reply, errors);

    struct strings ids = strings_split(reply.out.data, '\n');
    for (size_t done = 0; done < ids.count; done += INSPECT_BATCH) {
        size_t left = ids.count - done;
        struct strings batch = {ids.items + done, left < INSPECT_BATCH ? left : INSPECT_BATCH};
        if (inspect(client, batch, containers, errors) < 0)
            return -1;
    }
    return 0;
}

int containers_remove(const struct client *client, const char *word, struct errors *errors)
{
    struct reply reply = client_run(client, WORDS("rm", "--force", "--volumes", word));
    if (reply.ok || failed_on_absence(&reply))
        return 0;
    return client_fail(client, text_format("remove the container %s", word), &reply, errors);
}

#include "container.h"

#include <string.h>

#include "base/clock.h"
#include "base/path.h"

/* Keeps the command line and the answer well within their limits. */
enum { INSPECT_BATCH = 100 };

static const char *field(struct json *object, const char *key)
{
    const char *text = json_string(json_lookup(object, key));
    return text ? text : "";
}

static void describe_docker(const struct client *client, struct container *container)
{
    const char *name = text_after(container->name, "/");
    container->name = name ? name : container->name;
    container->runtime = field(json_lookup(container->json, "HostConfig"), "Runtime");
    container->under_idshim = client_is_idshim(client_docker_runtime(client, container->runtime));
    container->directory =
        text_format("%s/containers/%s", field(client->info, "DockerRootDir"), container->id);
}

static void describe_podman(struct container *container)
{
    /* The bundle. With a transient store, it is not the static directory. */
    const char *spec = field(container->json, "OCIConfigPath");
    container->directory = *spec ? path_parent(spec, 1) : field(container->json, "StaticDir");
    container->runtime = field(container->json, "OCIRuntime");
}

static struct container describe(const struct client *client, struct json *json)
{
    struct container container = {
        .json = json,
        .id = field(json, "Id"),
        .name = field(json, "Name"),
        .image = field(json_lookup(json, "Config"), "Image"),
        .state = field(json_lookup(json, "State"), "Status"),
    };
    clock_parse(field(json, "Created"), &container.created);
    if (client->docker)
        describe_docker(client, &container);
    else
        describe_podman(&container);
    container.under_idshim |= client_is_idshim(container.runtime);
    return container;
}

static bool failed_on_absence(const struct reply *reply)
{
    return strcasestr(reply->err, "no such container") != NULL;
}

/* Containers that do not exist, or no longer do, are left out. */
static const char *inspect(const struct client *client, struct strings words,
                           struct containers *containers)
{
    struct reply reply =
        client_run(client, strings_concat(WORDS("container", "inspect", "--"), words));
    const char *problem;
    struct json *list = json_array(json_parse(reply.out, &problem));
    if ((!reply.ok || !list) && !failed_on_absence(&reply))
        return client_failure(client, "inspect containers", &reply);
    for (size_t i = 0; i < json_count(list); i++)
        MEM_APPEND(containers->items, containers->count) = describe(client, json_at(list, i));
    return NULL;
}

const char *container_find(const struct client *client, const char *word,
                           struct container *container)
{
    struct containers found = {0};
    const char *problem = inspect(client, WORDS(word), &found);
    *container = found.count > 0 ? found.items[0] : (struct container){0};
    return problem;
}

const char *container_list(const struct client *client, struct containers *containers)
{
    *containers = (struct containers){0};
    struct reply reply = client_run(client, WORDS("ps", "--all", "--quiet", "--no-trunc"));
    if (!reply.ok)
        return client_failure(client, "list containers", &reply);

    struct strings ids = strings_split(reply.out.data, '\n');
    const char *problem = NULL;
    for (size_t done = 0; !problem && done < ids.count; done += INSPECT_BATCH) {
        size_t left = ids.count - done;
        struct strings batch = {ids.items + done, left < INSPECT_BATCH ? left : INSPECT_BATCH};
        problem = inspect(client, batch, containers);
    }
    return problem;
}

const char *container_remove(const struct client *client, const char *word)
{
    struct reply reply = client_run(client, WORDS("rm", "--force", "--volumes", word));
    if (reply.ok || failed_on_absence(&reply))
        return NULL;
    return client_failure(client, text_format("remove the container %s", word), &reply);
}

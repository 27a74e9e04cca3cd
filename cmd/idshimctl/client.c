#include "client.h"

#include <stdlib.h>

#include "base/host.h"
#include "base/path.h"

static const char *read_docker_info(struct client *client)
{
    struct reply reply = client_run(client, WORDS("info", "--format", "{{json .}}"));
    const char *problem;
    client->info = json_parse(reply.out, &problem);
    const char *root = json_string(json_lookup(client->info, "DockerRootDir"));
    if (root && *root)
        return NULL;

    /* Some clients exit with 0, and put the reason in their JSON. */
    struct strings reasons = json_strings(json_lookup(client->info, "ServerErrors"));
    return text_format("Docker's daemon does not answer (%s); start it, or check DOCKER_HOST and "
                       "your access to its socket",
                       reasons.count > 0 ? reasons.items[0] : child_complaint(&reply));
}

static const char *open_named(const char *name, struct client *client)
{
    const char *program = host_find_program(name);
    if (!program)
        return text_format("%s is not installed; install it, or put it on PATH", name);
    *client = (struct client){.name = name, .docker = text_equal(name, "docker")};
    strings_add(&client->prefix, program);
    return client->docker ? read_docker_info(client) : NULL;
}

const char *client_open(const char *name, struct client *client)
{
    if (name)
        return open_named(name, client);
    bool has_podman = host_find_program("podman") != NULL;
    if (!host_find_program("docker"))
        return has_podman
                   ? open_named("podman", client)
                   : "neither docker nor podman is installed; install one, or put it on PATH";

    const char *problem = open_named("docker", client);
    return problem && has_podman && !getenv("DOCKER_HOST") ? open_named("podman", client) : problem;
}

struct reply client_run(const struct client *client, struct strings arguments)
{
    return spawn_run(strings_concat(client->prefix, arguments));
}

const char *client_failure(const struct client *client, const char *action,
                           const struct reply *reply)
{
    return text_format("%s cannot %s: %s", client->name, action, child_complaint(reply));
}

const char *client_docker_runtime(const struct client *client, const char *name)
{
    struct json *runtime = json_lookup(json_lookup(client->info, "Runtimes"), name);
    return json_string(json_lookup(runtime, "path"));
}

bool client_docker_is_rootless(const struct client *client)
{
    struct strings traits = json_strings(json_lookup(client->info, "SecurityOptions"));
    return strings_contain(&traits, "name=rootless");
}

bool client_is_idshim(const char *runtime)
{
    const char *name = runtime ? path_base(path_clean(runtime)) : NULL;
    return text_equal(name, "idshim") || text_after(name, "idshim-");
}

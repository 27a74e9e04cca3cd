#include "base/host.h"
#include "base/path.h"
#include "clients/client.h"
#include "clients/podman_conf.h"
#include "common/edit.h"

static void podman_describe(const struct client *client, struct engine_container *container)
{
    (void)client;
    /* The bundle. With a transient store, it is not the static directory. */
    const char *spec = client_field(container->json, "OCIConfigPath");
    container->directory =
        *spec ? path_parent(spec, 1) : client_field(container->json, "StaticDir");
    container->runtime = client_field(container->json, "OCIRuntime");
}

/* Podman takes a path too, so it needs no setup. */
static int podman_use_runtime(struct client *client, const char *name, const char *config,
                              struct strings *flags, struct errors *errors)
{
    (void)flags;
    const char *runtime = text_equal(name, "idshim") ? host_sibling("idshim") : name;
    if (!runtime)
        return FAIL(errors, ERROR_INSTALL_BROKEN,
                    "idshim is missing from beside idshimctl; install idshim again");
    strings_add(&client->prefix, text_format("--runtime=%s", runtime));
    if (config)
        strings_add(&client->prefix, text_format("--runtime-flag=idshim-config=%s", config));
    return 0;
}

static int podman_read_registration(const struct client *client, struct registration *registration,
                                    struct errors *errors)
{
    (void)client;
    if (podman_conf_check(errors) < 0)
        return -1;
    struct strings defaults = podman_conf_get(PODMAN_RUNTIME, NULL).values;
    registration->as_default = strings_contain(&defaults, "idshim");
    /* Podman takes the first of the paths that exists. */
    struct strings paths = podman_conf_get(PODMAN_IDSHIM, NULL).values;
    for (size_t i = 0; i < paths.count; i++)
        if (!registration->program || !file_may_exist(registration->program))
            registration->program = paths.items[i];

    struct strings logging = podman_conf_get(PODMAN_JSON_RUNTIMES, NULL).values;
    if (!strings_contain(&logging, "idshim"))
        registration->warning = "runtime_supports_json lacks idshim, so a refusal can get lost";
    struct strings directories = podman_conf_get(PODMAN_HOOK_DIRECTORIES, NULL).values;
    for (size_t i = 0; i < directories.count; i++)
        if (file_may_exist(path_join(directories.items[i], PODMAN_HOOK_NAME)))
            registration->hook_file = path_join(directories.items[i], PODMAN_HOOK_NAME);
    return 0;
}

/* Where idshim is the default, Podman cannot be asked what it would be otherwise. */
static const char *former_runtime(void)
{
    const char *drop_in = edit_engine_path("containers/containers.conf.d/idshim.conf");
    struct strings chosen = podman_conf_get(PODMAN_RUNTIME, drop_in).values;
    if (chosen.count > 0 && !client_is_idshim(chosen.items[0]))
        return chosen.items[0];
    return host_find_program("crun") ? "crun" : "runc";
}

static struct engine_defaults podman_read_defaults(const struct client *client)
{
    struct reply reply = client_run(client, WORDS("info", "--format=json"));
    struct json *host = json_lookup(json_parse(reply.out, NULL), "host");
    const char *program = json_string(json_lookup(json_lookup(host, "ociRuntime"), "path"));
    return (struct engine_defaults){
        .cgroup_driver = json_string(json_lookup(host, "cgroupManager")),
        .cgroup_version = text_after(json_string(json_lookup(host, "cgroupVersion")), "v"),
        .runtime = client_is_idshim(program) ? former_runtime() : program,
    };
}

const struct client_type client_podman = {
    .name = "podman",
    .create_verb = "init",
    .unshare_verb = "unshare",
    .entrypoint_may_be_json = true,
    .describe = podman_describe,
    .use_runtime = podman_use_runtime,
    .read_registration = podman_read_registration,
    .read_defaults = podman_read_defaults,
};

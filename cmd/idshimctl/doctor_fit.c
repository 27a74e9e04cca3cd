/* How an engine would run containers without idshim. */
#include "base/host.h"
#include "base/path.h"
#include "doctor.h"
#include "podman_conf.h"
#include "setup.h"

struct habits {
    const char *cgroup_driver;
    const char *cgroup_version;
    const char *runtime; /* a name or a path; NULL if it is unknown */
};

static struct habits docker_habits(const struct client *client)
{
    const char *name = json_string(json_lookup(client->info, "DefaultRuntime"));
    const char *program = name ? client_docker_runtime(client, name) : NULL;
    return (struct habits){
        .cgroup_driver = json_string(json_lookup(client->info, "CgroupDriver")),
        .cgroup_version = json_string(json_lookup(client->info, "CgroupVersion")),
        .runtime = client_is_idshim(name) || client_is_idshim(program) ? "runc" : program,
    };
}

/* Where idshim is the default, Podman cannot be asked what it would be otherwise. */
static const char *podman_former_runtime(void)
{
    const char *drop_in = edit_engine_path("containers/containers.conf.d/idshim.conf");
    struct strings chosen = podman_conf_get(PODMAN_RUNTIME, drop_in).values;
    if (chosen.count > 0 && !client_is_idshim(chosen.items[0]))
        return chosen.items[0];
    return host_find_program("crun") ? "crun" : "runc";
}

static struct habits podman_habits(const struct client *client)
{
    const char *problem;
    struct reply reply = client_run(client, WORDS("info", "--format=json"));
    struct json *host = json_lookup(json_parse(reply.out, &problem), "host");
    const char *program = json_string(json_lookup(json_lookup(host, "ociRuntime"), "path"));
    return (struct habits){
        .cgroup_driver = json_string(json_lookup(host, "cgroupManager")),
        .cgroup_version = text_after(json_string(json_lookup(host, "cgroupVersion")), "v"),
        .runtime = client_is_idshim(program) ? podman_former_runtime() : program,
    };
}

void doctor_engine_fit(struct exam *exam, const struct client *client)
{
    struct habits habits = client->docker ? docker_habits(client) : podman_habits(client);
    const char *check = text_format("%s cgroups", client->name);
    if (habits.cgroup_driver && habits.cgroup_version)
        doctor_say(exam, check, HEALTH_OK, "driver %s, cgroup v%s", habits.cgroup_driver,
                   habits.cgroup_version);
    else
        doctor_say(exam, check, HEALTH_WARN, "the driver is unknown; see why %s info fails",
                   client->name);

    const char *own = habits.runtime ? host_find_program(habits.runtime) : NULL;
    if (own && exam->runtime && !file_same(own, exam->runtime))
        doctor_say(exam, text_format("%s runtime", client->name), HEALTH_WARN,
                   "idshim hands off to %s, but %s would have used %s; to keep that, set "
                   "\"runtime\" to \"%s\"",
                   exam->runtime, client->name, own, own);
}

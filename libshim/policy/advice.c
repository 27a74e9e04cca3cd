/*
 * The grant that a refusal prints. People paste it without a second look, so it must be valid, make
 * the job work, and never hand over the host.
 */
#include <string.h>
#include <sys/stat.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/path.h"
#include "policy/checks.h"
#include "json/json.h"

#define ENGINE_DATA "the images, volumes and sockets of every container"
#define PROGRAMS "the host's programs and libraries"

/* A directory that holds one of these is never offered. `below` says what of its content is not. */
static const struct system_path {
    const char *path;
    enum { BELOW_NONE, BELOW_WRITING, BELOW_ALL } below;
    const char *content;
} system_paths[] = {
    {"/etc", BELOW_WRITING, "the host's configuration"},
    {"/usr", BELOW_WRITING, PROGRAMS},
    {"/usr/bin", BELOW_WRITING, PROGRAMS},
    {"/usr/sbin", BELOW_WRITING, PROGRAMS},
    {"/usr/lib", BELOW_WRITING, PROGRAMS},
    {"/usr/lib64", BELOW_WRITING, PROGRAMS},
    {"/bin", BELOW_WRITING, PROGRAMS},
    {"/sbin", BELOW_WRITING, PROGRAMS},
    {"/lib", BELOW_WRITING, PROGRAMS},
    {"/lib64", BELOW_WRITING, PROGRAMS},
    {"/boot", BELOW_WRITING, "the host's kernel"},
    {"/proc", BELOW_ALL, "the host's processes"},
    {"/sys", BELOW_ALL, "the kernel's settings"},
    {"/dev", BELOW_NONE, "the host's devices"},
    {"/home", BELOW_NONE, "every user's home"},
    {"/root", BELOW_NONE, "root's home"},
    {"/run", BELOW_NONE, "the sockets of the host's services"},
    {"/run/user", BELOW_NONE, "the sockets of every user's services"},
    {"/var/lib", BELOW_NONE, "the data of the host's services"},
    {"/var/log", BELOW_NONE, "the host's logs"},
    {"/etc/idshim", BELOW_ALL, "idshim's configuration"},
    {"/run/idshim", BELOW_ALL, "idshim's records"},
    {"/var/lib/docker", BELOW_ALL, ENGINE_DATA},
    {"/var/lib/containerd", BELOW_ALL, ENGINE_DATA},
    {"/var/lib/containers", BELOW_ALL, ENGINE_DATA},
    {"/run/docker", BELOW_ALL, ENGINE_DATA},
    {"/run/containerd", BELOW_ALL, ENGINE_DATA},
    {"/run/containers", BELOW_ALL, ENGINE_DATA},
};

static const char *const engine_sockets[] = {
    "docker.sock", "podman.sock",    "containerd.sock",
    "crio.sock",   "buildkitd.sock", "podman/podman.sock",
};

static bool exposes_engine_socket(const char *path)
{
    for (size_t i = 0; i < ARRAY_SIZE(engine_sockets); i++) {
        struct stat status;
        const char *socket = text_equal(path_base(path), engine_sockets[i])
                                 ? path
                                 : path_join(path, engine_sockets[i]);
        if (stat(socket, &status) == 0 && S_ISSOCK(status.st_mode))
            return true;
    }
    return false;
}

/* What a grant for the request would hand over, if that is too much to offer; else NULL. */
static const char *danger_of(const struct check_context *context, struct access_request request)
{
    if (request.volume || request.device)
        return NULL;
    if (text_equal(request.path, "/"))
        return "the whole host";
    if (exposes_engine_socket(request.path))
        return "a container engine's socket, and so all of that engine's rights";
    const char *storage = context->engine->storage ? path_real(context->engine->storage) : NULL;
    if (storage && path_overlaps(request.path, storage))
        return ENGINE_DATA;

    for (size_t i = 0; i < ARRAY_SIZE(system_paths); i++) {
        const struct system_path *system = &system_paths[i];
        bool closed =
            system->below == BELOW_ALL || (system->below == BELOW_WRITING && request.writes);
        if (path_within(system->path, request.path) ||
            (closed && path_within(request.path, system->path)))
            return system->content;
    }
    return NULL;
}

/* Gives the grant an owner where the job needs one. Returns what else the operator must know. */
static const char *add_owner(const struct check_context *context, struct access_request request,
                             struct json *grant)
{
    const struct mapping *mapping = &context->verdict->mapping;
    struct stat status;
    if (request.device || request.unmappable || stat(request.path, &status) < 0 ||
        status.st_uid == mapping->agent.uid)
        return "";
    bool open = status.st_mode & (request.writes ? S_IWOTH : S_IROTH);
    bool users = status.st_uid != 0 && status.st_uid != mapping->root.uid;
    /* "owner" takes no group 0, and only root can make an ID-mapped mount. */
    if (!users || status.st_gid == 0 || status.st_uid > ID_MAX || status.st_gid > ID_MAX ||
        host_rootless())
        return open ? ""
                    : text_format(" give it to %u:%u (%s), and", mapping->agent.uid,
                                  mapping->agent.gid,
                                  host_rootless() ? "podman unshare chown, or its like" : "chown");
    json_set_string(grant, "owner", text_format("%u:%u", status.st_uid, status.st_gid));
    return " (with crun, or runc 1.2 or later, behind idshim)";
}

/* Returns its JSON. `also` is what else the operator must know. */
static const char *make_grant(const struct check_context *context, struct access_request request,
                              struct ids ids, const char **also)
{
    enum grant_kind kind = request.volume   ? GRANT_VOLUME
                           : request.device ? GRANT_DEVICE
                                            : GRANT_PATH;
    struct json *grant = json_new_object();
    json_set_string(grant, config_grant_key(kind), request.volume ? request.volume : request.path);
    json_set_string(grant, "access", request.writes ? "rw" : "ro");
    json_set(grant, "identities", json_new_strings(&WORDS(text_format("%u:%u", ids.uid, ids.gid))));
    *also = add_owner(context, request, grant);
    return json_write_ascii(grant);
}

void grants_attach(struct check_context *context)
{
    struct error *error = errors_latest(context->errors);
    if (error)
        error->grant = context->advised_grant;
    context->advised_grant = NULL;
}

const char *grants_advise(struct check_context *context, struct access_request request)
{
    if (context->engine->creator_maps)
        return "no grant applies under ID maps that the creator chose, so leave out --userns and "
               "--uidmap, or use fixed mode";

    struct access_request reading = request;
    reading.writes = false;
    const char *instead = "use fixed mode";
    if (grants_find(context, reading))
        instead = request.device ? "ask only to read it (:r)" : "mount it read-only (:ro)";

    if (!request.path)
        return text_format(
            "%s, or have the operator make a node for it on the host, and grant that", instead);
    const char *danger = danger_of(context, request);
    if (danger)
        return text_format("no grant is offered, since it would hand over %s; leave it out, or "
                           "copy what the job needs to a directory of its own",
                           danger);
    const char *also;
    const struct identity *grantee = context->offered ? context->offered : context->identity;
    if (grantee)
        context->advised_grant = make_grant(context, request, grantee->ids, &also);
    if (!context->identity)
        return text_format("%s, or correct the image's USER, and the next refusal will print a "
                           "grant for that identity",
                           instead);
    const char *grant = make_grant(context, request, context->identity->ids, &also);
    return text_format("%s, or have the operator%s add to \"grants\": %s", instead, also, grant);
}

#include "dossier.h"

#include <errno.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"
#include "identity/record.h"

/* Returns 0, or -1 and errno. */
static int read_directly(const char *directory, struct dossier *dossier)
{
    /* Or a record that is merely out of reach would pass for an absent or a damaged one. */
    if (access(directory, X_OK) < 0)
        return -1;
    const char *state_directory = path_join(directory, "idshim");
    enum record_presence presence = record_find(state_directory);
    struct errors errors = {0};
    *dossier = (struct dossier){.standing = STANDING_MANAGED};
    if (presence != RECORD_PRESENT)
        dossier->standing = presence == RECORD_LEGACY ? STANDING_LEGACY : STANDING_FOREIGN;
    else if (record_load(state_directory, &dossier->identity, &errors) < 0)
        *dossier = (struct dossier){STANDING_DAMAGED, .damage = errors.items[0].message};
    return 0;
}

struct json *dossier_describe(const char *directory)
{
    struct dossier dossier;
    if (read_directly(directory, &dossier) < 0)
        return NULL;
    struct json *json = json_new_object();
    json_set_number(json, "standing", dossier.standing);
    json_set_string(json, "damage", dossier.damage);
    if (dossier.standing == STANDING_MANAGED)
        json_set(json, "identity", record_json(&dossier.identity));
    return json;
}

/* Under --userns, rootless Podman gives the directory to one of the user's subordinate IDs. */
static bool read_through_podman(const struct client *client, const char *directory,
                                struct dossier *dossier)
{
    const char *self = path_real("/proc/self/exe"), *problem;
    if (client->docker || !host_rootless() || !self)
        return false;
    struct reply reply = client_run(client, WORDS("unshare", self, DOSSIER_PRINT, directory));
    struct json *json = json_parse(reply.out, &problem);
    *dossier = (struct dossier){
        .standing = (enum standing)json_number(json_get(json, "standing"), STANDING_DAMAGED),
        .damage = json_string(json_get(json, "damage")),
    };
    return reply.ok && json &&
           (dossier->standing != STANDING_MANAGED ||
            !record_read(json_get(json, "identity"), &dossier->identity));
}

const char *dossier_read(const struct client *client, const struct container *container,
                         const struct config *config, struct dossier *dossier)
{
    int reason = read_directly(container->directory, dossier) < 0 ? errno : 0;
    if (reason && !(reason == EACCES && read_through_podman(client, container->directory, dossier)))
        return text_format("cannot read %s: %s; run idshimctl on the engine's host, as the user "
                           "that the engine runs as",
                           container->directory, text_errno(reason));

    bool old = container->created > 0 && container->created < config->enforce_since;
    if (dossier->standing == STANDING_FOREIGN && container->under_idshim)
        dossier->standing = old ? STANDING_LEGACY : STANDING_PENDING;
    return NULL;
}

const char *standing_name(enum standing standing)
{
    static const char *const names[] = {
        [STANDING_FOREIGN] = "foreign", [STANDING_PENDING] = "pending",
        [STANDING_MANAGED] = "managed", [STANDING_LEGACY] = "legacy",
        [STANDING_DAMAGED] = "damaged",
    };
    return names[standing];
}

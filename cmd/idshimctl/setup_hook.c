/*
 * A hook file that fires always, and overrides the package's. By default Podman reads no directory
 * that is the operator's, so a drop-in adds one. It is idshim's own: adding oci/hooks.d would also
 * wake whatever other hooks lie there.
 */
#include <time.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/path.h"
#include "dossier.h"
#include "podman_conf.h"
#include "setup.h"

static const char *format_now(void)
{
    int64_t now = clock_now();
    time_t seconds = now / CLOCK_SECOND;
    struct tm fields;
    char date[sizeof "YYYY-MM-DDTHH:MM:SS"];
    size_t length = strftime(date, sizeof date, "%FT%T", gmtime_r(&seconds, &fields));
    return text_format("%.*s.%06dZ", (int)length, date, (int)(now % CLOCK_SECOND / 1000));
}

struct census {
    bool affected;          /* the hook would judge a container that was made without it */
    struct strings pending; /* idshim's own, which a later enforce_since would let off */
};

static const char *take_census(const struct config *config, struct census *census)
{
    struct client client;
    struct containers containers;
    const char *problem = client_open("podman", &client);
    if (problem || (problem = container_list(&client, &containers)))
        return problem;

    /* Root's hook fires for rootless users too, whose containers we cannot see. */
    *census = (struct census){.affected = !config->enforce_since && !host_rootless()};
    for (size_t i = 0; i < containers.count; i++) {
        const struct container *container = &containers.items[i];
        struct dossier dossier;
        if ((problem = dossier_read(&client, container, config, &dossier)))
            return problem;
        census->affected |=
            dossier.standing == STANDING_FOREIGN && container->created >= config->enforce_since;
        if (dossier.standing == STANDING_PENDING)
            strings_add(&census->pending, container->name);
    }
    return NULL;
}

static enum status set_enforce_since(const struct options *options, const struct config *config,
                                     struct plan *plan)
{
    /* A rootless user's own file replaces the host's, so it starts as a copy. */
    const char *own = options->choice.path ? config->path
                      : host_rootless()    ? host_home_path(".config/idshim/config.json")
                                           : "/etc/idshim/config.json";
    struct edit edit, source;
    struct json *json;
    const char *problem = own ? edit_open(own, &edit) : "HOME is not set; set it";
    if (problem || (problem = edit_open(config->path ? config->path : own, &source)) ||
        (problem = edit_parse(&source, &json)))
        return complain(STATUS_ERROR, "%s", problem);

    const char *now = format_now();
    json_set_string(json, "enforce_since", now);
    edit_set_json(&edit, json);
    MEM_APPEND(plan->edits, plan->count) = edit;
    strings_add(&plan->notes,
                text_format("enforce_since is %s: older containers stay untouched.", now));
    return STATUS_FINE;
}

static enum status spare_existing(const struct options *options, const struct config *config,
                                  struct plan *plan)
{
    struct census census;
    const char *problem = take_census(config, &census);
    if (problem)
        return complain(STATUS_ERROR, "%s", problem);
    if (!census.affected)
        return STATUS_FINE;
    if (census.pending.count > 0)
        return complain(STATUS_REFUSED,
                        "the hook needs enforce_since, which would exempt these containers that "
                        "idshim has not yet let start: %s; start or remove them first",
                        text_safe(strings_join(&census.pending, ", ")));
    return set_enforce_since(options, config, plan);
}

/* `config` is the file to pass on, or NULL. */
static const char *hook_text(const char *program, const char *config)
{
    struct json *json = json_new_object();
    json_set_string(json, "version", "1.0.0");
    struct json *hook = json_ensure(json, "hook", JSON_OBJECT);
    json_set_string(hook, "path", program);
    json_set(
        hook, "args",
        json_new_strings(config ? &WORDS("idshim-hook", "--idshim-config", config, "createRuntime")
                                : &WORDS("idshim-hook", "createRuntime")));
    json_set(json_ensure(json, "when", JSON_OBJECT), "always", json_new_boolean(true));
    json_set(json, "stages", json_new_strings(&WORDS("createRuntime")));
    return json_write_pretty(json).data;
}

static const char *drop_in_text(const char *drop_in, const char *hook_file)
{
    return text_format(
        SETUP_DROP_IN_HEADER "[engine]\n%s",
        setup_extend_list(drop_in, PODMAN_HOOK_DIRECTORIES, path_parent(hook_file, 1)));
}

static enum status add(const struct options *options, const char *drop_in, const char *hook_file,
                       struct plan *plan)
{
    /* With a bad configuration, the hook would refuse every container on the host. */
    struct config config;
    struct errors errors = {0};
    if (config_load(options->choice, &config, &errors) < 0)
        return complain_of(&errors);
    const char *program = setup_program("idshim-hook");
    if (!program || setup_check_last_word(drop_in, PODMAN_HOOK_DIRECTORIES) != STATUS_FINE)
        return STATUS_ERROR;

    bool installed = file_may_exist(drop_in) && file_may_exist(hook_file);
    enum status status = installed ? STATUS_FINE : spare_existing(options, &config, plan);
    if (status == STATUS_FINE)
        status = setup_own_file(
            hook_file, hook_text(program, options->choice.path ? config.path : NULL), plan);
    if (status == STATUS_FINE)
        status = setup_own_file(drop_in, drop_in_text(drop_in, hook_file), plan);
    strings_add(&plan->notes, "The hook alone is only a gate at start: no workspace, no filter, "
                              "and no say over exec.");
    return status;
}

enum status setup_hook(const struct options *options, struct plan *plan)
{
    const char *drop_in = setup_drop_in("idshim-hook.conf");
    const char *hook_file = edit_engine_path("containers/oci/idshim-hooks.d/" PODMAN_HOOK_NAME);
    if (!drop_in)
        return STATUS_ERROR;
    strings_add(&plan->notes, text_format(SETUP_PODMAN_RELOAD, host_rootless() ? "--user " : ""));
    if (!options->undo)
        return add(options, drop_in, hook_file, plan);
    enum status status = setup_own_file(drop_in, NULL, plan);
    return status == STATUS_FINE ? setup_own_file(hook_file, NULL, plan) : status;
}

#include "oci/state.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/json.h"
#include "base/mem.h"
#include "base/path.h"
#include "oci/command.h"

static const struct {
    const char *name;
    const char *state_file;
} runtimes[] = {{"runc", "state.json"}, {"crun", "status"}};

int state_parse(struct bytes text, struct state *state, struct errors *errors)
{
    const char *problem = NULL;
    struct json *json = json_parse(text, &problem);
    struct state parsed = {
        .id = json_string(json_get(json, "id")),
        .bundle = json_string(json_get(json, "bundle")),
        .pid = (pid_t)json_number(json_get(json, "pid"), INT32_MAX),
    };
    if (json && !(problem = json_fault(json)) &&
        (!parsed.id || !command_valid_id(parsed.id) || !text_after(parsed.bundle, "/") ||
         !parsed.pid))
        problem = "it needs an \"id\", an absolute \"bundle\" and a \"pid\"";
    if (problem)
        return FAIL(errors, ERROR_USAGE,
                    "standard input holds no container's state: %s; let the runtime call the hook",
                    problem);
    parsed.bundle = path_clean(parsed.bundle);
    *state = parsed;
    return 0;
}

/* Both runtimes keep their default root beside idshim's. */
static const char *state_directory(const char *root, size_t runtime, const char *id)
{
    if (!root)
        root = path_join(path_parent(host_run_directory(), 1), runtimes[runtime].name);
    return path_join(root, id);
}

bool state_exists(const char *root, const char *id)
{
    for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
        if (file_may_exist(state_directory(root, i, id)))
            return true;
    return false;
}

/* crun has a key for it; runc has a label. */
static const char *find_bundle(struct json *json)
{
    const char *bundle = json_string(json_lookup(json, "bundle"));
    struct strings labels = json_strings(json_lookup(json_lookup(json, "config"), "labels"));
    for (size_t i = 0; i < labels.count; i++) {
        const char *value = text_after(labels.items[i], "bundle=");
        /* Annotations become labels too, so a second one is a forgery. */
        if (value && bundle)
            return NULL;
        if (value)
            bundle = value;
    }
    return text_after(bundle, "/") ? path_clean(bundle) : NULL;
}

bool state_find(const char *root, const char *id, struct state *state)
{
    for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++) {
        struct errors ignored = {0};
        const char *path = path_join(state_directory(root, i, id), runtimes[i].state_file);
        struct json *json = json_load(path, ERROR_RECORD_INVALID, "", &ignored);
        struct state found = {.id = id, .bundle = find_bundle(json)};
        if (found.bundle &&
            clock_parse(json_string(json_lookup(json, "created")), &found.created)) {
            *state = found;
            return true;
        }
    }
    return false;
}

#include "oci/state.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/json.h"
#include "base/mem.h"
#include "base/path.h"
#include "oci/command.h"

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

/* With no --root, a runtime picks /run/NAME or $XDG_RUNTIME_DIR/NAME, by rules of its own. */
static struct strings state_directories(const char *root, const char *id)
{
    const char *const parents[] = {"/run", getenv("XDG_RUNTIME_DIR")};
    struct strings directories = {0};
    if (root)
        strings_add(&directories, path_join(root, id));
    for (size_t i = 0; !root && i < ARRAY_SIZE(parents); i++) {
        /* A rootless user may not look into root's. */
        if (!text_after(parents[i], "/") || (i == 0 && host_rootless()))
            continue;
        strings_add(&directories, text_format("%s/runc/%s", parents[i], id));
        strings_add(&directories, text_format("%s/crun/%s", parents[i], id));
    }
    return directories;
}

bool state_exists(const char *root, const char *id)
{
    struct strings directories = state_directories(root, id);
    for (size_t i = 0; i < directories.count; i++)
        if (file_may_exist(directories.items[i]))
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

static bool read_state(const char *path, struct state *state)
{
    struct json *json = json_load(path, ERROR_RECORD_INVALID, "", &(struct errors){0});
    struct json *pid = json_lookup(json, "init_process_pid");
    state->pid = (pid_t)json_number(pid ? pid : json_lookup(json, "pid"), INT32_MAX);
    state->bundle = find_bundle(json);
    return state->bundle && clock_parse(json_string(json_lookup(json, "created")), &state->created);
}

bool state_find(const char *root, const char *id, struct state *state)
{
    struct strings directories = state_directories(root, id);
    struct state found = {.id = id};
    for (size_t i = 0; i < directories.count; i++) {
        /* runc's file, then crun's. */
        if (read_state(path_join(directories.items[i], "state.json"), &found) ||
            read_state(path_join(directories.items[i], "status"), &found)) {
            *state = found;
            return true;
        }
    }
    return false;
}

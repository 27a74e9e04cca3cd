/* The root filesystem is empty: the command is the supervisor, which idshim mounts. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "base/layout.h"
#include "base/path.h"
#include "doctor/doctor.h"

#define SPEC                                                                                       \
    "{\"ociVersion\":\"1.0.2\",\"root\":{\"path\":\"rootfs\"},"                                    \
    "\"process\":{\"user\":{\"uid\":%d,\"gid\":%d},\"cwd\":\"/\",\"env\":[\"PATH=/bin\"],"         \
    "\"args\":[\"" LAYOUT_INIT "\",\"--version\"]},"                                               \
    "\"mounts\":[{\"destination\":\"/proc\",\"type\":\"proc\",\"source\":\"proc\"},"               \
    "{\"destination\":\"/dev\",\"type\":\"tmpfs\",\"source\":\"tmpfs\","                           \
    "\"options\":[\"mode=755\"]}%s],"                                                              \
    "\"linux\":{\"resources\":{\"devices\":[{\"allow\":false,\"access\":\"rwm\"}]},"               \
    "\"namespaces\":[{\"type\":\"pid\"},{\"type\":\"ipc\"},"                                       \
    "{\"type\":\"network\"},{\"type\":\"mount\"}]}}"
#define BIND                                                                                       \
    ",{\"destination\":\"/mapped\",\"type\":\"bind\",\"source\":%s,\"options\":[\"bind\",\"ro\"]}"

enum { WALK_DESCRIPTORS = 16 };

/* `mapped` is a directory to mount under a grant with an owner, or NULL. */
static struct bytes spec_text(const char *mapped)
{
    const char *bind = mapped ? text_format(BIND, json_write(json_new_string(mapped)).data) : "";
    const char *text = text_format(SPEC, DOCTOR_ID, DOCTOR_ID, bind);
    return (struct bytes){text, strlen(text)};
}

static struct bytes config_text(struct strings runtime, const char *bundle, const char *mapped)
{
    struct json *config = json_new_object();
    json_set_string(config, "runtime", runtime.items[0]);
    json_set(config, "runtime_args",
             json_new_strings(&(struct strings){runtime.items + 1, runtime.count - 1}));
    json_set_string(config, "audit_log", path_join(bundle, "events.jsonl"));
    if (mapped) {
        struct json *grants = json_ensure(config, "grants", JSON_ARRAY);
        struct json *grant = json_append(grants, json_new_object());
        json_set_string(grant, "path", mapped);
        json_set_string(grant, "access", "ro");
        json_set_string(grant, "identities", "any");
        json_set_string(grant, "owner", text_format("%d:%d", DOCTOR_ID + 1, DOCTOR_ID + 1));
    }
    return json_write(config);
}

static int run_bundle(struct strings runtime, const char *bundle, const char *mapped,
                      struct errors *errors)
{
    const char *config = path_join(bundle, "idshim.json");
    if (file_make_directory(path_join(bundle, "rootfs"), 0755) < 0 ||
        file_make_directory(path_join(bundle, "data"), 0755) < 0 ||
        file_write(path_join(bundle, "config.json"), spec_text(mapped), 0600) < 0 ||
        file_write(config, config_text(runtime, bundle, mapped), 0600) < 0)
        return FAIL(errors, ERROR_SYSTEM, "cannot write in %s: %m", bundle);

    struct strings idshim = strings_concat(WORDS(host_sibling("idshim"), "--idshim-config", config),
                                           WORDS("--root", path_join(bundle, "state")));
    const char *id = path_base(bundle);
    struct reply reply = spawn_run(strings_concat(idshim, WORDS("run", "--bundle", bundle, id)));
    if (reply.ok && text_after(reply.out.data, DOCTOR_GREETING))
        return 0;
    spawn_run(strings_concat(idshim, WORDS("delete", "--force", id)));
    return FAIL(errors, ERROR_SYSTEM, "%s", child_error_line(&reply));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

static struct strings configured_runtime(const struct doctor_report *report)
{
    return strings_concat(WORDS(report->runtime), report->config.runtime_args);
}

/* `runtime` is its path and its flags. A relative `mapped` lies in the bundle. */
static int try_bundle(struct strings runtime, const char *mapped, struct errors *errors)
{
    const char *chosen = getenv("TMPDIR");
    const char *parent = text_after(chosen, "/") ? chosen : "/var/tmp";
    char *bundle = path_clean(path_join(parent, "idshim-doctor-XXXXXX"));
    child_hold_interrupts();
    int result;
    if (mkdtemp(bundle)) {
        result = run_bundle(runtime, bundle, mapped ? path_join(bundle, mapped) : NULL, errors);
        nftw(bundle, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    } else {
        result = FAIL(errors, ERROR_SYSTEM, "cannot write in %s: %m", parent);
    }
    child_release_interrupts();
    return result;
}

/* Another runtime is named only once it has been seen to work here. */
static const char *advise_runtime(const char *mapped)
{
    const char *crun = host_find_program("crun");
    return crun && try_bundle(WORDS(crun), mapped, NULL) == 0
               ? text_format("set \"runtime\" to \"%s\"", crun)
               : "install runc 1.2 or later";
}

/* A runtime that ignores the mapping is caught by idshim's hook, in words about a grant. */
static void check_mapping(struct doctor_report *report, const char *path, enum health if_absent)
{
    const char *mapped = path ? path : "data";
    struct errors errors = {0};
    int result = host_rootless() ? FAIL(&errors, ERROR_USAGE, "they need a rootful engine")
                                 : try_bundle(configured_runtime(report), mapped, &errors);
    const char *problem = errors_last(&errors);
    const char *place = path ? text_format(" on %s", path) : "";
    if (result == 0)
        doctor_add(report, "idmap", HEALTH_OK, "ID-mapped mounts work%s", place);
    else if (strstr(problem, "makes no ID-mapped mounts"))
        doctor_add(report, "idmap", if_absent,
                   "%s makes no ID-mapped mounts; give no grant an \"owner\"", report->runtime);
    else if (text_after(problem, "idshim: mount-forbidden: ") && strstr(problem, "ID-map"))
        doctor_add(report, "idmap", if_absent,
                   "%s ignores ID-mapped mounts, which only a grant with an \"owner\" needs; for "
                   "that, %s",
                   report->runtime, advise_runtime(mapped));
    else
        doctor_add(report, "idmap", if_absent,
                   "ID-mapped mounts fail%s (%s); give a grant an \"owner\" only where the kernel, "
                   "the filesystem and the runtime have them",
                   place, problem);
}

/* Support depends on the filesystem, so each granted path is tried. */
static bool check_grants(struct doctor_report *report, const struct settings *settings)
{
    bool needed = false;
    for (size_t i = 0; i < settings->grant_count; i++) {
        const struct grant *grant = &settings->grants[i];
        if (grant->mapped)
            check_mapping(report, grant->kind == GRANT_PATH ? grant->subject : NULL, HEALTH_FAIL);
        needed |= grant->mapped;
    }
    return needed;
}

static void check_mappings(struct doctor_report *report)
{
    bool needed = check_grants(report, &report->config.settings);
    for (size_t i = 0; i < report->config.rule_count; i++)
        needed |= check_grants(report, &report->config.rules[i].settings);
    if (!needed)
        check_mapping(report, NULL, HEALTH_WARN);
}

void doctor_bundles(struct doctor_report *report)
{
    /* A rootless user can start containers only through an engine. */
    struct errors errors = {0};
    if (!host_rootless() && try_bundle(configured_runtime(report), NULL, &errors) < 0) {
        doctor_add(report, "start", HEALTH_FAIL,
                   "a plain bundle does not start (%s); correct that, or set another \"runtime\"",
                   errors_last(&errors));
        return;
    }
    if (!host_rootless())
        doctor_add(report, "start", HEALTH_OK, "a plain bundle ran under the supervisor");
    check_mappings(report);
}

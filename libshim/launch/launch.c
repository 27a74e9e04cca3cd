#include "launch/launch.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/host.h"
#include "base/layout.h"
#include "base/mem.h"
#include "base/path.h"
#include "identity/record.h"
#include "launch/entry.h"
#include "launch/environment.h"
#include "launch/steps.h"

/* Podman 4 copies these from the image, and a runtime or systemd would obey them as root. */
static const char *const steering_annotations[] = {
    "run.oci.",
    "module.wasm.image/",
    "org.criu.",
    "org.systemd.property.",
};

static bool steers(const char *annotation)
{
    for (size_t i = 0; i < ARRAY_SIZE(steering_annotations); i++)
        if (text_after(annotation, steering_annotations[i]))
            return true;
    return false;
}

/* With no rules, crun would leave open a device node that the image brings. */
static void deny_other_devices(struct spec *spec)
{
    struct json *resources =
        json_ensure(json_ensure(spec->json, "linux", JSON_OBJECT), "resources", JSON_OBJECT);
    struct json *given = json_get(resources, "devices");
    struct json *rules = json_set(resources, "devices", json_new_array());
    struct json *deny = json_append(rules, json_new_object());
    json_set(deny, "allow", json_new_boolean(false));
    json_set_string(deny, "access", "rwm");
    for (size_t i = 0; i < json_count(given); i++)
        json_append(rules, json_at(given, i));
}

/* The agent has no groups, so a granted device must be its own. */
static void hand_over_devices(const struct launch *launch)
{
    const struct subject *subject = launch->subject;
    for (size_t i = 0; i < subject->spec.device_count; i++) {
        if (!launch->verdict->granted_devices[i])
            continue;
        struct json *device = subject->spec.devices[i].json;
        json_set_number(device, "uid", subject->identity.ids.uid);
        json_set_number(device, "gid", subject->identity.ids.gid);
        json_set_number(device, "fileMode", 0600);
    }
}

static struct strings protected_variables(const struct subject *subject)
{
    return environment_protected(&subject->identity, subject->config->supervisor != NULL);
}

static struct entry first_entry(const struct launch *launch)
{
    const struct subject *subject = launch->subject;
    const struct process *process = &subject->spec.process;
    const char *program = subject->config->supervisor;
    struct entry entry = {
        .bounding = process->bounding,
        .protected = protected_variables(subject),
        .operator_program = program != NULL,
    };
    /* The engine's init and its "--". */
    for (size_t i = 0; i < subject->spec.mount_count; i++)
        if (launch->verdict->mounts[i].role == ROLE_INIT)
            entry.replaced = 2;

    if (!program) {
        entry.words = entry_through_init("start", process->cwd, NULL);
        return entry;
    }
    const char *inside = path_join(LAYOUT_BIN, path_base(program));
    const char *first = process->command.items[entry.replaced];
    entry.replaced += text_equal(first, inside) || text_equal(first, path_base(program));
    strings_add(&entry.words, inside);
    return entry;
}

int launch_rewrite(const struct launch *launch, struct errors *errors)
{
    struct spec *spec = &launch->subject->spec;
    const char *program = launch->subject->config->supervisor;
    const char *init = host_sibling("idshim-init");
    if (!init)
        return FAIL(errors, ERROR_CONFIG_INVALID,
                    "idshim-init is missing from beside idshim; install idshim again");
    if (program && supervisor_check(program, errors) < 0)
        return -1;

    struct entry entry = first_entry(launch);
    entry_rewrite(&spec->process, &entry);
    json_set_string(json_get(spec->json, "root"), "path", spec->rootfs);
    json_remove_if(spec->annotations, steers);
    if (launch->verdict->devices_open)
        deny_other_devices(spec);
    hand_over_devices(launch);
    mounts_rewrite(launch, init);
    landing_store(&launch->verdict->landing, spec);
    if (hooks_add(launch, errors) < 0)
        return -1;
    return spec_check(spec->json, "the bundle's spec", errors);
}

static struct bytes format_orders(const struct subject *subject)
{
    struct strings orders = {0};
    struct strings protected = protected_variables(subject);
    strings_add(&orders,
                text_format("%u:%u", subject->identity.ids.uid, subject->identity.ids.gid));
    strings_add(&orders,
                text_format("%" PRIu64, entry_lent_capabilities(&subject->spec.process.bounding)));
    strings_add(&orders, subject->config->allow_user_namespaces ? "1" : "0");
    for (size_t i = 0; i < protected.count; i++)
        strings_add(&orders, protected.items[i]);

    /* Joined by one byte each, the strings take just the room that their NULs will. */
    char *data = strings_join(&orders, " ");
    char *end = data;
    for (size_t i = 0; i < orders.count; i++)
        end = stpcpy(end, orders.items[i]) + 1;
    return (struct bytes){data, (size_t)(end - data)};
}

int launch_commit(const struct launch *launch, struct errors *errors)
{
    const struct subject *subject = launch->subject;
    const char *directory = launch->state_directory;
    if (workspace_prepare(launch, errors) < 0 || subject_remember(subject, directory, errors) < 0)
        return -1;

    const char *orders = path_join(record_guest_directory(directory), LAYOUT_ORDERS_NAME);
    if (file_write(orders, format_orders(subject), 0444) == 0 &&
        file_write(path_join(directory, "config.json"), json_write(subject->spec.json), 0600) == 0)
        return 0;
    const char *reason = text_errno(errno);
    if (!subject->remembered)
        record_remove(directory);
    return FAIL(errors, ERROR_RECORD_INVALID,
                "cannot write in %s: %s; make room there, and try again", text_safe(directory),
                reason);
}

struct note launch_note(const struct launch *launch)
{
    const struct subject *subject = launch->subject;
    const struct verdict *verdict = launch->verdict;
    struct note note = {
        .managed = true,
        .state_directory = launch->state_directory,
        .transient = !subject->facts.state_directory,
        .asked = subject->spec.process.user,
        .bounding = subject->spec.process.bounding,
    };
    for (size_t i = 0; i < verdict->landing.roots.count; i++)
        strings_add(&note.closed, verdict->landing.roots.items[i]);
    for (size_t i = 0; i < verdict->kernel.count; i++)
        strings_add(&note.closed, verdict->kernel.items[i]);
    return note;
}

#include "policy/verdict.h"

#include <errno.h>
#include <fcntl.h>

#include "base/host.h"
#include "base/lsm.h"
#include "base/mem.h"
#include "identity/override.h"
#include "policy/checks.h"
#include "policy/reserved.h"

static int identify(struct container *container, int rootfs, struct errors *errors)
{
    struct engine_info *engine = &container->engine;
    struct accounts accounts = {.root = rootfs, .skip_added = engine->adds_accounts};
    if (container->identified)
        return 0;
    if (errors_append(errors, &container->image_errors) < 0 ||
        identity_resolve(container->policy.identity, engine, &accounts, &container->identity,
                         errors) < 0)
        return -1;
    container->identified = true;
    return override_check(&container->spec, engine, &accounts, &container->identity, errors);
}

int verdict_decide(struct container *container, struct verdict *verdict, struct errors *errors)
{
    const struct spec *spec = &container->spec;
    if (!spec->mount_namespace.present || spec->mount_namespace.path)
        return FAIL(errors, ERROR_BUNDLE_INVALID,
                    "the container has no mount namespace of its own; add one to the spec");
    AUTO_CLOSE int rootfs = open(spec->rootfs, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (rootfs < 0)
        return FAIL(errors, ERROR_BUNDLE_INVALID,
                    "cannot open the root filesystem %s: %m; correct \"root\" in the spec",
                    text_safe(spec->rootfs));

    *verdict = (struct verdict){
        .mounts = mem_alloc(spec->mount_count, sizeof *verdict->mounts),
        .granted_devices = mem_alloc(spec->device_count, sizeof *verdict->granted_devices),
        .expectations.name = container->engine.name,
        .expectations.first_start = container->stored == STORED_NOTHING,
        .expectations.roots = container->policy.reserved,
        .expectations.cwd = spec->process.cwd,
        .expectations.root_enters = true,
    };
    /* The other checks go on after a refusal, so that one start tells of every violation. */
    identify(container, rootfs, errors);
    struct check_context context = {
        .policy = &container->policy,
        .spec = spec,
        .engine = &container->engine,
        .identity = container->identified ? &container->identity : NULL,
        .rootfs = rootfs,
        .verdict = verdict,
        .errors = errors,
    };
    bool mapped =
        context.identity && mapping_resolve(spec, context.identity, &verdict->mapping, errors) == 0;

    roles_assign(&context);
    if (context.policy->reach == REACH_GRANTED)
        host_access_check(&context);
    paths_check(&context);
    if (mapped)
        roots_check(&context);
    storage_check(&context);
    if (mapped)
        cwd_check(&context);
    return errors->count > 0 ? -1 : 0;
}

/*
 * With no_new_privs, a crun that has an AppArmor profile stacks it on the container's, and the pair
 * denies every signal. The hook has inherited that profile.
 */
static bool would_lose_signals(const struct container *container)
{
    return container->spec.process.has_apparmor_profile && text_after(apparmor_profile(), "crun");
}

static const char *advise_flags(const struct container *container)
{
    struct ids agent = container->identity.ids;
    bool other_runtime = would_lose_signals(container);
    if (other_runtime && !host_find_program("runc"))
        return "run with --runtime idshim, or install runc: under crun, AppArmor denies every "
               "signal to a container that may gain no privileges";
    return text_format("run with --user %u:%u --cap-drop ALL%s --security-opt no-new-privileges "
                       "and no --group-add or --cap-add, or with --runtime idshim",
                       agent.uid, agent.gid, other_runtime ? " --runtime runc" : "");
}

static void check_process(const struct container *container, struct errors *errors)
{
    const struct process *process = &container->spec.process;
    struct ids agent = container->identity.ids;
    bool grouped = spec_annotation(&container->spec, "run.oci.keep_original_groups") != NULL;
    for (size_t i = 0; i < process->group_count; i++)
        grouped |= process->groups[i] != agent.gid;

    struct strings faults = {0};
    if (!ids_equal(process->user, agent))
        strings_add(&faults, text_format("runs as %s", text_safe(process->user_text)));
    if (grouped)
        strings_add(&faults, "has supplementary groups");
    if (process->has_capabilities)
        strings_add(&faults, "holds capabilities");
    if (!process->no_new_privileges)
        strings_add(&faults, "may gain privileges");
    if (faults.count > 0)
        errors_add(errors, ERROR_USER_OVERRIDE, "the process %s, and a hook cannot change that; %s",
                   strings_join(&faults, " and "), advise_flags(container));
}

int verdict_check_unrewritten(const struct container *container, const struct verdict *verdict,
                              struct errors *errors)
{
    check_process(container, errors);
    if (verdict->writable)
        errors_add(errors, ERROR_PATH_RESERVED,
                   "the agent may write the image's %s, at or above a reserved root, and a hook "
                   "cannot cover that; make it root's with mode 755, or use --runtime idshim",
                   text_safe(verdict->writable));
    for (size_t i = 0; i < container->spec.mount_count; i++)
        for (size_t j = 0; j < verdict->mounts[i].inner_count; j++)
            errors_add(errors, ERROR_MOUNT_FORBIDDEN,
                       "%s is granted read-only, inside a writable bind, and a hook cannot cover "
                       "it; bind it read-only at %s as well, or use --runtime idshim",
                       text_safe(verdict->mounts[i].inner[j].source),
                       text_safe(verdict->mounts[i].inner[j].target));
    if (verdict->devices_open)
        errors_add(errors, ERROR_HOST_ACCESS,
                   "no device rule keeps the image's own nodes shut, and a hook cannot add one; "
                   "leave out --cgroups=disabled, or deny all devices first in the spec");
    return errors->count > 0 ? -1 : 0;
}

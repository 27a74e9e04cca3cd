#include "policy/verdict.h"

#include <errno.h>
#include <fcntl.h>

#include "base/host.h"
#include "base/lsm.h"
#include "base/mem.h"
#include "base/path.h"
#include "identity/override.h"
#include "policy/reserved.h"
#include "policy/rules.h"

static void identify(struct subject *subject, int rootfs, struct errors *errors)
{
    struct facts *facts = &subject->facts;
    struct accounts accounts = {.root = rootfs, .skip_added = facts->adds_accounts};
    if (subject->identified || engine_read_image(&subject->spec, facts, errors) < 0 ||
        identity_resolve(subject->config, facts, &accounts, &subject->identity, errors) < 0)
        return;
    subject->identified = true;
    override_check(&subject->spec, facts, &accounts, &subject->identity, errors);
}

int verdict_reach(struct subject *subject, struct verdict *verdict, struct errors *errors)
{
    const struct spec *spec = &subject->spec;
    if (!spec->mount_namespace.present || spec->mount_namespace.path)
        return FAIL(errors, ERROR_BUNDLE_INVALID,
                    "the container has no mount namespace of its own; add one to the spec");
    AUTO_CLOSE int rootfs = open(spec->rootfs, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (rootfs < 0)
        return FAIL(errors, ERROR_BUNDLE_INVALID,
                    "cannot open the root filesystem %s: %s; correct \"root\" in the spec",
                    text_safe(spec->rootfs), text_errno(errno));

    *verdict = (struct verdict){
        .mounts = mem_alloc(spec->mount_count, sizeof *verdict->mounts),
        .granted_devices = mem_alloc(spec->device_count, sizeof *verdict->granted_devices),
        .landing.name = subject->facts.name,
        .landing.first_start = !subject->remembered,
        .landing.roots = reserved_roots(subject->config),
        .landing.cwd = spec->process.cwd,
        .landing.root_enters = true,
    };
    identify(subject, rootfs, errors);
    struct hearing hearing = {
        .config = subject->config,
        .spec = spec,
        .facts = &subject->facts,
        .identity = subject->identified ? &subject->identity : NULL,
        .fixed = subject->identified ? subject->identity.fixed : subject->config->fixed,
        .rootfs = rootfs,
        .verdict = verdict,
        .errors = errors,
    };
    bool mapped =
        hearing.identity && mapping_resolve(spec, hearing.identity, &verdict->mapping, errors) == 0;

    roles_assign(&hearing);
    if (!hearing.fixed)
        host_access_check(&hearing);
    paths_check(&hearing);
    if (mapped)
        roots_check(&hearing);
    storage_check(&hearing);
    if (mapped)
        directory_check(&hearing);
    return errors->count > 0 ? -1 : 0;
}

/*
 * With no_new_privs, a crun that has an AppArmor profile stacks it on the container's, and the pair
 * denies every signal. The hook has inherited that profile.
 */
static bool would_lose_signals(const struct subject *subject)
{
    const char *runtime = subject->config->caller ? path_real(subject->config->caller) : NULL;
    return subject->spec.process.has_apparmor_profile && runtime &&
           text_equal(path_base(runtime), "crun") && apparmor_has_profile();
}

static const char *advise_flags(const struct subject *subject)
{
    struct ids agent = subject->identity.ids;
    bool other_runtime = would_lose_signals(subject);
    if (other_runtime && !host_find_program("runc"))
        return "run with --runtime idshim, or install runc: under crun, AppArmor denies every "
               "signal to a container that may gain no privileges";
    return text_format("run with --user %u:%u --cap-drop ALL%s --security-opt no-new-privileges "
                       "and no --group-add or --cap-add, or with --runtime idshim",
                       agent.uid, agent.gid, other_runtime ? " --runtime runc" : "");
}

static void check_process(const struct subject *subject, struct errors *errors)
{
    const struct process *process = &subject->spec.process;
    struct ids agent = subject->identity.ids;
    bool grouped = spec_annotation(&subject->spec, "run.oci.keep_original_groups") != NULL;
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
                   strings_join(&faults, " and "), advise_flags(subject));
}

int verdict_check_unrewritten(const struct subject *subject, const struct verdict *verdict,
                              struct errors *errors)
{
    check_process(subject, errors);
    if (verdict->writable)
        errors_add(errors, ERROR_PATH_RESERVED,
                   "the agent may write the image's %s, at or above a reserved root, and a hook "
                   "cannot cover that; make it root's with mode 755, or use --runtime idshim",
                   text_safe(verdict->writable));
    for (size_t i = 0; i < subject->spec.mount_count; i++)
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

/* A plain bundle's spec, through the verdict and the rewrite. Nothing is committed or started. */
#include <unistd.h>

#include "base/layout.h"
#include "base/path.h"
#include "fuzz.h"
#include "launch/launch.h"
#include "policy/reserved.h"

const char *__wrap_host_sibling(const char *name);

/* The linker puts this in place of host_sibling, since no program lies beside a harness. */
const char *__wrap_host_sibling(const char *name)
{
    return path_join("/usr/bin", name);
}

static void lay_out(void)
{
    fuzz_write("@/rootfs/etc/passwd", (struct bytes){"app:x:1000:1001:::", 18});
    fuzz_write("@/granted/file", (struct bytes){"", 0});
    REQUIRE(symlink("/run", fuzz_path("@/rootfs/link")) == 0);
    REQUIRE(symlink("loop", fuzz_path("@/rootfs/loop")) == 0);
}

static void check_verdict(const struct container *container, const struct verdict *verdict)
{
    REQUIRE(container->identity.ids.uid > 0 && container->identity.ids.gid > 0);
    for (size_t i = 0; i < container->spec.mount_count; i++) {
        const struct mount_plan *plan = &verdict->mounts[i];
        const struct mount *mount = &container->spec.mounts[i];
        if (reserved_overlap(&verdict->expectations.roots, plan->target))
            REQUIRE(text_equal(plan->target, "/run") && !mount->bind);
        if (mount->bind && plan->role != ROLE_KERNEL)
            REQUIRE(mount->read_only && path_within(plan->source, fuzz_path("@/granted")));
    }
}

static void check_rewritten(struct bytes text)
{
    struct spec spec = spec_read("/", fuzz_reparse(text));
    struct mount_expectations expectations;
    REQUIRE(expectations_load(&spec, &expectations, &(struct errors){0}) == 0);
    REQUIRE(ids_equal(spec.process.user, (struct ids){0, 0}) && spec.process.group_count == 0);
    REQUIRE(text_equal(spec.process.command.items[0], LAYOUT_INIT));
    REQUIRE(spec.process.no_new_privileges || spec.process.has_apparmor_profile);

    struct json *env = json_get(spec.process.json, "env");
    for (size_t i = 0; i < json_count(env); i++)
        REQUIRE(!text_after(json_bytes(json_at(env, i)).data, "LD_"));
}

static void judge(const struct config *config, struct container *container)
{
    struct errors errors = {0};
    struct verdict verdict;
    struct launch launch = {container, &verdict, "/state", NULL};
    int result = engine_identify(&(struct engine_hints){0}, &container->spec, "id",
                                 &container->engine, &errors);
    if (result == 0)
        result = spec_check(container->spec.json, "the spec", &errors);
    if (result == 0 && !container->engine.exempt)
        result = engine_read_image(&container->spec, &container->engine, &errors);
    container->policy = policy_select(config, container);
    bool managed = result == 0 && container->policy.treatment == TREATMENT_MANAGED;
    if (managed && (result = verdict_decide(container, &verdict, &errors)) == 0) {
        check_verdict(container, &verdict);
        if ((result = launch_rewrite(&launch, &errors)) == 0)
            check_rewritten(json_write(container->spec.json));
    }
    fuzz_check_result(result, &errors);
}

void fuzz(struct bytes input)
{
    static bool laid_out;
    if (!laid_out)
        lay_out();
    laid_out = true;

    struct json *json = json_parse(fuzz_expand(input), NULL);
    if (!json)
        return;
    struct grant grant = {.kind = GRANT_PATH, .subject = fuzz_path("@/granted"), .anyone = true};
    struct config config = {.settings = {.grants = &grant, .grant_count = 1}};
    struct container container = {.spec = spec_read(fuzz_path("@"), json)};
    container.spec.rootfs = fuzz_path("@/rootfs");
    judge(&config, &container);
}

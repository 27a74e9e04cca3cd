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

static void check_verdict(const struct subject *subject, const struct verdict *verdict)
{
    REQUIRE(subject->identity.ids.uid > 0 && subject->identity.ids.gid > 0);
    for (size_t i = 0; i < subject->spec.mount_count; i++) {
        const struct placement *placement = &verdict->mounts[i];
        const struct mount *mount = &subject->spec.mounts[i];
        if (reserved_overlap(&verdict->landing.roots, placement->target))
            REQUIRE(text_equal(placement->target, "/run") && !mount->bind);
        if (mount->bind && placement->role != ROLE_KERNEL)
            REQUIRE(mount->read_only && path_within(placement->source, fuzz_path("@/granted")));
    }
}

static void check_rewritten(struct bytes text)
{
    struct spec spec = spec_read("/", fuzz_reparse(text));
    struct landing landing;
    REQUIRE(landing_load(&spec, &landing, &(struct errors){0}) == 0);
    REQUIRE(ids_equal(spec.process.user, (struct ids){0, 0}) && spec.process.group_count == 0);
    REQUIRE(text_equal(spec.process.command.items[0], LAYOUT_INIT));
    REQUIRE(spec.process.no_new_privileges);

    struct json *env = json_get(spec.process.json, "env");
    for (size_t i = 0; i < json_count(env); i++)
        REQUIRE(!text_after(json_bytes(json_at(env, i)).data, "LD_"));
}

static void judge(struct subject *subject)
{
    struct errors errors = {0};
    struct verdict verdict;
    struct launch launch = {subject, &verdict, "/state", NULL};
    int result = engine_identify(subject->config, &subject->spec, "id", &subject->facts, &errors);
    if (result == 0)
        result = spec_check(subject->spec.json, "the spec", &errors);
    bool managed = result == 0 && !subject->facts.exempt;
    if (managed && (result = verdict_reach(subject, &verdict, &errors)) == 0) {
        check_verdict(subject, &verdict);
        if ((result = launch_rewrite(&launch, &errors)) == 0)
            check_rewritten(json_write(subject->spec.json));
    }
    fuzz_check_result(result, &errors);
}

void fuzz(struct bytes input)
{
    static bool laid_out;
    if (!laid_out)
        lay_out();
    laid_out = true;

    const char *problem;
    struct json *json = json_parse(fuzz_expand(input), &problem);
    if (!json)
        return;
    struct grant grant = {.kind = GRANT_PATH, .subject = fuzz_path("@/granted"), .anyone = true};
    struct config config = {.grants = &grant, .grant_count = 1};
    struct subject subject = {.config = &config, .spec = spec_read(fuzz_path("@"), json)};
    subject.spec.rootfs = fuzz_path("@/rootfs");
    judge(&subject);
}

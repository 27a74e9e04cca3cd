#include "engine/engine.h"

#include "base/mem.h"
#include "base/path.h"
#include "engine/caller.h"
#include "oci/delegate.h"

/* The first that owns the bundle wins. */
static const struct caller *const engines[] = {
    &caller_docker,
    &caller_podman,
    &caller_kubernetes,
    &caller_buildah,
};

/* Anyone can write a "vm" section, and runc would run such a bundle as a plain container. */
static bool is_for_vm(const struct config *config, const struct spec *spec)
{
    if (!spec->vm)
        return false;
    const char *runtime =
        config->caller ? config->caller : config_runtime(config, &(struct errors){0});
    return runtime && delegate_may_run_vms(runtime);
}

static const struct caller *find_caller(const struct config *config, const struct spec *spec,
                                        const char *id, struct errors *errors)
{
    for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
        if (engines[i]->owns(spec, id))
            return engines[i];

    for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
        if (engines[i]->suspected && engines[i]->suspected(spec)) {
            errors_add(errors, ERROR_ENGINE_UNREADABLE,
                       "the bundle %s bears marks of %s, but lies where its records cannot be "
                       "found; start the container through the engine, or remove the marks",
                       text_safe(spec->bundle), engines[i]->name);
            return NULL;
        }
    }
    return is_for_vm(config, spec) ? &caller_vm : &caller_bundle;
}

int engine_identify(const struct config *config, const struct spec *spec, const char *id,
                    struct facts *facts, struct errors *errors)
{
    *facts = (struct facts){
        .id = id ? id : path_base(spec->bundle),
        .deletes = caller_containerd_namespace(spec->bundle) != NULL,
        .origins = mem_alloc(spec->mount_count, sizeof *facts->origins),
    };
    facts->caller = find_caller(config, spec, facts->id, errors);
    if (!facts->caller)
        return -1;
    facts->caller_name = facts->caller->name;
    facts->exempt = !facts->caller->read;
    return facts->exempt ? 0 : facts->caller->read(config, spec, facts, errors);
}

int engine_read_image(const struct spec *spec, struct facts *facts, struct errors *errors)
{
    return facts->caller->read_image(spec, facts, errors);
}

bool engine_image_may_annotate(const struct facts *facts, const char *name)
{
    return !facts->caller->image_lacks_annotation ||
           !facts->caller->image_lacks_annotation(facts, name);
}

#include "state/load.h"

#include "state/record.h"

/* Only a first start needs the image, which can be gone by the next. */
static void read_history(struct container *container, struct errors *errors)
{
    struct engine_info *engine = &container->engine;
    container->stored = record_find(engine->state_directory);
    if (container->stored == STORED_MARK)
        container->stored_rule = record_marked_rule(engine->state_directory);
    if (errors->count > 0)
        return;
    if (container->stored == STORED_RECORD) {
        container->identified =
            record_load(engine->state_directory, &container->identity, errors) == 0;
        container->stored_rule = container->identity.rule;
    } else if (container->stored == STORED_NOTHING && !engine->exempt &&
               engine_read_image(&container->spec, engine, &container->image_errors) < 0) {
        engine->declaration = NULL;
    }
}

int container_load(const struct config *config, struct container_source source,
                   struct container *container, struct errors *errors)
{
    *container = (struct container){.engine.id = source.id};
    if (spec_load(source.bundle, source.spec_file, &container->spec, errors) < 0)
        return -1;

    /* Whether these refuse the container depends on its treatment. */
    struct errors found = {0};
    struct engine_hints hints = {config->image_stores, source.delegate};
    bool readable =
        engine_identify(&hints, &container->spec, source.id, &container->engine, &found) == 0 &&
        spec_check(container->spec.json, "the bundle's spec", &found) == 0;
    read_history(container, &found);
    container->policy = policy_select(config, container);
    if (container->policy.treatment == TREATMENT_AUDITED && !readable)
        container->findings = found;
    return container->policy.treatment == TREATMENT_MANAGED ? errors_append(errors, &found) : 0;
}

int container_store(const struct container *container, const char *state_directory,
                    struct errors *errors)
{
    enum treatment treatment = container->policy.treatment;
    if (container->stored != STORED_NOTHING || treatment == TREATMENT_EXEMPT || !state_directory)
        return 0;
    if (treatment == TREATMENT_MANAGED)
        return record_store(state_directory, &container->identity, errors);
    const char *rule = treatment == TREATMENT_UNTOUCHED ? container->policy.rule_name : NULL;
    return record_mark_untouched(state_directory, rule, errors);
}

#include "policy/container.h"
#include "policy/reserved.h"

static enum treatment choose_treatment(const struct config *config,
                                       const struct container *container)
{
    const struct engine_info *engine = &container->engine;
    if (container->stored != STORED_NOTHING)
        return container->stored == STORED_RECORD ? TREATMENT_MANAGED : TREATMENT_LEGACY;
    if (engine->exempt)
        return TREATMENT_EXEMPT;
    if (engine->created > 0 && engine->created < config->enforce_since)
        return TREATMENT_LEGACY;
    return config->audit ? TREATMENT_AUDITED : TREATMENT_MANAGED;
}

struct policy policy_select(const struct config *config, const struct container *container)
{
    const struct settings *settings = &config->settings;
    enum identity_source source =
        container->identified ? container->identity.source : settings->identity.source;
    return (struct policy){
        .treatment = choose_treatment(config, container),
        .identity = settings->identity,
        .reach = source == IDENTITY_FIXED ? REACH_ANY : REACH_GRANTED,
        .allow_user_namespaces = settings->allow_user_namespaces,
        .grants = settings->grants,
        .grant_count = settings->grant_count,
        .reserved = reserved_roots(&config->reserved),
        .supervisor = config->supervisor,
        .supervisor_mounts = config->supervisor_mounts,
        .config_path = config->path,
    };
}

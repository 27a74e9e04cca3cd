/* Which rule fits a container, and the policy that follows. */
#include <fcntl.h>

#include "base/host.h"
#include "base/mem.h"
#include "policy/container.h"
#include "policy/reserved.h"

/* What the conditions ask of the image. The dear answers are found once, and only if asked for. */
struct candidate {
    const struct engine_info *engine;
    const char *rootfs; /* NULL for an image of the log's, whose digests are taken as they stand */
    bool resolved;
    const char *refusal; /* the code that its own declaration gets, or NULL */
    bool unproven;       /* a rule lists a digest that it claims, and cannot prove */
};

static const char *own_refusal(struct candidate *candidate)
{
    const struct engine_info *engine = candidate->engine;
    if (candidate->resolved || !engine->declaration)
        return candidate->refusal;
    AUTO_CLOSE int rootfs = open(candidate->rootfs, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct accounts accounts = {.root = rootfs, .skip_added = engine->adds_accounts};
    struct errors found = {0};
    struct identity identity;
    if (identity_resolve((struct identity_choice){.source = IDENTITY_IMAGE}, engine, &accounts,
                         &identity, &found) < 0)
        candidate->refusal = error_code_name(found.items[0].code);
    candidate->resolved = true;
    return candidate->refusal;
}

/* Each condition returns why it holds, "" if the rule does not have it, or NULL. */

static const char *by_names(const struct rule *rule, struct candidate *candidate)
{
    const struct image_name *name = &candidate->engine->reference;
    for (size_t i = 0; name->repository && i < rule->name_count; i++)
        if (image_name_fits(name, &rule->names[i]))
            return text_format("the name %s fits %s", name->repository, rule->names[i].repository);
    return rule->name_count > 0 ? NULL : "";
}

static const char *by_digests(const struct rule *rule, struct candidate *candidate)
{
    const struct engine_info *engine = candidate->engine;
    for (size_t i = 0; i < rule->digests.count; i++) {
        if (!strings_contain(&engine->digests, rule->digests.items[i]))
            continue;
        /* A mere claim may make the verdict stricter, but never looser. */
        if (rule->treatment == RULE_REFUSED || !candidate->rootfs ||
            engine_digests_are_proven(engine))
            return text_format("it has the digest %s", rule->digests.items[i]);
        candidate->unproven = true;
    }
    return rule->digests.count > 0 ? NULL : "";
}

static const char *by_fallback(const struct rule *rule, struct candidate *candidate)
{
    if (rule->fallback_for.count == 0)
        return "";
    const char *code = own_refusal(candidate);
    return strings_contain(&rule->fallback_for, code)
               ? text_format("its own USER would be %s", code)
               : NULL;
}

static const char *(*const conditions[])(const struct rule *, struct candidate *) = {
    by_names,
    by_digests,
    by_fallback,
};

/* Returns why the rule fits, or NULL. */
static const char *why_it_fits(const struct rule *rule, struct candidate *candidate)
{
    struct strings reasons = {0};
    for (size_t i = 0; i < ARRAY_SIZE(conditions); i++) {
        const char *reason = conditions[i](rule, candidate);
        if (!reason)
            return NULL;
        if (*reason)
            strings_add(&reasons, reason);
    }
    return reasons.count > 0 ? strings_join(&reasons, ", and ") : "it has no condition";
}

const struct rule *policy_rule_for_logged(const struct config *config,
                                          const struct engine_info *image, const char *refusal)
{
    struct candidate candidate = {image, .resolved = true, .refusal = refusal};
    for (size_t i = 0; i < config->rule_count; i++)
        if (why_it_fits(&config->rules[i], &candidate))
            return &config->rules[i];
    return NULL;
}

static void find_rule(const struct config *config, const struct container *container,
                      struct policy *policy)
{
    struct candidate candidate = {.engine = &container->engine, .rootfs = container->spec.rootfs};
    for (size_t i = 0; i < config->rule_count; i++) {
        const struct rule *rule = &config->rules[i];
        const char *reason = why_it_fits(rule, &candidate);
        if (reason) {
            policy->rule = rule;
            policy->rule_name = rule->name;
            policy->reason = text_format("the rule \"%s\" fits: %s", text_safe(rule->name), reason);
            break;
        }
        policy->reason = "no rule fits";
    }
    if (candidate.unproven)
        policy->reason =
            text_format("%s (a listed digest does not count, since the engine's records "
                        "do not prove the image's layers)",
                        policy->reason);
}

/* What no rule can change. TREATMENT_MANAGED if that leaves it open. */
static enum treatment prior_treatment(const struct config *config,
                                      const struct container *container)
{
    const struct engine_info *engine = &container->engine;
    if (container->stored == STORED_RECORD)
        return TREATMENT_MANAGED;
    if (container->stored == STORED_MARK)
        return container->stored_rule ? TREATMENT_UNTOUCHED : TREATMENT_LEGACY;
    if (engine->exempt)
        return TREATMENT_EXEMPT;
    return engine->created > 0 && engine->created < config->enforce_since ? TREATMENT_LEGACY
                                                                          : TREATMENT_MANAGED;
}

static void choose_treatment(const struct config *config, const struct container *container,
                             struct policy *policy)
{
    policy->treatment = prior_treatment(config, container);
    policy->rule_name = container->stored_rule;
    if (policy->rule_name)
        policy->rule = table_get(&config->rules_by_name, policy->rule_name);
    if (container->stored != STORED_NOTHING || policy->treatment != TREATMENT_MANAGED)
        return;

    /* Rules are about images, and nothing of this one's will run. */
    if (!container->engine.like_infra)
        find_rule(config, container, policy);
    policy->forbidden = policy->rule && policy->rule->treatment == RULE_REFUSED;
    if (policy->rule && policy->rule->treatment == RULE_UNTOUCHED)
        policy->treatment = TREATMENT_UNTOUCHED;
    else if (config->audit)
        policy->treatment = TREATMENT_AUDITED;
}

static bool asks_for_init(const struct container *container)
{
    for (size_t i = 0; i < container->spec.mount_count; i++)
        if (container->engine.origins[i].kind == ORIGIN_INIT)
            return true;
    return false;
}

/* The rule's come first, and so win over an equal one of the top level's. */
static void gather_grants(const struct config *config, struct policy *policy)
{
    const struct settings *top = &config->settings;
    policy->grants = top->grants;
    policy->grant_count = top->grant_count;
    if (!policy->rule || policy->rule->settings.grant_count == 0)
        return;
    const struct settings *own = &policy->rule->settings;
    struct grant *grants = mem_alloc(own->grant_count + top->grant_count, sizeof *grants);
    for (size_t i = 0; i < own->grant_count + top->grant_count; i++)
        grants[i] = i < own->grant_count ? own->grants[i] : top->grants[i - own->grant_count];
    policy->grants = grants;
    policy->grant_count += own->grant_count;
}

static void add_writable_paths(const struct settings *settings, struct strings *paths)
{
    for (size_t i = 0; i < settings->grant_count; i++)
        if (settings->grants[i].kind == GRANT_PATH && settings->grants[i].writable)
            strings_add(paths, settings->grants[i].subject);
}

/* A namespace that the engine makes for a pod may have few IDs, and then surely has the first. */
static struct settings pause_settings(const struct settings *top, const struct spec *spec)
{
    struct identity_choice nobody = {
        IDENTITY_ASSIGNED,
        .user = spec->user_namespace.present || host_rootless() ? "1:1" : "65535:65535"};
    return (struct settings){.identity =
                                 top->identity.source == IDENTITY_FIXED ? top->identity : nobody,
                             .no_init = true};
}

struct policy policy_select(const struct config *config, const struct container *container)
{
    struct policy policy = {
        .rules_by_name = &config->rules_by_name,
        .reserved = reserved_roots(&config->reserved),
        .supervisor_mounts = config->supervisor_mounts,
        .config_path = config->path,
    };
    choose_treatment(config, container, &policy);
    const struct settings *settings = policy.rule ? &policy.rule->settings : &config->settings;
    policy.pause = container->identified ? container->identity.pause : container->engine.like_infra;
    struct settings of_pause;
    if (policy.pause) {
        of_pause = pause_settings(settings, &container->spec);
        settings = &of_pause;
    }
    enum identity_source source =
        container->identified ? container->identity.source : settings->identity.source;
    policy.identity = settings->identity;
    policy.image_home = settings->image_home;
    policy.reach = source == IDENTITY_FIXED ? REACH_ANY : REACH_GRANTED;
    policy.account_view = settings->account_view;
    policy.supervised = !settings->no_init || (asks_for_init(container) && !policy.pause);
    policy.inherit_volumes = settings->inherit_volumes;
    policy.supervisor = policy.supervised ? config->supervisor : NULL;
    policy.allow_user_namespaces = settings->allow_user_namespaces;
    gather_grants(config, &policy);
    add_writable_paths(&config->settings, &policy.writable_paths);
    for (size_t i = 0; i < config->rule_count; i++)
        add_writable_paths(&config->rules[i].settings, &policy.writable_paths);
    return policy;
}

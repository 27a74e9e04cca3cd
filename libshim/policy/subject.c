#include "policy/subject.h"

#include "identity/record.h"

static enum treatment choose_treatment(const struct subject *subject, enum record_presence record)
{
    const struct facts *facts = &subject->facts;
    if (record != RECORD_ABSENT)
        return record == RECORD_PRESENT ? TREATMENT_MANAGED : TREATMENT_LEGACY;
    if (facts->exempt)
        return TREATMENT_EXEMPT;
    if (facts->created > 0 && facts->created < subject->config->enforce_since)
        return TREATMENT_LEGACY;
    return subject->config->audit ? TREATMENT_AUDITED : TREATMENT_MANAGED;
}

int subject_open(const struct config *config, const char *bundle, const char *spec_file,
                 const char *id, struct subject *subject, struct errors *errors)
{
    *subject = (struct subject){.config = config, .facts.id = id};
    if (spec_load(bundle, spec_file, &subject->spec, errors) < 0)
        return -1;

    /* Whether these refuse the container depends on its treatment. */
    struct errors found = {0};
    if (engine_identify(config, &subject->spec, id, &subject->facts, &found) == 0)
        spec_check(subject->spec.json, "the bundle's spec", &found);

    enum record_presence record = record_find(subject->facts.state_directory);
    subject->remembered = record != RECORD_ABSENT;
    subject->treatment = choose_treatment(subject, record);
    if (subject->treatment == TREATMENT_AUDITED)
        subject->findings = found;
    if (subject->treatment != TREATMENT_MANAGED)
        return 0;

    if (found.count > 0)
        return FAIL(errors, found.items[0].code, "%s", found.items[0].message);
    if (record == RECORD_PRESENT &&
        record_load(subject->facts.state_directory, &subject->identity, errors) < 0)
        return -1;
    subject->identified = record == RECORD_PRESENT;
    return 0;
}

bool subject_is_untouched(const struct subject *subject)
{
    return subject->treatment == TREATMENT_LEGACY || subject->treatment == TREATMENT_EXEMPT;
}

int subject_remember(const struct subject *subject, const char *state_directory,
                     struct errors *errors)
{
    if (subject->remembered || subject->treatment == TREATMENT_EXEMPT || !state_directory)
        return 0;
    if (subject->treatment == TREATMENT_MANAGED)
        return record_store(state_directory, &subject->identity, errors);
    return record_mark_legacy(state_directory, errors);
}

const char *treatment_name(enum treatment treatment)
{
    if (treatment == TREATMENT_MANAGED)
        return "managed";
    return treatment == TREATMENT_EXEMPT ? "exempt" : "legacy";
}

#include "policy/policy.h"

const char *treatment_name(enum treatment treatment)
{
    if (treatment == TREATMENT_MANAGED)
        return "managed";
    return treatment == TREATMENT_EXEMPT ? "exempt" : "legacy";
}

bool treatment_is_judged(enum treatment treatment)
{
    return treatment == TREATMENT_MANAGED || treatment == TREATMENT_AUDITED;
}

#include "policy/policy.h"

const char *treatment_name(enum treatment treatment)
{
    static const char *const names[] = {
        [TREATMENT_MANAGED] = "managed", [TREATMENT_AUDITED] = "legacy",
        [TREATMENT_LEGACY] = "legacy",   [TREATMENT_UNTOUCHED] = "untouched",
        [TREATMENT_EXEMPT] = "exempt",
    };
    return names[treatment];
}

bool treatment_is_judged(enum treatment treatment)
{
    return treatment == TREATMENT_MANAGED || treatment == TREATMENT_AUDITED;
}

#include "report/probe.h"

#include <string.h>

#include "base/layout.h"
#include "identity/record.h"
#include "report/refusal.h"

/* Before hex doubles it. With the rest of the report, that stays below Podman's limit. */
enum { PART_SIZE = 2400 };

bool probe_take(struct subject *subject, struct probe *probe)
{
    struct strings *command = &subject->spec.process.command;
    bool judged =
        subject->treatment == TREATMENT_MANAGED || subject->treatment == TREATMENT_AUDITED;
    /* It is the third word under the engine's --init. */
    for (size_t i = 0; judged && !subject->remembered && i < command->count && i < 3; i++) {
        const char *rest = text_after(command->items[i], PROBE_ENTRY_POINT);
        uint64_t first = 0;
        if (!rest || (*rest && (*rest != '/' ||
                                !text_to_number(rest + 1, strlen(rest + 1), ERRORS_KEPT, &first))))
            continue;
        command->items[i] = i + 1 < command->count ? command->items[i + 1] : LAYOUT_INIT;
        probe->first = (size_t)first;
        return true;
    }
    return false;
}

struct json *probe_report(const struct subject *subject, const struct errors *violations)
{
    struct json *report = json_new_object();
    json_set_string(report, "id", subject->facts.id);
    json_set_string(report, "config", subject->config->path);
    json_set(report, "identity",
             subject->identified ? record_json(&subject->identity) : json_new_string(NULL));
    json_set(report, "violations", refusal_json(violations));
    return report;
}

const char *probe_encode(struct json *report, struct probe probe)
{
    struct json *all = json_get(report, "violations");
    struct json *part = json_set(report, "violations", json_new_array());
    for (size_t i = probe.first, size = 0; i < json_count(all); i++) {
        size += json_write(json_at(all, i)).size;
        if (size > PART_SIZE && i > probe.first) {
            json_set_number(report, "next", i);
            break;
        }
        json_append(part, json_at(all, i));
    }
    return text_format(PROBE_MARK "%s", bytes_to_hex(json_write(report)));
}

struct json *probe_decode(const char *output)
{
    const char *hex = text_after(strstr(output, PROBE_MARK), PROBE_MARK);
    const char *problem;
    return hex ? json_parse(bytes_from_hex(hex), &problem) : NULL;
}

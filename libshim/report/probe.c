#include "report/probe.h"

#include <string.h>

#include "base/mem.h"
#include "identity/record.h"
#include "report/refusal.h"

static const char digits[] = "0123456789abcdef";

bool probe_requested(const struct subject *subject)
{
    bool judged =
        subject->treatment == TREATMENT_MANAGED || subject->treatment == TREATMENT_AUDITED;
    return judged && !subject->remembered &&
           strings_contain(&subject->spec.process.command, PROBE_ENTRY_POINT);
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

const char *probe_encode(struct json *report)
{
    struct bytes text = json_write(report);
    char *hex = mem_alloc(text.size * 2 + 1, 1);
    for (size_t i = 0; i < text.size; i++) {
        hex[2 * i] = digits[(unsigned char)text.data[i] >> 4];
        hex[2 * i + 1] = digits[text.data[i] & 15];
    }
    return text_format(PROBE_MARK "%s", hex);
}

struct json *probe_decode(const char *output)
{
    const char *hex = text_after(strstr(output, PROBE_MARK), PROBE_MARK);
    if (!hex)
        return NULL;
    size_t size = strspn(hex, digits) / 2;
    char *text = mem_alloc(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)((strchr(digits, hex[2 * i]) - digits) << 4 |
                         (strchr(digits, hex[2 * i + 1]) - digits));
    const char *problem;
    return json_parse((struct bytes){text, size}, &problem);
}

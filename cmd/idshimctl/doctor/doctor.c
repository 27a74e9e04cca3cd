/* idshimctl doctor: what is wrong with this host, and how to fix it. */
#include "doctor/doctor.h"

static const struct cell healths[] = {
    [HEALTH_OK] = {"ok", TONE_GOOD},
    [HEALTH_WARN] = {"warn", TONE_DOUBTFUL},
    [HEALTH_FAIL] = {"fail", TONE_BAD},
};

void doctor_add(struct doctor_report *report, const char *check, enum health health,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(format, arguments);
    va_end(arguments);

    grid_add(&report->grid, check, TONE_PLAIN);
    grid_add(&report->grid, healths[health].text, healths[health].tone);
    grid_add(&report->grid, detail, TONE_PLAIN);
    struct json *json = json_append(report->json, json_new_object());
    json_set_string(json, "check", check);
    json_set_string(json, "status", healths[health].text);
    json_set_string(json, "detail", detail);
    report->failures += health == HEALTH_FAIL;
}

enum exit_status command_doctor(const struct options *options)
{
    struct doctor_report report = {
        .options = options,
        .grid = grid_titled("CHECK,STATUS,DETAIL"),
        .json = json_new_array(),
    };
    doctor_host(&report);
    /* A start would only fail again, in less clear words. */
    bool may_start = report.failures == 0;
    if (may_start)
        doctor_bundles(&report);
    else
        doctor_add(&report, "start", HEALTH_WARN, "no container was tried; fix what failed first");
    doctor_engines(&report, may_start);

    if (options->json)
        output_json(report.json);
    else
        grid_print(&report.grid);
    return report.failures > 0 ? EXIT_REFUSED : EXIT_OK;
}

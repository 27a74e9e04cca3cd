/* idshimctl doctor: what is wrong with this host, and how to fix it. */
#include "doctor.h"

static const struct cell healths[] = {
    [HEALTH_OK] = {"ok", TONE_GOOD},
    [HEALTH_WARN] = {"warn", TONE_DOUBTFUL},
    [HEALTH_FAIL] = {"fail", TONE_BAD},
};

void doctor_say(struct exam *exam, const char *check, enum health health, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(format, arguments);
    va_end(arguments);

    grid_add(&exam->grid, check, TONE_PLAIN);
    grid_add(&exam->grid, healths[health].text, healths[health].tone);
    grid_add(&exam->grid, detail, TONE_PLAIN);
    struct json *json = json_append(exam->json, json_new_object());
    json_set_string(json, "check", check);
    json_set_string(json, "status", healths[health].text);
    json_set_string(json, "detail", detail);
    exam->failures += health == HEALTH_FAIL;
}

enum status command_doctor(const struct options *options)
{
    struct exam exam = {
        .options = options,
        .grid = grid_titled("CHECK,STATUS,DETAIL"),
        .json = json_new_array(),
    };
    doctor_host(&exam);
    /* A start would only fail again, in less clear words. */
    bool may_start = exam.failures == 0;
    if (may_start)
        doctor_bundles(&exam);
    else
        doctor_say(&exam, "start", HEALTH_WARN, "no container was tried; fix what failed first");
    doctor_engines(&exam, may_start);

    if (options->json)
        output_json(exam.json);
    else
        grid_print(&exam.grid);
    return exam.failures > 0 ? STATUS_REFUSED : STATUS_FINE;
}

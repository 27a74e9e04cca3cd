/* idshimctl check: the runtime's verdict, beforehand. */
#include <errno.h>

#include "base/path.h"
#include "commands.h"
#include "identity/record.h"
#include "launch/launch.h"
#include "report/probe.h"
#include "trial.h"

static const struct {
    const char *name;
    enum tone tone;
    enum status status;
} rulings[] = {
    [RULING_OK] = {"ok", TONE_GOOD, STATUS_FINE},
    [RULING_UNTOUCHED] = {"untouched", TONE_DOUBTFUL, STATUS_FINE},
    [RULING_REFUSED] = {"refused", TONE_BAD, STATUS_REFUSED},
    [RULING_MISSING] = {"missing", TONE_DOUBTFUL, STATUS_REFUSED},
    [RULING_ERROR] = {"error", TONE_BAD, STATUS_ERROR},
};

struct summary {
    const char *kind; /* "image" or "bundle" */
    struct grid grid;
    struct json *json;
    enum status status; /* the worst so far */
};

static const char *describe_violation(struct json *violation)
{
    const char *code = json_string(json_get(violation, "code"));
    const char *message = json_string(json_get(violation, "message"));
    return code && message ? text_format("%s: %s", code, message) : NULL;
}

static void add_rows(struct grid *grid, const char *subject, const struct result *result)
{
    struct identity identity;
    bool identified = result->identity && !record_read(result->identity, &identity);
    size_t count = json_count(result->violations);
    grid_add(grid, subject, TONE_PLAIN);
    grid_add(grid, rulings[result->ruling].name, rulings[result->ruling].tone);
    grid_add(grid, output_ids(identified ? &identity : NULL), TONE_PLAIN);
    if (count == 0)
        grid_add(grid, result->problem ? result->problem : "", TONE_PLAIN);
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 1; i > 0 && column < grid->columns; column++)
            grid_add(grid, "", TONE_PLAIN);
        grid_add(grid, describe_violation(json_at(result->violations, i)), TONE_PLAIN);
    }
}

static void add_result(struct summary *summary, const char *subject, struct result result)
{
    add_rows(&summary->grid, subject, &result);
    struct json *json = json_append(summary->json, json_new_object());
    json_set_string(json, summary->kind, subject);
    json_set_string(json, "verdict", rulings[result.ruling].name);
    json_set(json, "identity", result.identity ? result.identity : json_new_string(NULL));
    json_set(json, "violations", result.violations ? result.violations : json_new_array());
    json_set_string(json, "error", result.problem);
    if (rulings[result.ruling].status > summary->status)
        summary->status = rulings[result.ruling].status;
}

static enum status print_summary(const struct options *options, const struct summary *summary)
{
    if (options->json)
        output_json(summary->json);
    else
        grid_print(&summary->grid);
    return summary->status;
}

static struct result judge_bundle(struct config config, const char *given)
{
    const char *bundle = path_real(given);
    if (!bundle)
        return (struct result){
            .ruling = errno == ENOENT ? RULING_MISSING : RULING_ERROR,
            .problem = text_format("cannot open it: %s; check --bundle", text_errno(errno)),
        };

    config.audit = false;
    config.enforce_since = 0;
    struct subject subject;
    struct errors violations = {0};
    if (subject_open(&config, bundle, "config.json", NULL, &subject, &violations) == 0 &&
        config_runtime(&config, &violations)) {
        if (subject.treatment != TREATMENT_MANAGED)
            return (struct result){.ruling = RULING_UNTOUCHED};
        launch_foresee(&subject, &violations);
    }
    return trial_read_report(probe_report(&subject, &violations));
}

static enum status check_bundle(const struct options *options)
{
    struct config config;
    struct errors errors = {0};
    if (config_load(options->choice, &config, &errors) < 0)
        return complain_of(&errors);
    struct summary summary = {"bundle", grid_titled("BUNDLE,VERDICT,IDENTITY,REASON"),
                              json_new_array(), STATUS_FINE};
    add_result(&summary, options->bundle, judge_bundle(config, options->bundle));
    return print_summary(options, &summary);
}

static enum status check_images(const struct options *options)
{
    /* Otherwise the runtime picks its own file, which may be on another host. */
    struct config config = {0};
    struct errors errors = {0};
    if (options->choice.path && config_load(options->choice, &config, &errors) < 0)
        return complain_of(&errors);

    struct trial trial;
    const char *problem = trial_prepare(options->engine, config.path, &options->run_flags, &trial);
    if (problem)
        return complain(STATUS_ERROR, "%s", problem);
    struct summary summary = {"image", grid_titled("IMAGE,VERDICT,IDENTITY,REASON"),
                              json_new_array(), STATUS_FINE};
    for (size_t i = 0; i < options->operands.count; i++) {
        const char *image = options->operands.items[i];
        add_result(&summary, image, trial_run(&trial, image));
    }
    return print_summary(options, &summary);
}

enum status command_check(const struct options *options)
{
    if (options->bundle && options->operands.count + options->run_flags.count == 0)
        return check_bundle(options);
    if (!options->bundle && options->operands.count > 0)
        return check_images(options);
    return complain(STATUS_ERROR,
                    "check takes either images or --bundle DIR; see idshimctl check --help");
}

/* idshimctl why: a container's latest refusal or audit finding. */
#include <time.h>

#include "base/mem.h"
#include "commands.h"
#include "event_log.h"

static const struct event *later(const struct event *event, const struct event *other)
{
    return event && event->time > other->time ? event : other;
}

/* The refusal of an exec, or of an unreadable bundle, names no caller. */
static bool is_from(const struct event *event, const char *engine)
{
    return !engine || !event->caller || text_equal(event->caller, engine);
}

/* As in the engines, a whole ID or a name comes before the start of an ID. */
static const char *resolve(const struct options *options, const struct events *events,
                           const char **id)
{
    const char *word = options->operands.items[0];
    const struct event *exact = NULL, *begun = NULL;
    bool ambiguous = false;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (!is_from(event, options->engine))
            continue;
        if (text_equal(event->id, word) || text_equal(event->name, word)) {
            exact = later(exact, event);
        } else if (text_after(event->id, word)) {
            ambiguous |= begun && !text_equal(begun->id, event->id);
            begun = event;
        }
    }
    if (!exact && ambiguous)
        return text_format("several containers' IDs begin with %s; give more of the ID", word);
    *id = exact ? exact->id : begun ? begun->id : NULL;
    return NULL;
}

struct history {
    const struct event *finding; /* the latest event with violations, or NULL */
    const struct event *start;   /* the latest without, or NULL */
};

/* A name may have passed through several containers, and any of them counts. */
static struct history trace(const struct options *options, const struct events *events,
                            const char *id)
{
    struct history history = {0};
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (!is_from(event, options->engine) ||
            !(text_equal(event->id, id) || text_equal(event->name, options->operands.items[0])))
            continue;
        if (event->violations)
            history.finding = later(history.finding, event);
        else
            history.start = later(history.start, event);
    }
    return history;
}

static const char *format_time(uint64_t milliseconds)
{
    enum { TIME_SIZE = 64 };
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm fields;
    char *text = mem_alloc(TIME_SIZE, 1);
    return gmtime_r(&seconds, &fields) && strftime(text, TIME_SIZE, "%FT%TZ", &fields) ? text : "?";
}

static void print_history(struct history history)
{
    const struct event *event = history.finding;
    const char *id = output_id(event->id);
    struct grid grid = {.columns = 2};
    grid_add_field(&grid, "Container", event->name ? text_format("%s (%s)", event->name, id) : id);
    if (event->image)
        grid_add_field(&grid, "Image", event->image);
    grid_add_field(&grid, "Time", format_time(event->time));
    grid_add_field(&grid, "Outcome",
                   text_equal(event->outcome, "audited")
                       ? "audited: it ran untouched, and enforcement would refuse it"
                       : event->outcome);
    for (size_t i = 0; i < json_count(event->violations); i++) {
        struct json *violation = json_at(event->violations, i);
        grid_add(&grid, json_string(json_lookup(violation, "code")), TONE_BAD);
        grid_add(&grid, json_string(json_lookup(violation, "message")), TONE_PLAIN);
    }
    if (history.start && history.start->time > event->time)
        grid_add_field(&grid, "Since",
                       text_format("%s started at %s", output_id(history.start->id),
                                   format_time(history.start->time)));
    grid_print(&grid);
}

enum status command_why(const struct options *options)
{
    /* A typo in the configuration may be the very refusal that is asked about. */
    struct config config;
    struct errors errors = {0};
    config_load(options->choice, &config, &errors);
    if (!config.audit_log)
        return complain(STATUS_ERROR, "there is no event log without HOME; set it");

    const char *word = options->operands.items[0], *id = NULL;
    struct events events = {0};
    const char *problem = event_log_search(config.audit_log, word, &events);
    if (!problem)
        problem = resolve(options, &events, &id);
    /* Some events have the ID alone, so a search by name has missed them. */
    if (!problem && id && !text_after(id, word))
        problem = event_log_search(config.audit_log, id, &events);
    if (problem)
        return complain(STATUS_ERROR, "%s", problem);

    struct history history = trace(options, &events, id);
    if (!history.finding && errors.count > 0)
        return complain_of(&errors);
    if (!history.finding)
        return complain(STATUS_REFUSED, "%s holds no refusal of %s; %s", config.audit_log, word,
                        id ? "idshim let it start"
                           : "check the name, or see whether the engine itself refused it");
    if (options->json)
        output_json(history.finding->json);
    else
        print_history(history);
    return STATUS_FINE;
}

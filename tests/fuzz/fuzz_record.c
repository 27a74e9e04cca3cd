/* What idshim reads back: a record, a note, the supervisor's orders, a state and a probe's report.
 */
#include "fuzz.h"
#include "guest/orders.h"
#include "identity/record.h"
#include "launch/note.h"
#include "oci/command.h"
#include "oci/state.h"
#include "report/probe.h"

static bool is_agent(struct ids ids)
{
    return ids.uid > 0 && ids.uid <= ID_MAX && ids.gid > 0 && ids.gid <= ID_MAX;
}

static void check_record(struct json *json)
{
    struct identity first, second;
    const char *problem = record_read(json, &first);
    fuzz_check_text(problem);
    if (problem)
        return;
    REQUIRE(is_agent(first.ids));
    REQUIRE(!record_read(fuzz_reparse(json_write(record_json(&first))), &second));
    REQUIRE(ids_equal(first.ids, second.ids) && first.fixed == second.fixed);
    fuzz_check_kept(first.declaration, second.declaration);
    fuzz_check_kept(first.presentation_user, second.presentation_user);
    fuzz_check_kept(first.image_id, second.image_id);
}

static void check_note(struct bytes input)
{
    struct note note;
    const char *problem = note_parse(input, &note);
    fuzz_check_text(problem);
    if (problem)
        return;
    REQUIRE(note.runtime[0] == '/');
    REQUIRE(note.managed ? note.spec && note.state_directory[0] == '/'
                         : text_equal(json_string(json_lookup(fuzz_reparse(input), "treatment")),
                                      "untouched"));
}

static void check_orders(struct bytes input)
{
    struct orders orders;
    if (!orders_parse(input, &orders))
        return;
    REQUIRE(is_agent(orders.agent));
    for (size_t i = 0; i < orders.variables.count; i++)
        REQUIRE(orders.variables.items[i] > input.data &&
                orders.variables.items[i] < input.data + input.size);
}

static void check_state(struct bytes input)
{
    struct errors errors = {0};
    struct state state;
    int result = state_parse(input, &state, &errors);
    fuzz_check_result(result, &errors);
    REQUIRE(result < 0 || (command_valid_id(state.id) && state.bundle[0] == '/' && state.pid > 0));
}

void fuzz(struct bytes input)
{
    check_note(input);
    check_orders(input);
    check_state(input);
    probe_decode(input.data);

    const char *problem;
    struct json *json = json_parse(input, &problem);
    if (!json)
        return;
    check_record(json);
    struct json *report = json_new_object();
    json_append(json_ensure(report, "violations", JSON_ARRAY), json);
    struct json *carried = probe_decode(probe_encode(report, (struct probe){0}));
    /* The report adds two levels. */
    REQUIRE(!carried || text_equal(json_write(carried).data, json_write(report).data));
    REQUIRE(carried || input.size > JSON_DEPTH_LIMIT);
}

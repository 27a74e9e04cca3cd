/* A command line, one word a line. What idshim spells for the runtime must mean what it read. */
#include <string.h>

#include "base/mem.h"
#include "fuzz.h"
#include "oci/command.h"

static int parse(const struct strings *words, struct command *command)
{
    char **arguments = mem_alloc(words->count + 1, sizeof(char *));
    for (size_t i = 0; i < words->count; i++)
        arguments[i] = text_copy(words->items[i], strlen(words->items[i]));
    struct errors errors = {0};
    int result = command_parse(arguments, command, &errors);
    fuzz_check_result(result, &errors);
    return result;
}

static void require_same_flags(const struct flags *flags, const struct flags *other)
{
    REQUIRE(flags->count == other->count);
    for (size_t i = 0; i < flags->count; i++) {
        struct flag left = flags->items[i], right = other->items[i];
        REQUIRE(text_equal(left.name, right.name));
        REQUIRE(left.value ? text_equal(left.value, right.value) : !right.value);
    }
}

void fuzz(struct bytes input)
{
    struct strings words = {0};
    for (char *rest = text_copy(input.data, input.size); rest && *rest;)
        strings_add(&words, strsep(&rest, "\n"));

    struct command first, second;
    if (parse(&words, &first) < 0)
        return;
    REQUIRE(first.given.count == words.count);
    bool starts = first.verb == VERB_CREATE || first.verb == VERB_RUN || first.verb == VERB_EXEC ||
                  first.verb == VERB_RESTORE;
    REQUIRE((first.id != NULL) == (starts && !flags_enabled(&first.flags, "help")));
    if (!first.id)
        return;
    REQUIRE(first.id[0] != '.' && !strchr(first.id, '/'));

    struct strings spelled = command_spell(&first);
    REQUIRE(parse(&spelled, &second) == 0);
    REQUIRE(second.verb == first.verb && text_equal(second.id, first.id) && !second.unknown);
    require_same_flags(&first.global, &second.global);
    require_same_flags(&first.flags, &second.flags);
}

#include "oci/command.h"
#include "unit.h"

static struct command command;

static int parse(const char *line)
{
    return command_parse(words_of(line), &command, &errors);
}

TEST(every_spelling_of_runc_and_crun_comes_out_as_one)
{
    static const char *const rows[][2] = {
        {"create --bundle /b c", "create --bundle=/b c"},
        {"create -bundle=/b c", "create --bundle=/b c"},
        {"create -b /b c", "create --bundle=/b c"},
        {"create --b /b c", "create --bundle=/b c"},
        {"create --bun=/b c", "create --bundle=/b c"},
        {"run -db/b c", "run --detach --bundle=/b c"},
        {"run -db /b c", "run --detach --bundle=/b c"},
        {"run c --bundle /b", "run --bundle=/b c"},
        {"run --detach=false -- c", "run --detach=false c"},
        {"run -b --help c", "run --bundle=--help c"},
        {"run --help=false c", "run --help=false c"},
        {"--root create run c", "--root=create run c"},
        {"--debug --log=l -- create c", "--debug --log=l create c"},
        {"exec -tu0 c sh -u 5 --help", "exec --tty --user=0 c"},
        {"exec --process=p c", "exec --process=p c"},
    };
    FOR_EACH (row, rows) {
        assert_outcome(parse((*row)[0]), NULL);
        assert_text(joined(command_spell(&command)), (*row)[1]);
        assert_text(joined(command.given), (*row)[0]);
        assert_text(command.unknown, NULL);
    }
}

TEST(tells_verbs_and_unknown_flags_apart)
{
    static const struct {
        const char *line;
        enum verb verb;
        const char *id, *unknown;
    } rows[] = {
        {"", VERB_PASS},
        {"--version", VERB_PASS},
        {"kill --all create 9", VERB_PASS},
        {"delete --force c", VERB_DELETE},
        {"migrate c", VERB_UNKNOWN},
        {"create --help", VERB_CREATE},
        {"restore --image-path p c", VERB_RESTORE, "c", "--image-path"},
        {"create --no c", VERB_CREATE, "c", "--no"},
        {"run -dz --new c", VERB_RUN, "c", "-dz"},
        {"--new=x state create", VERB_PASS, NULL, "--new=x"},
    };
    FOR_EACH (row, rows) {
        assert_outcome(parse(row->line), NULL);
        assert_int_equal(command.verb, row->verb);
        assert_text(command.id, row->id);
        assert_text(command.unknown, row->unknown);
        assert_false(flags_enabled(&command.flags, "detach"));
    }
}

TEST(refuses_a_line_whose_meaning_is_in_doubt)
{
    static const char *const rows[][2] = {
        {"--new state create c", "usage: --new is an unknown flag"},
        {"--root", "usage: --root has no value"},
        {"create c -b", "usage: --bundle has no value"},
        {"create", "usage: takes one container ID"},
        {"create a b", "usage: takes one container ID"},
        {"create ../c", "usage: is no container ID"},
        {"create a/b", "usage: is no container ID"},
        {"create ..", "usage: is no container ID"},
        {"create -- -c", "usage: is no container ID"},
        {"exec a\n sh", "usage: a\\x0a"},
    };
    FOR_EACH (row, rows)
        assert_outcome(parse((*row)[0]), (*row)[1]);
    assert_true(command_valid_id(repeat("a", 240)));
    assert_false(command_valid_id(repeat("a", 241)) || command_valid_id(""));
}

TEST(the_last_flag_wins_and_setting_replaces_them_all)
{
    assert_outcome(parse("run -b /a -d --keep=0 -b /b --no-pivot --no-pivot=False c"), NULL);
    assert_text(flags_value(&command.flags, "bundle"), "/b");
    assert_true(flags_enabled(&command.flags, "detach"));
    assert_false(flags_enabled(&command.flags, "keep") ||
                 flags_enabled(&command.flags, "no-pivot"));
    flags_set(&command.flags, "bundle", "/c");
    flags_set(&command.flags, "no-pivot", NULL);
    assert_text(joined(command_spell(&command)), "run --detach --keep=0 --bundle=/c c");
}

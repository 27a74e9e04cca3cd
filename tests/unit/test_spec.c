/* oci/: the spec, its process, and the runtime's state. */
#include "base/clock.h"
#include "fixture.h"
#include "oci/filesystem.h"
#include "oci/state.h"

static struct spec read_patched(const char *patch)
{
    return spec_read("/b", parsed(fixture_spec(patch)));
}

TEST(a_spec_that_runtimes_could_read_otherwise_is_invalid)
{
    static const char *const rows[][2] = {
        {"'root':null", "lacks 'root'"},
        {"'process':null", "or 'process'"},
        {"'root':{'path':''}", "has no 'path'"},
        {"'Mounts':[]", "spelled 'mounts'"},
        {"'process':{'user':{'UID':0}}", "spelled 'uid'"},
        {"'process':{'user':{'additionalgids':[0]}}", "spelled 'additionalGids'"},
        {"'process':{'user':{'uid':'1'}}", "must be a number"},
        {"'process':{'user':{'gid':1e3}}", "whole number"},
        {"'process':{'args':[]}", "has no 'args'"},
        {"'process':{'env':[1]}", "only strings"},
        {CWD("a"), "absolute 'cwd'"},
        {MOUNTS("{}"), "has no 'destination'"},
        {MOUNTS(TMPFS("/a\\u0000/b")), "NUL"},
        {MOUNTS("{'destination':'/a','Options':['bind']}"), "spelled 'options'"},
        {"'linux':{'+namespaces':[{'type':'pid','path':'/p'}]}", "repeats the pid namespace"},
    };
    FOR_EACH (row, rows)
        assert_outcome(spec_check(read_patched((*row)[0]).json, "the spec", &errors),
                       text_format("bundle-invalid: %s", (*row)[1]));
    assert_outcome(spec_check(read_patched(NULL).json, "the spec", &errors), NULL);
    assert_outcome(spec_load(expand("@"), "absent", &(struct spec){0}, &errors), "bundle-invalid");
}

TEST(an_id_out_of_range_never_wraps)
{
    struct process process =
        read_patched("'process':{'user':{'uid':4294967296,'gid':-1},'cwd':null}").process;
    assert_true(ids_equal(process.user, (struct ids){UINT32_MAX, UINT32_MAX}));
    assert_text(process.user_text, "4294967296:-1");
    assert_text(process.cwd, "/");
    assert_text(read_patched("'process':{'user':null}").process.user_text, "0:0");
}

TEST(a_mount_is_what_its_options_make_it)
{
    static const struct {
        const char *patch;
        bool bind, read_only, mapped;
    } rows[] = {
        {"'type':'tmpfs'"},
        {"'type':'bind'", .bind = true},
        {"'type':'tmpfs','options':['bind']", .bind = true},
        {"'options':['rbind','rw','ro']", .bind = true, .read_only = true},
        {"'options':['ro','rw']"},
        {"'options':['rro','rw']", .read_only = true},
        {"'options':['rrw','ro']"},
        {"'options':['idmap=uids=0-1-1']", .mapped = true},
        {"'options':['ridmap']", .mapped = true},
        {"'uidMappings':[{}]", .mapped = true},
        {"'gidMappings':[{}]", .mapped = true},
    };
    FOR_EACH (row, rows) {
        const char *json = patched("{'destination':'/d','source':'s'}", row->patch);
        struct mount mount = read_patched(text_format("'mounts':[%s]", json)).mounts[0];
        assert_int_equal(mount.bind, row->bind);
        assert_int_equal(mount.read_only, row->read_only);
        assert_int_equal(mount.mapped, row->mapped);
        assert_text(mount.source, row->bind ? "/b/s" : "s");
    }
    struct mount twice = {.options = strings_split("lowerdir=/a,lowerdir=/b", ',')};
    assert_text(mount_option(&twice, "lowerdir="), "/b");
}

TEST(knows_kernel_filesystems_by_type)
{
    assert_true(filesystem_is_per_container("proc") && filesystem_is_kernel("proc"));
    assert_true(filesystem_is_kernel("debugfs") && !filesystem_is_per_container("debugfs"));
    assert_false(filesystem_is_kernel("tmpfs"));
    assert_text(filesystem_at("/proc/self"), "proc");
    assert_text(filesystem_at("."), NULL);
    assert_text(filesystem_at("absent"), NULL);
}

TEST(a_hook_needs_a_whole_state)
{
    static const char *const patches[] = {"'id':null", "'id':'../c'",      "'bundle':'b'",
                                          "'pid':0",   "'pid':2147483648", "'PID':1"};
    const char *whole = "{'id':'c','bundle':'/b//','pid':7}";
    struct state state;
    FOR_EACH (patch, patches)
        assert_outcome(state_parse(bytes_of(patched(whole, *patch)), &state, &errors), "usage");
    assert_outcome(state_parse(bytes_of(""), &state, &errors), "usage: line 1");
    assert_outcome(state_parse(bytes_of(whole), &state, &errors), NULL);
    assert_text(text_format("%s %s %d", state.id, state.bundle, state.pid), "c /b 7");
}

TEST(finds_the_bundle_in_either_runtime_s_state_unless_forged)
{
    static const struct {
        const char *file, *patch, *bundle;
    } rows[] = {
        {"c/status", "'bundle':'/b'", "/b"},
        {"c/state.json", "'config':{'labels':['a=b','bundle=/b']}", "/b"},
        {"c/state.json", "'config':{'labels':['bundle=/b','bundle=/forged']}"},
        {"c/status", "'bundle':'b'"},
        {"c/status", "'bundle':'/b','created':null"},
    };
    FOR_EACH (row, rows) {
        struct state state = {0};
        assert_false(state_exists(expand("@"), "c"));
        make_file(row->file, patched("{'created':'1970-01-01T00:00:01Z'}", row->patch));
        assert_true(state_exists(expand("@"), "c"));
        assert_int_equal(state_find(expand("@"), "c", &state), row->bundle != NULL);
        assert_text(state.bundle, row->bundle);
        assert_int_equal(state.created, row->bundle ? CLOCK_SECOND : 0);
    }
}

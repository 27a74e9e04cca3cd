#include "launch/note.h"

#include <errno.h>
#include <unistd.h>

#include "base/host.h"
#include "base/json.h"
#include "base/path.h"
#include "identity/record.h"
#include "oci/command.h"

enum { NOTE_VERSION = 1 };

const char *note_path(const char *root, const char *id)
{
    if (!command_valid_id(id))
        return NULL;
    /* In `list`, runc passes over a file, and crun over a name that begins with a dot. */
    return text_format("%s/.idshim-%s", root ? root : host_run_directory(), id);
}

static struct json *note_json(const struct note *note)
{
    struct json *json = json_new_object();
    json_set_number(json, "version", NOTE_VERSION);
    json_set_string(json, "treatment", note->managed ? "managed" : "untouched");
    json_set_string(json, "runtime", note->runtime);
    if (!note->managed)
        return json;
    json_set_string(json, "spec", note->spec);
    json_set_string(json, "state_directory", note->state_directory);
    json_set(json, "transient", json_new_boolean(note->transient));
    json_set_number(json, "asked_uid", note->asked.uid);
    json_set_number(json, "asked_gid", note->asked.gid);
    json_set(json, "bounding", json_new_strings(&note->bounding));
    json_set(json, "closed", json_new_strings(&note->closed));
    json_set_number(json, "host_uid", note->agent.uid);
    json_set_number(json, "host_gid", note->agent.gid);
    json_set(json, "init_domain", json_new_boolean(note->init_domain));
    json_set(json, "volumes", json_new_strings(&note->volumes));
    return json;
}

int note_store(const char *path, const struct note *note, struct errors *errors)
{
    if (file_make_directory(path_parent(path, 1), 0711) < 0 ||
        file_write(path, json_write(note_json(note)), 0600) < 0)
        return FAIL(errors, ERROR_SYSTEM, "cannot write %s: %s; make room there, and try again",
                    text_safe(path), text_errno(errno));
    return 0;
}

const char *note_parse(struct bytes text, struct note *note)
{
    const char *problem = NULL;
    struct json *json = json_parse(text, &problem);
    if (!json)
        return problem;
    if (json_number(json_lookup(json, "version"), UINT32_MAX) != NOTE_VERSION)
        return "its version is unknown";

    struct note read = {
        .managed = !text_equal(json_string(json_lookup(json, "treatment")), "untouched"),
        .runtime = json_string(json_lookup(json, "runtime")),
        .spec = json_string(json_lookup(json, "spec")),
        .state_directory = json_string(json_lookup(json, "state_directory")),
        .transient = json_boolean(json_lookup(json, "transient")),
        .asked.uid = (uint32_t)json_number(json_lookup(json, "asked_uid"), UINT32_MAX),
        .asked.gid = (uint32_t)json_number(json_lookup(json, "asked_gid"), UINT32_MAX),
        .bounding = json_strings(json_lookup(json, "bounding")),
        .closed = json_strings(json_lookup(json, "closed")),
        .older_init = !json_lookup(json, "host_uid"),
        .agent.uid = (uint32_t)json_number(json_lookup(json, "host_uid"), UINT32_MAX),
        .agent.gid = (uint32_t)json_number(json_lookup(json, "host_gid"), UINT32_MAX),
        .init_domain = json_boolean(json_lookup(json, "init_domain")),
        .volumes = json_strings(json_lookup(json, "volumes")),
    };
    if (json_fault(json))
        return json_fault(json);
    if (!text_after(read.runtime, "/") ||
        (read.managed && (!read.spec || !text_after(read.state_directory, "/"))))
        return "a key is missing or wrong";
    *note = read;
    return NULL;
}

int note_load(const char *path, struct note *note, struct errors *errors)
{
    struct bytes text;
    const char *problem = file_read(path, &text) < 0 ? text_errno(errno) : note_parse(text, note);
    if (problem)
        return FAIL(errors, ERROR_RECORD_INVALID,
                    "cannot use %s, the note of how this container was started: %s; restart the "
                    "container through idshim",
                    text_safe(path), problem);
    return 0;
}

void note_remove(const char *path)
{
    struct note note = {0};
    struct errors ignored = {0};
    if (note_load(path, &note, &ignored) == 0 && note.managed && note.transient)
        record_remove(note.state_directory);
    unlink(path);
}

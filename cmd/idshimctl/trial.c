#include "trial.h"

#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"
#include "container.h"
#include "report/probe.h"
#include "report/refusal.h"

/* What the engines say when their own lookup of the user fails, before they call a runtime. */
static const struct {
    const char *phrase;
    enum error_code code;
} lookup_failures[] = {
    {"token too long", ERROR_ACCOUNT_FILE},
    {"unable to find user", ERROR_USER_UNKNOWN},
    {"unable to find group", ERROR_GROUP_UNKNOWN},
};

static const char *choose_runtime(struct trial *trial)
{
    struct client *client = &trial->client;
    const char *named = trial->flags.runtime;
    if (client->docker) {
        const char *name = named ? named : "idshim";
        trial->flags.kept = strings_concat(WORDS("--runtime", name), trial->flags.kept);
        if (client_docker_runtime(client, name))
            return NULL;
        return text_format("Docker has no runtime %s; %s, and reload Docker", name,
                           text_equal(name, "idshim")
                               ? "run idshimctl setup docker, which changes no existing container"
                               : "add it to daemon.json");
    }

    /* Podman takes a path too, so it needs no setup. */
    const char *runtime = named && !text_equal(named, "idshim") ? named : host_sibling("idshim");
    if (!runtime)
        return "idshim is missing from beside idshimctl; install idshim again";
    strings_add(&client->prefix, text_format("--runtime=%s", runtime));
    if (trial->config)
        strings_add(&client->prefix, text_format("--runtime-flag=idshim-config=%s", trial->config));
    return NULL;
}

static const char *list_volumes(const struct client *client, struct strings *names)
{
    struct reply reply = client_run(client, WORDS("volume", "ls", "--quiet"));
    *names = strings_split(reply.out.data, '\n');
    return reply.ok ? NULL : client_failure(client, "list volumes", &reply);
}

static const char *note_what_is_missing(struct trial *trial)
{
    const struct run_flags *flags = &trial->flags;
    for (size_t i = 0; trial->client.docker && i < flags->binds.count; i++)
        for (const char *path = flags->binds.items[i]; !file_may_exist(path);
             path = path_parent(path, 1))
            strings_add(&trial->new_directories, path);
    if (flags->volumes.count == 0)
        return NULL;

    struct strings existing;
    const char *problem = list_volumes(&trial->client, &existing);
    for (size_t i = 0; i < flags->volumes.count; i++)
        if (!strings_contain(&existing, flags->volumes.items[i]))
            strings_add(&trial->new_volumes, flags->volumes.items[i]);
    return problem;
}

const char *trial_prepare(const char *engine, const char *config, const struct strings *run_flags,
                          struct trial *trial)
{
    *trial = (struct trial){.config = config};
    const char *problem = client_open(engine, &trial->client);
    if (!problem)
        problem = run_flags_read(run_flags, trial->client.docker, &trial->flags);
    if (!problem)
        problem = choose_runtime(trial);
    return problem ? problem : note_what_is_missing(trial);
}

static struct result failure(const char *problem)
{
    return (struct result){.ruling = RULING_ERROR, .problem = problem};
}

struct result trial_read_report(struct json *report)
{
    struct json *violations = json_array(json_get(report, "violations"));
    return (struct result){
        .ruling = json_count(violations) > 0 ? RULING_REFUSED : RULING_OK,
        .identity = json_object(json_get(report, "identity")),
        .violations = violations,
        .next = (size_t)json_number(json_get(report, "next"), ERRORS_KEPT),
    };
}

/* Podman would start these for us. */
static const char *check_dependencies(const struct client *client,
                                      const struct container *container)
{
    struct strings needed = json_strings(json_lookup(container->json, "Dependencies"));
    for (size_t i = 0; i < needed.count; i++) {
        struct container other;
        const char *problem = container_find(client, needed.items[i], &other);
        if (problem)
            return problem;
        if (other.id && !text_equal(other.state, "running"))
            return text_format("the flags depend on %s, which is not running; start it first",
                               other.name);
    }
    return NULL;
}

/* A stray word among the flags is taken for the image, and ours after it for the command. */
static const char *check_created(const struct client *client, const char *id, const char *name)
{
    struct container container;
    const char *problem = container_find(client, id, &container);
    if (problem)
        return problem;
    if (!text_equal(container.name, name))
        return "the words after -- are not all flags with their values; give no image or command "
               "there";
    return check_dependencies(client, &container);
}

static const char *check_config(const struct trial *trial, struct json *report)
{
    const char *used = json_string(json_get(report, "config"));
    if (!trial->config || (used && text_equal(path_real(used), path_real(trial->config))))
        return NULL;
    return text_format(
        "%s's runtime reads %s, and cannot be given another file; leave out "
        "--idshim-config, or add -- --runtime idshim-NAME for a runtime that reads it",
        trial->client.name, used ? used : "no configuration");
}

/* Sets `refusal` to the engine's own words, if it fails with no report. */
static struct result start(const struct trial *trial, const char *id, const char **refusal)
{
    const struct client *client = &trial->client;
    struct reply reply = client_run(client, WORDS(client->docker ? "start" : "init", id));
    struct json *report = probe_decode(reply.err);
    /* An engine's errors quote the image, which could imitate a report, but cannot know the ID. */
    if (text_equal(json_string(json_get(report, "id")), id)) {
        const char *problem = check_config(trial, report);
        return problem ? failure(problem) : trial_read_report(report);
    }
    if (reply.ok)
        return failure(
            "the runtime gave no verdict; check that it is idshim, with idshimctl doctor");
    *refusal = child_complaint(&reply);
    return failure(client_failure(client, "start it", &reply));
}

static struct result not_created(const struct client *client, const struct reply *reply,
                                 const char **refusal)
{
    if (strcasestr(reply->err, "no such image") || strstr(reply->err, "image not known"))
        return (struct result){
            .ruling = RULING_MISSING,
            .problem = text_format("%s has no such image; pull or build it first", client->name),
        };
    *refusal = child_complaint(reply);
    return failure(client_failure(client, "create it", reply));
}

static const char *remove_new_volumes(const struct trial *trial)
{
    /* Only those that exist by now: Podman would take a name for the start of another. */
    struct strings existing, made = {0};
    const char *problem = list_volumes(&trial->client, &existing);
    for (size_t i = 0; i < existing.count; i++)
        if (strings_contain(&trial->new_volumes, existing.items[i]))
            strings_add(&made, existing.items[i]);
    if (made.count == 0)
        return problem;
    struct reply reply = client_run(&trial->client, strings_concat(WORDS("volume", "rm"), made));
    return reply.ok ? NULL : client_failure(&trial->client, "remove a volume that it made", &reply);
}

static const char *clean_up(const struct trial *trial, const char *container)
{
    const char *problem = container_remove(&trial->client, container);
    for (size_t i = 0; i < trial->new_directories.count; i++)
        rmdir(trial->new_directories.items[i]);
    return problem || trial->new_volumes.count == 0 ? problem : remove_new_volumes(trial);
}

/* The first word of the command that a run would start, if there is one. */
static struct strings default_command(const struct trial *trial, const char *image)
{
    const char *word = trial->flags.entrypoint, *problem;
    struct reply reply = client_run(
        &trial->client, WORDS("image", "inspect", "--format={{json .Config}}", "--", image));
    struct json *config = json_object(json_parse(reply.out, &problem));
    /* An entry point of the creator's, even an empty one, sets aside the image's whole command. */
    if (!word)
        word = json_string(json_at(json_lookup(config, "Entrypoint"), 0));
    if (!word)
        word = json_string(json_at(json_lookup(config, "Cmd"), 0));
    struct strings command = {0};
    if (word && *word)
        strings_add(&command, word);
    return command;
}

/* `extra` is more flags, and `target` the entry point's flag, the image and the command. */
static struct result attempt_part(const struct trial *trial, struct strings extra,
                                  struct strings target, const char **refusal)
{
    const struct client *client = &trial->client;
    const char *name = child_unique_name("check");
    struct strings words = strings_concat(WORDS("create", "--pull=never"), trial->flags.kept);
    /* The name comes first, so that it is lost if any of ours is. */
    words = strings_concat(words, WORDS(text_format("--name=%s", name)));
    words = strings_concat(strings_concat(words, extra), target);

    child_hold_interrupts();
    struct reply reply = client_run(client, words);
    const char *id = child_first_line(&reply);
    bool created = reply.ok && text_is_hex_id(id);
    const char *problem = created ? check_created(client, id, name) : NULL;
    struct result result = !created  ? not_created(client, &reply, refusal)
                           : problem ? failure(problem)
                                     : start(trial, id, refusal);
    problem = clean_up(trial, created ? id : name);
    child_release_interrupts();
    return problem ? failure(problem) : result;
}

static struct result attempt(const struct trial *trial, const char *image, struct strings extra,
                             const char **refusal)
{
    struct strings rest = strings_concat(WORDS(image), default_command(trial, image));
    struct result whole = attempt_part(
        trial, extra, strings_concat(WORDS("--entrypoint=" PROBE_ENTRY_POINT), rest), refusal);
    while (whole.next > 0) {
        const char *flag = text_format("--entrypoint=" PROBE_ENTRY_POINT "/%zu", whole.next);
        struct result part = attempt_part(trial, extra, strings_concat(WORDS(flag), rest), refusal);
        if (part.ruling == RULING_ERROR)
            return part;
        for (size_t i = 0; i < json_count(part.violations); i++)
            json_append(whole.violations, json_at(part.violations, i));
        whole.next = part.next > whole.next ? part.next : 0;
    }
    return whole;
}

static bool classify(const char *refusal, enum error_code *code)
{
    for (size_t i = 0; i < ARRAY_SIZE(lookup_failures); i++) {
        if (strcasestr(refusal, lookup_failures[i].phrase)) {
            *code = lookup_failures[i].code;
            return true;
        }
    }
    return false;
}

static struct result refused_by_engine(const struct trial *trial, enum error_code code,
                                       const char *refusal, const char *fix)
{
    struct errors errors = {0};
    errors_add(&errors, code, "%s refuses it before idshim is asked (%s); %s", trial->client.name,
               text_safe(refusal), fix);
    return (struct result){.ruling = RULING_REFUSED, .violations = refusal_json(&errors)};
}

struct result trial_run(const struct trial *trial, const char *image)
{
    const char *refusal = NULL, *ignored;
    struct result first = attempt(trial, image, (struct strings){0}, &refusal);
    if (!refusal || text_after(refusal, "idshim: "))
        return first;

    /* This gets past the engine's own lookup, and idshim judges the image's USER all the same. */
    struct result second = attempt(trial, image, WORDS("--user=0"), &ignored);
    enum error_code code = ERROR_USER_MALFORMED;
    bool known = classify(refusal, &code);
    if (second.ruling == RULING_REFUSED)
        return second;
    if (second.ruling == RULING_OK && trial->flags.has_user)
        return refused_by_engine(trial, ERROR_USER_OVERRIDE, refusal, "leave out --user");
    if (second.ruling == RULING_OK)
        return refused_by_engine(trial, code, refusal,
                                 "correct the image's USER, or run it with --user 0");
    return known ? refused_by_engine(trial, code, refusal,
                                     "correct the image's account files, or the flags")
                 : first;
}

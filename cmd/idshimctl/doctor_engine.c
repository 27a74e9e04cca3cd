#include <unistd.h>

#include "base/host.h"
#include "base/path.h"
#include "doctor.h"
#include "edit.h"
#include "podman_conf.h"

enum reach {
    REACH_NONE,
    REACH_HOOK,
    REACH_RUNTIME,
};

struct survey {
    const char *name;
    struct client client;
    enum reach reach;
    const char *problem; /* why it does not reach the runtime */
    const char *program; /* what it runs as idshim */
    bool as_default;
    const char *hook_file; /* or NULL */
    struct json *hook;     /* NULL if that file is unreadable */
};

static bool daemon_file_registers(void)
{
    const char *path = edit_engine_path("docker/daemon.json");
    struct edit edit;
    struct json *daemon;
    return path && !edit_open(path, &edit) && !edit_parse(&edit, &daemon) &&
           json_lookup(json_lookup(daemon, "runtimes"), "idshim");
}

static void survey_docker(struct survey *survey)
{
    struct json *default_name = json_lookup(survey->client.info, "DefaultRuntime");
    survey->as_default = text_equal(json_string(default_name), "idshim");
    survey->program = client_docker_runtime(&survey->client, "idshim");
    if (!survey->program && daemon_file_registers())
        survey->problem = text_format(
            "daemon.json has idshim, but the daemon does not; run systemctl %sreload docker",
            host_rootless() ? "--user " : "");
}

static bool fires_always(struct json *hook)
{
    return json_boolean(json_lookup(json_lookup(hook, "when"), "always"));
}

static void survey_podman(struct survey *survey)
{
    if ((survey->problem = podman_conf_check()))
        return;
    struct strings defaults = podman_conf_get(PODMAN_RUNTIME, NULL).values;
    survey->as_default = strings_contain(&defaults, "idshim");
    /* Podman takes the first of the paths that exists. */
    struct strings paths = podman_conf_get(PODMAN_IDSHIM, NULL).values;
    for (size_t i = 0; i < paths.count; i++)
        if (!survey->program || !file_may_exist(survey->program))
            survey->program = paths.items[i];

    struct strings directories = podman_conf_get(PODMAN_HOOK_DIRECTORIES, NULL).values;
    for (size_t i = 0; i < directories.count; i++)
        if (file_may_exist(path_join(directories.items[i], PODMAN_HOOK_NAME)))
            survey->hook_file = path_join(directories.items[i], PODMAN_HOOK_NAME);
    if (survey->hook_file)
        survey->hook = json_load(survey->hook_file, ERROR_CONFIG_INVALID, "", &(struct errors){0});
    if (fires_always(survey->hook))
        survey->reach = REACH_HOOK;
}

static struct survey take_survey(const char *name)
{
    struct survey survey = {.name = name};
    if ((survey.problem = client_open(name, &survey.client)))
        return survey;
    if (survey.client.docker)
        survey_docker(&survey);
    else
        survey_podman(&survey);
    if (survey.program)
        survey.reach = REACH_RUNTIME;
    else if (!survey.problem)
        survey.problem = text_format("idshim is not registered; run idshimctl setup %s", name);
    return survey;
}

/* False if no container could start through it. */
static bool check_registration(struct exam *exam, const struct survey *survey)
{
    const char *name = survey->name, *ours = host_sibling("idshim");
    /* A bare name is looked up by the engine, so only a start can show what it leads to. */
    const char *program = survey->program[0] == '/' ? survey->program : NULL;
    bool runs = !program || access(program, X_OK) == 0;
    struct strings told = podman_conf_get(PODMAN_JSON_RUNTIMES, NULL).values;
    if (!runs)
        doctor_say(exam, name, HEALTH_FAIL,
                   "idshim is registered as %s, which cannot be run; run idshimctl setup %s",
                   program, name);
    else if (program && ours && !text_equal(path_real(program), ours))
        doctor_say(exam, name, HEALTH_WARN,
                   "idshim is registered as %s, which is not this installation's; run idshimctl "
                   "setup %s",
                   program, name);
    else if (!survey->client.docker && !strings_contain(&told, "idshim"))
        doctor_say(exam, name, HEALTH_WARN,
                   "runtime_supports_json lacks idshim, so a refusal can get lost; run idshimctl "
                   "setup podman");
    else
        doctor_say(exam, name, HEALTH_OK, "idshim is %s",
                   survey->as_default ? "the default runtime" : "registered, for --runtime idshim");
    return runs;
}

static void check_hook(struct exam *exam, const struct survey *survey)
{
    const char *program = json_string(json_lookup(json_lookup(survey->hook, "hook"), "path"));
    if (!program || access(program, X_OK) < 0)
        doctor_say(exam, "hook", HEALTH_FAIL,
                   "%s names no program that can be run; run idshimctl setup hook, or remove it",
                   survey->hook_file);
    else
        doctor_say(exam, "hook", survey->reach == REACH_HOOK ? HEALTH_WARN : HEALTH_OK,
                   "fires %s; alone it is only a gate at start, with no workspace, no seccomp "
                   "filter and no say over exec",
                   fires_always(survey->hook) ? "always" : "on an annotation");
}

/* An engine that is merely installed is no fault while another one reaches idshim. */
static void check_engine(struct exam *exam, const struct survey *survey, bool any_reaches,
                         bool may_start)
{
    if (survey->reach == REACH_RUNTIME) {
        may_start &= check_registration(exam, survey);
        doctor_engine_fit(exam, &survey->client);
    } else {
        doctor_say(exam, survey->name, any_reaches ? HEALTH_WARN : HEALTH_FAIL, "%s",
                   survey->problem);
    }
    if (survey->hook_file)
        check_hook(exam, survey);
    if (may_start && survey->reach != REACH_NONE)
        doctor_container(exam, &survey->client, survey->reach == REACH_HOOK);
}

void doctor_engines(struct exam *exam, bool may_start)
{
    static const char *const names[] = {"docker", "podman"};
    const char *chosen = exam->options->engine;
    struct survey surveys[ARRAY_SIZE(names)];
    size_t count = 0;
    bool any_reaches = false;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (chosen ? !text_equal(chosen, names[i]) : !host_find_program(names[i]))
            continue;
        surveys[count] = take_survey(names[i]);
        any_reaches |= surveys[count++].reach != REACH_NONE;
    }
    if (count == 0)
        doctor_say(exam, "engines", HEALTH_WARN,
                   "neither docker nor podman is installed; install one, unless you run bundles");
    for (size_t i = 0; i < count; i++)
        check_engine(exam, &surveys[i], any_reaches, may_start);
}

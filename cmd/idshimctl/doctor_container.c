/* Nothing may be pulled, so the image is made here: it holds the static idshim-init alone. */
#include "base/host.h"
#include "base/path.h"
#include "doctor.h"
#include "dossier.h"

#define STOP_SECONDS "20"

static const char *import_image(const struct client *client, const char *image)
{
    const char *directory = path_parent(host_sibling("idshim-init"), 1);
    struct reply archive =
        child_run_tool("tar", WORDS("--create", "--file=-", "--dereference", "--owner=:0",
                                    "--group=:0", "--mode=755", "-C", directory, "idshim-init"));
    if (!archive.ok)
        return text_format("tar cannot make an image: %s", child_complaint(&archive));
    const char *user = text_format("--change=USER %d:%d", DOCTOR_ID, DOCTOR_ID);
    struct reply reply =
        spawn_feed(strings_concat(client->prefix, WORDS("import", user, "-", image)), archive.out);
    return reply.ok ? NULL : client_failure(client, "import an image", &reply);
}

static struct strings runtime_flags(const struct config *config, bool by_hook)
{
    /* The volume makes the runtime call the hook too. */
    if (!by_hook)
        return strings_split("--runtime=idshim --volume=/data", ' ');
    struct ids ids = config->fixed ? config->fixed_ids : (struct ids){DOCTOR_ID, DOCTOR_ID};
    return strings_concat(WORDS(text_format("--user=%u:%u", ids.uid, ids.gid)),
                          WORDS("--cap-drop=ALL", "--security-opt=no-new-privileges"));
}

/* The exec also gives the first process the time to get ready for its signal. */
static const char *run(const struct client *client, const char *name, const char *image,
                       struct strings flags)
{
    struct strings words =
        strings_concat(WORDS("run", "--detach", "--pull=never", "--network=none"), flags);
    struct reply reply = client_run(
        client, strings_concat(words, WORDS("--name", name, image, "/idshim-init", "pause")));
    if (!reply.ok)
        return client_failure(client, "start a container", &reply);
    reply = client_run(client, WORDS("exec", name, "/idshim-init", "--version"));
    return reply.ok ? NULL : client_failure(client, "exec in a container", &reply);
}

static void check_stop(struct exam *exam, const struct client *client, const char *name)
{
    const char *check = text_format("%s stop", client->name);
    struct reply reply = client_run(client, WORDS("stop", "-t", STOP_SECONDS, name));
    if (reply.ok)
        reply = client_run(client, WORDS("wait", name));
    if (!reply.ok)
        doctor_say(exam, check, HEALTH_FAIL, "%s", client_failure(client, "stop it", &reply));
    else if (text_equal(child_first_line(&reply), "0"))
        doctor_say(exam, check, HEALTH_OK, "the agent got its signal, and ended by itself");
    else
        doctor_say(exam, check, HEALTH_FAIL,
                   "the agent never got its signal, and ended with status %s; look for a denial "
                   "of a signal in the kernel's log",
                   child_first_line(&reply));
}

/* That it ran proves little: the record shows that idshim had a hand in it. */
static void report_treatment(struct exam *exam, const struct client *client, const char *check,
                             const char *name)
{
    struct container container;
    struct dossier dossier;
    const char *problem = container_find(client, name, &container);
    if (!problem)
        problem =
            container.id ? dossier_read(client, &container, &exam->config, &dossier) : "it is gone";
    if (problem)
        doctor_say(exam, check, HEALTH_WARN, "a container ran, but its record is unknown: %s",
                   problem);
    else if (dossier.standing == STANDING_MANAGED)
        doctor_say(exam, check, HEALTH_OK, "a container ran as %s", output_ids(&dossier.identity));
    else if (dossier.standing == STANDING_LEGACY)
        doctor_say(exam, check, HEALTH_WARN,
                   "a container ran untouched; set \"enforcement\" to \"enforce\" when ready");
    else
        doctor_say(exam, check, HEALTH_FAIL,
                   "a container ran, but idshim never saw it; run idshimctl setup %s",
                   client->name);
}

void doctor_container(struct exam *exam, const struct client *client, bool by_hook)
{
    const char *check = text_format("%s run", client->name);
    const char *name = child_unique_name("doctor");
    const char *image = text_format("localhost/%s", name);

    child_hold_interrupts();
    const char *problem = import_image(client, image);
    bool imported = !problem;
    if (problem || (problem = run(client, name, image, runtime_flags(&exam->config, by_hook)))) {
        doctor_say(exam, check, HEALTH_FAIL, "%s", problem);
    } else {
        report_treatment(exam, client, check, name);
        check_stop(exam, client, name);
    }

    problem = imported ? container_remove(client, name) : NULL;
    struct reply reply = client_run(client, WORDS("rmi", image));
    if (imported && !problem && !reply.ok)
        problem = client_failure(client, text_format("remove the image %s", image), &reply);
    if (problem)
        doctor_say(exam, check, HEALTH_WARN, "%s; remove it yourself", problem);
    child_release_interrupts();
}

/* idshimctl: the operator's command. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "commands.h"
#include "dossier.h"
#include "help.h"

struct command {
    const char *name;
    enum status (*run)(const struct options *options);
    const char *help;
    const char *own_options; /* as letters of known_options */
    const char *operand;     /* what its one operand is, or NULL for none */
    bool variadic;           /* it counts its own operands, and takes flags after "--" */
};

static const struct command commands[] = {
    {"check", command_check, help_check, "b", NULL, true},
    {"inspect", command_inspect, help_inspect, "", "a container", false},
    {"list", command_list, help_list, "", NULL, false},
    {"why", command_why, help_why, "", "a container", false},
    {"setup", command_setup, help_setup, "dnu", "docker, podman or hook", false},
    {"doctor", command_doctor, help_doctor, "", NULL, false},
};

#define COMMON_OPTIONS "ehjv"

static const struct option known_options[] = {
    {"bundle", required_argument, NULL, 'b'},
    {"default", no_argument, NULL, 'd'},
    {"dry-run", no_argument, NULL, 'n'},
    {"engine", required_argument, NULL, 'e'},
    {"help", no_argument, NULL, 'h'},
    {"json", no_argument, NULL, 'j'},
    {"undo", no_argument, NULL, 'u'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

/* getopt_long's answer for a word that is no option. */
enum { OPERAND = 1 };

struct call {
    const struct command *command;
    struct options options;
    bool help;
    bool version;
};

static const char *take_operand(const char *word, struct call *call)
{
    if (call->command) {
        strings_add(&call->options.operands, word);
        return *word ? NULL : "an argument is empty";
    }
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        if (text_equal(word, commands[i].name))
            call->command = &commands[i];
    return call->command ? NULL : text_format("there is no command %s", text_safe(word));
}

static const char *take_option(int letter, const char *word, struct call *call)
{
    const char *own = call->command ? call->command->own_options : "";
    if (letter == ':')
        return text_format("%s needs a value", text_safe(word));
    if (text_after(word, "--idshim-config"))
        return "--idshim-config must be the first argument";
    if (!strchr(COMMON_OPTIONS, letter) && !strchr(own, letter))
        return text_format("there is no option %s here", text_safe(word));
    if (letter == 'e' && !text_equal(optarg, "docker") && !text_equal(optarg, "podman"))
        return "--engine must be docker or podman";

    struct options *options = &call->options;
    options->engine = letter == 'e' ? optarg : options->engine;
    options->bundle = letter == 'b' ? optarg : options->bundle;
    options->json |= letter == 'j';
    options->make_default |= letter == 'd';
    options->dry_run |= letter == 'n';
    options->undo |= letter == 'u';
    call->help |= letter == 'h';
    call->version |= letter == 'v';
    return NULL;
}

/* Returns what is wrong with the command line, or NULL. */
static const char *parse(int argc, char **argv, struct call *call)
{
    const char *problem = NULL;
    while (!problem) {
        const char *word = argv[optind];
        int letter = getopt_long(argc, argv, "-:h", known_options, NULL);
        if (letter < 0)
            break;
        problem = letter == OPERAND ? take_operand(word, call) : take_option(letter, word, call);
    }
    for (; !problem && optind < argc; optind++) {
        if (call->command && call->command->variadic)
            strings_add(&call->options.run_flags, argv[optind]);
        else
            problem = take_operand(argv[optind], call);
    }
    return problem;
}

static const char *count_operands(const struct call *call)
{
    const struct command *command = call->command;
    if (!command)
        return "a command is missing";
    if (command->variadic || call->options.operands.count == (command->operand ? 1 : 0))
        return NULL;
    return command->operand
               ? text_format("%s takes one argument: %s", command->name, command->operand)
               : text_format("%s takes no argument", command->name);
}

static enum status run(int argc, char **argv)
{
    struct call call = {0};
    struct errors errors = {0};
    if (config_choose(&argc, &argv, &call.options.choice, &errors) < 0)
        return complain_of(&errors);

    const char *problem = parse(argc, argv, &call);
    const struct command *command = call.command;
    if (!problem && (call.help || call.version)) {
        const char *help = command ? command->help : help_main;
        printf("%s", call.help ? help : "idshimctl version " IDSHIM_VERSION "\n");
        return STATUS_FINE;
    }
    if (problem || (problem = count_operands(&call)))
        return complain(STATUS_ERROR, "%s; see idshimctl %s--help", problem,
                        command ? text_format("%s ", command->name) : "");
    return command->run(&call.options);
}

static enum status print_dossier(const char *directory)
{
    struct json *json = dossier_describe(directory);
    if (json)
        output_json(json);
    return json ? STATUS_FINE : STATUS_ERROR;
}

int main(int argc, char **argv)
{
    mem_failure_status = STATUS_ERROR;
    bool internal = argc == 3 && text_equal(argv[1], DOSSIER_PRINT);
    enum status status = internal ? print_dossier(argv[2]) : run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain(STATUS_ERROR, "cannot write the output: %s", text_errno(errno));
    return (int)status;
}

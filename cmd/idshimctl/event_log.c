#include "event_log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/path.h"

static void take_line(struct bytes line, const char *start, struct events *events)
{
    const char *problem;
    struct json *json = json_object(json_parse(line, &problem));
    struct json *container = json_lookup(json_lookup(json, "device"), "container");
    struct json *unmapped = json_lookup(json, "unmapped");
    struct event event = {
        .json = json,
        .time = json_number(json_lookup(json, "time"), INT64_MAX),
        .id = json_string(json_lookup(container, "uid")),
        .name = json_string(json_lookup(container, "name")),
        .image = json_string(json_lookup(json_lookup(container, "image"), "name")),
        .caller = json_string(json_lookup(unmapped, "caller")),
        .outcome = json_string(json_lookup(unmapped, "outcome")),
        .violations = json_array(json_lookup(unmapped, "violations")),
    };
    if (event.id && (text_after(event.id, start) || text_after(event.name, start)))
        MEM_APPEND(events->items, events->count) = event;
}

/* A log may be large, so only the lines that could match are kept and parsed. Closes `fd`. */
static int search_stream(int fd, const char *start, struct events *events)
{
    FILE *stream = fdopen(fd, "r");
    if (!stream) {
        file_close(&fd);
        return -1;
    }
    const char *as_id = text_format("\"%s", start);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, stream)) > 0;)
        if (strstr(line, as_id))
            take_line((struct bytes){text_copy(line, (size_t)size), (size_t)size}, start, events);
    int result = ferror(stream) ? -1 : 0;
    free(line);
    return fclose(stream) == 0 ? result : -1;
}

static bool search_compressed(int fd, const char *start, struct events *events)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char program[] = "gzip", flag[] = "-dc";
    pid_t child;
    int reason =
        posix_spawnp(&child, program, &actions, NULL, (char *[]){program, flag, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    bool whole = search_stream(ends[0], start, events) == 0;
    int status;
    return reason == 0 && waitpid(child, &status, 0) == child && status == 0 && whole;
}

static const char *unreadable(const char *path)
{
    return text_format("cannot read %s: %s; run idshimctl as the user that the engine runs as",
                       path, text_errno(errno));
}

static const char *search_file(const char *path, const char *start, struct events *events)
{
    int fd = file_open(path);
    if (fd < 0)
        return errno == ENOENT ? NULL : unreadable(path);
    if (!text_ends_with(path, ".gz"))
        return search_stream(fd, start, events) < 0 ? unreadable(path) : NULL;

    bool whole = search_compressed(fd, start, events);
    close(fd);
    return whole ? NULL
                 : text_format("cannot unpack %s; install gzip, or move the file away", path);
}

/* logrotate adds ".1" or "-20250131", and perhaps ".gz". */
static bool is_rotated(const char *name, const char *log_name)
{
    const char *suffix = text_after(name, log_name);
    if (!suffix || (*suffix != '.' && *suffix != '-'))
        return false;
    size_t length = strspn(++suffix, "0123456789-");
    return length > 0 && (!suffix[length] || text_equal(suffix + length, ".gz"));
}

const char *event_log_search(const char *path, const char *start, struct events *events)
{
    const char *parent = path_parent(path, 1);
    DIR *directory = opendir(parent);
    if (!directory)
        return errno == ENOENT ? NULL : unreadable(parent);
    const char *problem = NULL;
    for (const struct dirent *entry; !problem && (entry = readdir(directory));)
        if (is_rotated(entry->d_name, path_base(path)))
            problem = search_file(path_join(parent, entry->d_name), start, events);
    closedir(directory);
    return problem ? problem : search_file(path, start, events);
}

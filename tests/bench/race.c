/*
 * race LABEL ROUNDS COMMAND... ::: COMMAND...
 *
 * Runs two commands in turn, so that both meet the same noise, and prints one row: the median and
 * the quartiles of each in milliseconds, their ratio, and the peak memory of each.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WARM_UP = 3, MOST_ROUNDS = 10000 };

struct runner {
    char **command;
    double times[MOST_ROUNDS];
    long peak_kib;
};

static double now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double run_once(struct runner *runner)
{
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        int null = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0)
            execvp(runner->command[0], runner->command);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        (void)fprintf(stderr, "race: %s failed, so there is nothing to time\n", runner->command[0]);
        exit(EXIT_FAILURE);
    }
    if (usage.ru_maxrss > runner->peak_kib)
        runner->peak_kib = usage.ru_maxrss;
    return now() - start;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Returns the median. */
static double print_times(struct runner *runner, long rounds)
{
    double *times = runner->times;
    qsort(times, (size_t)rounds, sizeof *times, compare);
    printf(" %8.2f (%7.2f-%7.2f)", times[rounds / 2], times[rounds / 4], times[rounds * 3 / 4]);
    return times[rounds / 2];
}

int main(int argc, char **argv)
{
    static struct runner runners[2];
    long rounds = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    for (int i = 4; i + 1 < argc && !runners[1].command; i++) {
        if (strcmp(argv[i], ":::") == 0) {
            argv[i] = NULL;
            runners[0].command = argv + 3;
            runners[1].command = argv + i + 1;
        }
    }
    if (!runners[1].command || rounds < 1 || rounds > MOST_ROUNDS) {
        (void)fputs("usage: race LABEL ROUNDS COMMAND... ::: COMMAND...\n", stderr);
        return EXIT_FAILURE;
    }

    /* Who goes first alternates, since each run leaves work to the kernel. */
    for (long round = -WARM_UP; round < rounds; round++)
        for (long turn = 0; turn < 2; turn++) {
            struct runner *runner = &runners[(round + turn) & 1];
            runner->times[round < 0 ? 0 : round] = run_once(runner);
        }

    printf("%-38s %5ld", argv[1], rounds);
    double first = print_times(&runners[0], rounds);
    double second = print_times(&runners[1], rounds);
    printf(" %6.2f %7ld %7ld\n", second / first, runners[0].peak_kib, runners[1].peak_kib);
    return EXIT_SUCCESS;
}

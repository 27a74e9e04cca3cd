/*
 * race LABEL ROUNDS BASELINE... ::: NAME COMMAND... [::: NAME COMMAND...]...
 *
 * Each round runs every command once, in a random order and after random pauses. A run waits for
 * the kernel's ticks, and any fixed order falls into step with them. For each command after the
 * first it prints the ratio of its time to the baseline's, with a 95% interval.
 *
 * A time is the mean of the middle 80% of the runs. Runs end on ticks, so a median would jump from
 * one tick to the next, and a plain mean would follow a few stalls. The interval is from a
 * bootstrap over whole rounds, which keeps the pairs together.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    WARM_UP = 3,
    MOST_ROUNDS = 10000,
    MOST_RUNNERS = 8,
    RESAMPLES = 1000,
    LONGEST_PAUSE_US = 10000
};

static struct runner {
    const char *name;
    char **command;
    double times[MOST_ROUNDS];
} runners[MOST_RUNNERS];

static double now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double run_once(char **command)
{
    usleep(arc4random_uniform(LONGEST_PAUSE_US));
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        int null = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0)
            execvp(command[0], command);
        _exit(127);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
        (void)fprintf(stderr, "race: %s failed, so there is nothing to time\n", command[0]);
        exit(EXIT_FAILURE);
    }
    return now() - start;
}

static void run_round(unsigned count, size_t round)
{
    unsigned order[MOST_RUNNERS] = {0};
    for (unsigned i = 0; i < count; i++) {
        unsigned place = arc4random_uniform(i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    for (unsigned i = 0; i < count; i++)
        runners[order[i]].times[round] = run_once(runners[order[i]].command);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Over the rounds that `picks` names. */
static double middle_mean(const struct runner *runner, const size_t *picks, size_t rounds)
{
    static double times[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++)
        times[i] = runner->times[picks[i]];
    qsort(times, rounds, sizeof *times, compare);
    double sum = 0;
    size_t cut = rounds / 10;
    for (size_t i = cut; i < rounds - cut; i++)
        sum += times[i];
    return sum / (double)(rounds - 2 * cut);
}

static void print_row(const char *label, const struct runner *runner, size_t rounds)
{
    static size_t picks[MOST_ROUNDS];
    static double ratios[RESAMPLES];
    for (size_t sample = 0; sample < RESAMPLES; sample++) {
        for (size_t i = 0; i < rounds; i++)
            picks[i] = arc4random_uniform((unsigned)rounds);
        ratios[sample] = middle_mean(runner, picks, rounds) / middle_mean(runners, picks, rounds);
    }
    qsort(ratios, RESAMPLES, sizeof *ratios, compare);
    for (size_t i = 0; i < rounds; i++)
        picks[i] = i;
    double baseline = middle_mean(runners, picks, rounds), own = middle_mean(runner, picks, rounds);
    printf("%-30s %-16s %5zu %9.2f %9.2f %6.3f (%.3f-%.3f)\n", label, runner->name, rounds,
           baseline, own, own / baseline, ratios[RESAMPLES / 40],
           ratios[RESAMPLES - 1 - RESAMPLES / 40]);
}

int main(int argc, char **argv)
{
    long rounds = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    unsigned count = 1;
    for (int i = 4; i + 2 < argc && count < MOST_RUNNERS; i++) {
        if (strcmp(argv[i], ":::") == 0) {
            argv[i] = NULL;
            runners[count].name = argv[i + 1];
            runners[count++].command = argv + i + 2;
        }
    }
    if (count < 2 || rounds < 1 || rounds > MOST_ROUNDS) {
        (void)fputs("usage: race LABEL ROUNDS BASELINE... ::: NAME COMMAND...\n", stderr);
        return EXIT_FAILURE;
    }
    runners[0].command = argv + 3;
    for (long round = -WARM_UP; round < rounds; round++)
        run_round(count, round < 0 ? 0 : (size_t)round);
    for (unsigned i = 1; i < count; i++)
        print_row(argv[1], &runners[i], (size_t)rounds);
    return EXIT_SUCCESS;
}

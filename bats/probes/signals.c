/* Prints "ready", then the number of each signal that arrives, until it is killed. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    if (sigprocmask(SIG_BLOCK, &all, NULL) < 0)
        return 1;
    dprintf(STDOUT_FILENO, "ready\n");
    for (;;) {
        int number = sigwaitinfo(&all, NULL);
        if (number > 0)
            dprintf(STDOUT_FILENO, "%d\n", number);
    }
}

/* Prints "EUID:EGID". Made setuid, it stands in for sudo; busybox would drop the IDs itself. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    return printf("%u:%u\n", geteuid(), getegid()) < 0;
}

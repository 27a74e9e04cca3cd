/* A workload that does nothing but cheap system calls, so that a filter's cost is all there is to
 * see. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROUNDS = 200000 };

int main(void)
{
    int zero = open("/dev/zero", O_RDWR | O_CLOEXEC);
    char byte;
    struct stat status;
    for (int i = 0; i < ROUNDS; i++)
        if (read(zero, &byte, 1) != 1 || write(zero, &byte, 1) != 1 || fstat(zero, &status) < 0 ||
            getppid() < 0)
            return 1;
    return 0;
}

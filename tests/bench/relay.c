/* The least that a wrapper can do: it becomes the program that its first argument names. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1)
        execv(argv[1], argv + 1);
    return EXIT_FAILURE;
}

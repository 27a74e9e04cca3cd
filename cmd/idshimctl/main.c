/* idshimctl: the operator's command. */
#include <stdio.h>

#include "base/text.h"

int main(int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], "--version"))
        return puts("idshimctl version " IDSHIM_VERSION) < 0;
    (void)fputs("usage: idshimctl --version\n", stderr);
    return 2;
}

/* A runtime that does nothing, so that what is timed is the wrapper in front of it. */
int main(void)
{
    return 0;
}

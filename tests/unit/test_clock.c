#include <time.h>

#include "base/clock.h"
#include "unit.h"

TEST(refuses_what_is_not_rfc_3339)
{
    static const char *const refused[] = {
        NULL,
        "",
        "2020-01-01",
        "2020-01-01T00:00:00",
        "2020-1-01T00:00:00Z",
        "2020-00-01T00:00:00Z",
        "2020-13-01T00:00:00Z",
        "2020-01-00T00:00:00Z",
        "2100-02-29T00:00:00Z",
        "1969-12-31T23:59:59Z",
        "2262-01-01T00:00:00Z",
        "2020-01-01T24:00:00Z",
        "2020-01-01T00:60:00Z",
        "2020-01-01T00:00:61Z",
        "2020-01-01T00:00:00.Z",
        "2020-01-01T00:00:00Zx",
        "2020-01-01T00:00:00+0100",
        "2020-01-01T00:00:00+24:00",
        "2020-01-01T00:00:00+01:00 ",
        "2020-01-01_00:00:00Z",
    };
    int64_t moment;
    FOR_EACH (text, refused)
        assert_false(clock_parse(*text, &moment));
}

TEST(reads_fractions_and_the_ends_of_its_range)
{
    static const struct {
        const char *text;
        int64_t moment;
    } rows[] = {
        {"1970-01-01t00:00:00.5z", 500000000},
        {"1970-01-01 00:00:01.1234567891234Z", 1123456789},
        {"2000-02-29T00:00:00Z", 951782400 * CLOCK_SECOND},
        {"2261-12-31T23:59:60-23:59", 9214732740 * CLOCK_SECOND},
    };
    FOR_EACH (row, rows) {
        int64_t moment;
        assert_true(clock_parse(row->text, &moment));
        assert_int_equal(moment, row->moment);
    }
}

static int between(int low, int high)
{
    return low + (int)random_below((size_t)(high - low + 1));
}

TEST(agrees_with_timegm_on_random_times)
{
    for (int round = 0; round < 20000; round++) {
        struct tm parts = {.tm_year = between(70, 361),
                           .tm_mon = between(0, 11),
                           .tm_mday = between(1, 31),
                           .tm_hour = between(0, 23),
                           .tm_min = between(0, 59),
                           .tm_sec = between(0, 59)};
        int day = parts.tm_mday, sign = between(0, 1) * 2 - 1, zone = between(0, 24 * 60 - 1);
        int fraction = between(0, 999999999);
        char local[32];
        assert_true(strftime(local, sizeof local, "%Y-%m-%dT%H:%M:%S", &parts) > 0);
        const char *text = text_format("%s.%09d%c%02d:%02d", local, fraction, sign < 0 ? '-' : '+',
                                       zone / 60, zone % 60);

        /* timegm moves a day that the month lacks into the next one. */
        int64_t moment, expected = (timegm(&parts) - sign * zone * 60) * CLOCK_SECOND + fraction;
        bool read = clock_parse(text, &moment);
        if (read != (parts.tm_mday == day) || (read && moment != expected))
            fail_msg("timegm disagrees on %s", text);
    }
}

TEST(now_is_in_nanoseconds_since_the_epoch)
{
    time_t before = time(NULL);
    int64_t now = clock_now() / CLOCK_SECOND;
    /* time() may lag by a tick. */
    assert_in_range(now, before, time(NULL) + 1);
}

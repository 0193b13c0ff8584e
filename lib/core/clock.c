#include "core/clock.h"

#include <limits.h>
#include <string.h>
#include <time.h>

#include "core/io.h"

static int64_t
read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t
cd_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

int64_t
cd_wall_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

int
cd_remaining(const struct cd_job *job)
{
	int64_t left = job->deadline - cd_now();

	return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

bool
cd_pause(struct cd_job *job, int64_t ms)
{
	struct cd_job pause = cd_within(job, ms);
	bool any_ready;

	if (!cd_remaining(job))
		return cd_timed_out(job);
	return cd_poll_until(&pause, NULL, 0, &any_ready);
}

int64_t
cd_setting_ms(const char *variable, int64_t real_default)
{
	const char *text = cd_env(variable);
	int64_t ms;

	return text && cd_parse_int(text, &ms) && ms >= 0 && ms <= INT_MAX ? ms : real_default;
}

static void
put_digits(char *out, int value, int width)
{
	while (width--) {
		out[width] = (char)('0' + value % 10);
		value /= 10;
	}
}

char *
cd_iso_format(char out[CD_ISO_SIZE], int64_t wall)
{
	struct tm utc = { 0 };

	if (wall < 0)
		wall = 0;
	gmtime_r(&(time_t){ wall / 1000 }, &utc);
	memcpy(out, "0000-00-00T00:00:00.000Z", CD_ISO_SIZE);
	put_digits(out, utc.tm_year + 1900, 4);
	put_digits(out + 5, utc.tm_mon + 1, 2);
	put_digits(out + 8, utc.tm_mday, 2);
	put_digits(out + 11, utc.tm_hour, 2);
	put_digits(out + 14, utc.tm_min, 2);
	put_digits(out + 17, utc.tm_sec, 2);
	put_digits(out + 20, (int)(wall % 1000), 3);
	return out;
}

/* The number in `width` digits if it is at most `max`, else -1. */
static int
get_digits(const char *text, int width, int max)
{
	int value = 0;

	for (int i = 0; i < width; i++) {
		if (text[i] < '0' || text[i] > '9')
			return -1;
		value = value * 10 + text[i] - '0';
	}
	return value <= max ? value : -1;
}

/* Logs hold millions of times, and timegm costs more than all the rest of reading a line. */
static int64_t
days_since_1970(int year, int month, int day)
{
	int64_t years = year - (month < 3) + 400, month_from_march = (month + 9) % 12;
	int64_t leap_days = years / 4 - years / 100 + years / 400;

	return years * 365 + leap_days + (153 * month_from_march + 2) / 5 + day - 865566;
}

static bool
parse_zone(const char *zone, size_t len, int *minutes_east)
{
	*minutes_east = 0;
	if (len == 1)
		return *zone == 'Z' || *zone == 'z';
	if (!(len == 5 || (len == 6 && zone[3] == ':')) || (*zone != '+' && *zone != '-'))
		return false;

	int hours = get_digits(zone + 1, 2, 23), minutes = get_digits(zone + len - 2, 2, 59);
	*minutes_east = (hours * 60 + minutes) * (*zone == '-' ? -1 : 1);
	return hours >= 0 && minutes >= 0;
}

bool
cd_iso_parse(const char *text, size_t len, int64_t *wall)
{
	if (len < 20 || text[4] != '-' || text[7] != '-' || (text[10] != 'T' && text[10] != ' ') ||
	    text[13] != ':' || text[16] != ':')
		return false;

	int year = get_digits(text, 4, 9999), month = get_digits(text + 5, 2, 12);
	int day = get_digits(text + 8, 2, 31), hour = get_digits(text + 11, 2, 23);
	int minute = get_digits(text + 14, 2, 59), second = get_digits(text + 17, 2, 60);
	if (year < 0 || month < 1 || day < 1 || hour < 0 || minute < 0 || second < 0)
		return false;

	size_t at = 19;
	int ms = 0, minutes_east;
	if (text[at] == '.')
		for (int unit = 100; ++at < len && text[at] >= '0' && text[at] <= '9'; unit /= 10)
			ms += (text[at] - '0') * unit;
	if (!parse_zone(text + at, len - at, &minutes_east))
		return false;

	int64_t minutes = (days_since_1970(year, month, day) * 24 + hour) * 60 + minute;
	*wall = ((minutes - minutes_east) * 60 + second) * 1000 + ms;
	return true;
}

#include <math.h>

#include "adb/shell.h"
#include "device/change.h"
#include "device/env.h"
#include "device/scan.h"
#include "emu/console.h"

#define EARTH_RADIUS_M 6371000.0
#define RADIANS (M_PI / 180)

static const struct cd_knob enabled = {
	"location",
	.read = "cmd location is-location-enabled",
	.write = "cmd location set-location-enabled $v",
};
/* Before API 29 each provider has its own switch. */
static const struct cd_knob gps_allowed = {
	"location",
	.read = "case $(settings get secure location_providers_allowed) in "
	        "*gps*) echo +gps;; *) echo -gps;; esac",
	.write = "settings put secure location_providers_allowed $v",
};

static bool
enable(struct cd_job *job)
{
	struct cd_knob mode = cd_setting_knob_or(job->arena, "secure", "location_mode", "0");
	int api;

	mode.name = enabled.name;
	if (!cd_api_level(job, &api))
		return false;
	if (api >= 31)
		return cd_knob_set(job, &enabled, "true");
	return api >= 29 ? cd_knob_set(job, &mode, "3") : cd_knob_set(job, &gps_allowed, "+gps");
}

static bool
send_fix(struct cd_job *job, struct cd_place place)
{
	return cd_console(job,
	    cd_fmt(job, "geo fix %.7f %.7f %.2f", place.longitude, place.latitude, place.altitude),
	    NULL);
}

static bool
look_for(struct cd_job *job, struct cd_place place, bool *seen)
{
	struct cd_captured dump;
	char *end;

	if (!cd_shell_read(job, "dumpsys location | grep -F 'Location[gps '", &dump))
		return false;
	*seen = false;
	for (const char *at = dump.out.data; !*seen && (at = cd_past(at, "Location[gps "));)
		*seen = fabs(strtod(at, &end) - place.latitude) < 0.001 && *end == ',' &&
		    fabs(strtod(end + 1, NULL) - place.longitude) < 0.001;
	return true;
}

bool
cd_env_location(struct cd_job *job, struct cd_place place, bool *seen)
{
	return cd_env_route(job, &place, 1, 0, seen);
}

/* The shorter way round, in degrees. */
static double
eastward(struct cd_place from, struct cd_place to)
{
	return remainder(to.longitude - from.longitude, 360);
}

static double
metres(struct cd_place from, struct cd_place to)
{
	double north = sin((to.latitude - from.latitude) * RADIANS / 2);
	double east = sin(eastward(from, to) * RADIANS / 2);
	double chord =
	    north * north + cos(from.latitude * RADIANS) * cos(to.latitude * RADIANS) * east * east;

	return 2 * EARTH_RADIUS_M * asin(sqrt(fmin(chord, 1)));
}

double
cd_route_seconds(const struct cd_place *places, size_t count, double speed)
{
	double length = 0;

	for (size_t i = 1; i < count; i++)
		length += metres(places[i - 1], places[i]);
	return length > 0 ? length / speed : 0;
}

/* Where one is after going that far. *leg and *behind carry the search on from the last call. */
static struct cd_place
place_after(const struct cd_place *places, size_t count, double gone, size_t *leg, double *behind)
{
	for (; *leg + 1 < count; ++*leg) {
		struct cd_place from = places[*leg], to = places[*leg + 1];
		double length = metres(from, to);

		if (gone < *behind + length) {
			double part = (gone - *behind) / length;
			return (struct cd_place){
				remainder(from.longitude + part * eastward(from, to), 360),
				from.latitude + part * (to.latitude - from.latitude),
				from.altitude + part * (to.altitude - from.altitude),
			};
		}
		*behind += length;
	}
	return places[count - 1];
}

bool
cd_env_route(
    struct cd_job *job, const struct cd_place *places, size_t count, double speed, bool *seen)
{
	double behind = 0;
	size_t leg = 0;

	if (!enable(job))
		return false;

	/* Each step is one second of the journey, however long it is made to take. */
	int64_t step_ms = cd_setting_ms("CD_ROUTE_STEP_MS", 1000), start = cd_now();
	for (int64_t step = 0;; step++) {
		if (!send_fix(job, place_after(places, count, speed * (double)step, &leg, &behind)))
			return false;
		if (leg + 1 == count)
			return look_for(job, places[leg], seen);

		int64_t wait = start + (step + 1) * step_ms - cd_now();
		if (!cd_pause(job, wait > 0 ? wait : 0))
			return false;
	}
}

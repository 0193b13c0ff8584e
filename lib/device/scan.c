#include "device/scan.h"

#include "adb/shell.h"
#include "emu/device.h"

const char *
cd_past(const char *text, const char *marker)
{
	const char *at = text ? strstr(text, marker) : NULL;

	return at ? at + strlen(marker) : NULL;
}

char *
cd_scan_text(struct cd_arena *arena, const char *text, const char *marker, const char *ends)
{
	const char *at = cd_past(text, marker);
	size_t len = 0;

	if (!at)
		return NULL;
	while (at[len] && at[len] != '\n' && !strchr(ends, at[len]))
		len++;
	return cd_trim(arena, cd_strndup(arena, at, len));
}

int64_t
cd_scan_int(const char *text, const char *marker, int64_t otherwise)
{
	const char *at = cd_past(text, marker);
	char *end = NULL;
	int64_t value = at ? strtoll(at, &end, 10) : 0;

	return at && end != at ? value : otherwise;
}

struct cd_list
cd_scan_section(struct cd_arena *arena, const char *dump, const char *heading)
{
	const char *start = strstr(dump, heading), *line = start;
	struct cd_list lines = { 0 };

	while (line && line > dump && line[-1] == ' ')
		line--;
	size_t indent = start ? (size_t)(start - line) : 0;
	while (line && (line = strchr(line, '\n')) && strspn(++line, " ") > indent)
		cd_list_add(arena, &lines, cd_scan_text(arena, line, "", ""));
	return lines;
}

bool
cd_scan_clock(struct cd_job *job, const char *output, int64_t *ms)
{
	double seconds;

	if (!cd_parse_number(cd_trim(job->arena, output), &seconds) || seconds < 0 ||
	    seconds > 1e12)
		return cd_scan_fail(job, "the device's clock", output);
	*ms = (int64_t)(seconds * 1000);
	return true;
}

bool
cd_span_parse(struct cd_job *job, const char *text, int64_t *ms)
{
	static const double seconds[] = { 1, 1, 60, 3600 };
	char *unit;
	double count = strtod(text, &unit);
	int which = cd_index_of(CD_LIST("", "s", "m", "h"), unit);

	if (which < 0 || !(count >= 0.001 && count <= 1e6))
		return cd_fail(
		    job, CD_E_USAGE, NULL, "\"%s\" is not a span such as 90s, 2m or 1h", text);
	*ms = (int64_t)(count * seconds[which] * 1000);
	return true;
}

bool
cd_api_level(struct cd_job *job, int *api)
{
	struct cd_device *device;
	const char *said;

	if (!cd_device_get(job, &device))
		return false;
	if (device && device->api) {
		*api = device->api;
		return true;
	}
	if (!cd_shell_ok(job, "getprop ro.build.version.sdk", &said))
		return false;
	*api = (int)cd_scan_int(said, "", 0);
	return *api > 0 || cd_scan_fail(job, "getprop", said);
}

bool
cd_api_require(struct cd_job *job, int least, const char *what)
{
	int api;

	return cd_api_level(job, &api) &&
	    (api >= least ||
	        cd_fail(job, CD_E_UNSUPPORTED, "cd-up --api 34",
	            "%s needs API %d or later, and this is API %d", what, least, api));
}

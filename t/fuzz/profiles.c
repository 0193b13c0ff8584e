/* Profile files and screens: whatever is accepted can be written and read again. */
#include "emu/display.h"
#include "lib/fuzz.h"

static void
round_trip(struct cd_job *job, struct cd_display display)
{
	struct cd_display again;

	if (!cd_display_parse(job, cd_display_format(job->arena, display), &again) ||
	    !cd_display_equal(display, again))
		abort();
}

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_profiles profiles = { 0 };
	struct cd_display_state state;

	cd_display_state_parse(data, &state);
	if (cd_display_parse(job, data, &state.current))
		round_trip(job, state.current);
	if (cd_profiles_load(job, fuzz_file(job, "profiles.json", data, len), &profiles))
		round_trip(job, profiles.items[0].display);
}

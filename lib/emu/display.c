#include "emu/display.h"

#include "adb/shell.h"

#define READ_BOTH "wm size; wm density"

static void
read_pair(const char *text, const char *label, int *first, int *second)
{
	const char *at = strstr(text, label);
	char *end;

	if (!at)
		return;
	*first = (int)strtol(at + strlen(label), &end, 10);
	if (second)
		*second = *end == 'x' ? (int)strtol(end + 1, NULL, 10) : 0;
}

bool
cd_display_state_parse(const char *text, struct cd_display_state *state)
{
	struct cd_display *physical = &state->physical, *current = &state->current;

	*physical = (struct cd_display){ 0 };
	read_pair(text, "Physical size: ", &physical->width, &physical->height);
	read_pair(text, "Physical density: ", &physical->density, NULL);
	*current = *physical;
	read_pair(text, "Override size: ", &current->width, &current->height);
	read_pair(text, "Override density: ", &current->density, NULL);
	return physical->height > 0 && physical->density > 0 && current->height > 0;
}

static bool
run_and_read(struct cd_job *job, const char *command, struct cd_display_state *state)
{
	struct cd_captured result;

	if (!cd_shell_read(job, command, &result))
		return false;
	return cd_display_state_parse(cd_buf_str(&result.out), state) ||
	    cd_fail(job, CD_E_UNEXPECTED, "cd-doctor", "%s: %s%s", command, result.out.data,
	        cd_buf_str(&result.err));
}

bool
cd_display_get(struct cd_job *job, struct cd_display_state *state)
{
	return run_and_read(job, READ_BOTH, state);
}

bool
cd_display_equal(struct cd_display a, struct cd_display b)
{
	return a.width == b.width && a.height == b.height && a.density == b.density;
}

bool
cd_display_set(struct cd_job *job, struct cd_display display)
{
	const char *command = cd_fmt(job, "wm size %dx%d; wm density %d; " READ_BOTH, display.width,
	    display.height, display.density);
	const char *wanted = cd_display_format(job->arena, display);
	struct cd_display_state state;

	if (!run_and_read(job, command, &state))
		return false;
	return cd_display_equal(state.current, display) ||
	    cd_fail(job, CD_E_READ_BACK, cd_fmt(job, "cd-up --screen %s", wanted),
	        "asked for a screen of %s, but the device, whose own is %s, shows %s", wanted,
	        cd_display_format(job->arena, state.physical),
	        cd_display_format(job->arena, state.current));
}

#include "flow/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "device/app.h"
#include "emu/device.h"

enum { VERSION = 1, LONGEST_NAME = 100 };

static const char *
state_name(const struct cd_job *job)
{
	return cd_device_file(job, "recording.json");
}

static struct cd_list
strings(struct cd_job *job, const struct cd_json *root, const char *key)
{
	struct cd_list list = { 0 };

	CD_JSON_EACH (item, cd_json_get(root, key))
		if (cd_json_is(item, CD_JSON_STRING))
			cd_list_add(job->arena, &list, cd_json_string(job->arena, item));
	return list;
}

static bool
lock(struct cd_job *job, int *fd)
{
	return cd_state_lock(job, cd_device_file(job, "recording.lock"), CD_LOCK_EXCLUSIVE, fd);
}

bool
cd_recording_open(struct cd_job *job, struct cd_recording *recording)
{
	const struct cd_json *root = NULL;
	int fd = -1;

	if (!cd_file_exists(cd_state_path(job->arena, state_name(job))))
		return false;
	if (!lock(job, &fd) || !cd_state_read(job, state_name(job), VERSION, &root) || !root) {
		cd_close(&fd);
		return false;
	}
	*recording = (struct cd_recording){ cd_json_get_string(job->arena, root, "name"),
		cd_json_get_string(job->arena, root, "app"),
		cd_json_get_string(job->arena, root, "folder"), strings(job, root, "steps"),
		strings(job, root, "scrolls"), strings(job, root, "secrets"),
		strings(job, root, "gaps"), cd_json_get_string(job->arena, root, "lastId"),
		cd_json_get_string(job->arena, root, "lastLabel"), fd };
	if (recording->name && recording->app && recording->folder)
		return true;
	cd_close(&recording->lock);
	return cd_fail(
	    job, CD_E_STATE, "cd-record cancel", "the recording's state file is damaged");
}

bool
cd_recording_close(struct cd_job *job, struct cd_recording *recording)
{
	bool ok = cd_state_write(job, state_name(job), VERSION,
	    CD_FIELDS(CD_STR("name", recording->name), CD_STR("app", recording->app),
	        CD_STR("folder", recording->folder), CD_STRS("steps", recording->steps.items),
	        CD_STRS("scrolls", recording->scrolls.items),
	        CD_STRS("secrets", recording->secrets.items),
	        CD_STRS("gaps", recording->gaps.items), CD_STR("lastId", recording->last_id),
	        CD_STR("lastLabel", recording->last_label)));

	cd_close(&recording->lock);
	return ok;
}

static void
release_scrolls(struct cd_job *job, struct cd_recording *recording)
{
	for (size_t i = 0; i < recording->scrolls.count; i++) {
		const char *way = recording->scrolls.items[i];
		cd_list_add(job->arena, &recording->steps,
		    cd_equal(way, "UP") ? "- scroll\n"
		                        : cd_fmt(job, "- swipe:\n    direction: %s\n", way));
	}
	recording->scrolls = (struct cd_list){ 0 };
}

void
cd_recording_add(struct cd_job *job, struct cd_recording *recording, const char *format, ...)
{
	struct cd_buf step = { .arena = job->arena };
	va_list args;

	release_scrolls(job, recording);
	va_start(args, format);
	cd_buf_vprintf(&step, format, args);
	va_end(args);
	cd_list_add(job->arena, &recording->steps, cd_buf_str(&step));
}

const char *
cd_recording_variable(struct cd_arena *arena, size_t position)
{
	return position ? cd_format(arena, "PASSWORD_%zu", position + 1) : "PASSWORD";
}

bool
cd_recording_check_name(struct cd_job *job, const char *name)
{
	bool plain = *name && *name != '.' && strlen(name) <= LONGEST_NAME &&
	    cd_utf8_valid(name, strlen(name)) && !cd_equal(name, "config");

	for (const char *at = name; *at; at++)
		plain &= *at != '/' && (unsigned char)*at >= ' ';
	return plain ||
	    cd_fail(job, CD_E_USAGE, NULL,
	        "a flow's name has at most %d bytes, no slash and no leading dot, and is not \"config\"",
	        LONGEST_NAME);
}

static const char *
flow_path(struct cd_job *job, const struct cd_recording *recording)
{
	return cd_fmt(job, "%s/.maestro/%s.yaml", recording->folder, recording->name);
}

static bool
refuse_existing(struct cd_job *job, const char *path, const char *verb)
{
	return cd_fail(job, CD_E_REFUSED,
	    cd_fmt(job, "cd-record %s OTHER-NAME, or add --force", verb), "%s exists", path);
}

bool
cd_recording_start(struct cd_job *job, const char *name, const char *app, bool clear, bool force)
{
	char folder[4096];
	struct cd_recording recording = { name, app, folder, .lock = -1 };
	struct cd_started started;

	if (!getcwd(folder, sizeof(folder)))
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot tell the working directory");
	if (!force && cd_file_exists(cd_state_path(job->arena, state_name(job))))
		return cd_fail(job, CD_E_BUSY, "cd-record save, or cd-record cancel",
		    "a recording is in progress on this device");
	if (!force && cd_file_exists(flow_path(job, &recording)))
		return refuse_existing(job, flow_path(job, &recording), "start");
	if ((clear && !cd_app_clear(job, app)) ||
	    !cd_app_start(job, &(struct cd_start){ app, .restart = true }, &started))
		return false;
	/* Left to itself, launchApp grants everything, and the dialogs that were recorded never
	 * show. */
	cd_recording_add(job, &recording, "- launchApp:\n%s    permissions: {}\n",
	    clear ? "    clearState: true\n" : "");
	return lock(job, &recording.lock) && cd_recording_close(job, &recording) &&
	    cd_emit(job, "recording", CD_STR("state", "started"), CD_STR("name", name),
	        CD_STR("app", app),
	        CD_TEXT(cd_fmt(job, "recording %s; %s was restarted", name, app)));
}

static const char *
flow_text(struct cd_job *job, const struct cd_recording *recording, struct cd_list variables)
{
	struct cd_buf text = { .arena = job->arena };

	cd_buf_printf(&text, "appId: %s\n---\n", recording->app);
	/* A variable that nobody set would be typed as the word "undefined". */
	for (size_t i = 0; i < variables.count; i++)
		cd_buf_printf(&text,
		    "- assertTrue:\n    condition: ${%s !== undefined}\n    label: %s is set\n",
		    variables.items[i], variables.items[i]);
	cd_buf_puts(&text, cd_join(job->arena, recording->steps.items, ""));
	return cd_buf_str(&text);
}

/* The name is claimed first, so that two saves cannot both think it is free. */
static bool
write_flow(struct cd_job *job, const char *path, const char *text, bool force)
{
	if (!cd_make_dirs(job, cd_dirname(job->arena, path), 0777))
		return false;
	int claim = force ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (!force && claim < 0)
		return errno == EEXIST ? refuse_existing(job, path, "save")
		                       : cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
	cd_close(&claim);
	if (cd_file_write(job, path, text, strlen(text), 0644))
		return true;
	if (!force)
		unlink(path);
	return false;
}

static bool
fail_idle(struct cd_job *job)
{
	return !job->outcome->code.name &&
	    cd_fail(job, CD_E_NOT_RECORDING, "cd-record start NAME", "nothing is being recorded");
}

bool
cd_recording_save(struct cd_job *job, const char *name, bool force)
{
	struct cd_list variables = { 0 };
	struct cd_buf summary = { .arena = job->arena };
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return fail_idle(job);
	recording.name = name ? name : recording.name;
	release_scrolls(job, &recording);
	const char *path = flow_path(job, &recording);
	size_t steps = recording.steps.count - recording.gaps.count;
	cd_buf_printf(&summary, "saved %zu steps; replay: cd-flow %s", steps, path);
	for (size_t i = 0; i < recording.secrets.count; i++) {
		cd_list_add(job->arena, &variables, cd_recording_variable(job->arena, i));
		cd_buf_printf(&summary, " --secret %s", variables.items[i]);
	}
	for (size_t i = 0; i < recording.gaps.count; i++)
		cd_buf_printf(&summary, "\nnot recorded: %s", recording.gaps.items[i]);
	bool ok = write_flow(job, path, flow_text(job, &recording, variables), force) &&
	    cd_state_remove(job, state_name(job));
	cd_close(&recording.lock);
	return ok &&
	    cd_emit(job, "recording", CD_STR("state", "saved"), CD_STR("name", recording.name),
	        CD_STR("path", path), CD_INT("steps", steps), CD_STRS("variables", variables.items),
	        CD_STRS("notRecorded", recording.gaps.items), CD_TEXT(summary.data));
}

bool
cd_recording_cancel(struct cd_job *job)
{
	int fd = -1;

	if (!cd_file_exists(cd_state_path(job->arena, state_name(job))))
		return fail_idle(job);
	bool ok = lock(job, &fd) && cd_state_remove(job, state_name(job));
	cd_close(&fd);
	return ok && cd_emit(job, "recording", CD_STR("state", "cancelled"), CD_TEXT("cancelled"));
}

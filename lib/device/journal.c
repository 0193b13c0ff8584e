/* An entry is a file: one line of JSON that describes a knob, then the output of its `read`. */
#include "device/journal.h"

#include "adb/shell.h"
#include "device/app.h"
#include "emu/console.h"

#define FOLDER "/data/local/tmp/crewdeck-changes"

enum { VERSION = 1 };

static const char *
entry_path(struct cd_arena *arena, const char *name)
{
	char *file = cd_strdup(arena, name);

	for (char *slash = file; (slash = strchr(slash, '/'));)
		*slash = '_';
	return cd_quote(arena, cd_format(arena, FOLDER "/%s", file));
}

const char *
cd_journal_writer(struct cd_arena *arena, const struct cd_knob *knob, const char *reply)
{
	struct cd_buf head = { .arena = arena };
	const char *was = reply ? cd_quote(arena, reply)
	    : knob->read        ? cd_format(arena, "$( %s\n)", knob->read)
	                        : "";

	cd_json_object(&head,
	    CD_FIELDS(CD_INT("version", VERSION), CD_STR("name", knob->name),
	        CD_STR("read", knob->read), CD_STR("marker", knob->marker),
	        CD_STR("ends", knob->ends), CD_STR("absent", knob->absent),
	        CD_STR("write", knob->write), CD_FLAG("consoleRead", knob->console_read),
	        CD_FLAG("consoleWrite", knob->console_write), CD_FLAG("numeric", knob->numeric),
	        CD_STR("package", knob->package), CD_INT("order", knob->order)));
	cd_buf_putc(&head, '\n');
	/* The folder goes to the shell user, who may have to clear up after root. */
	return cd_format(arena,
	    "{ entry=%s; [ -s \"$entry\" ] || { was=%s && umask 022 && "
	    "{ [ -d " FOLDER " ] || { mkdir -p " FOLDER "; chown 2000:2000 " FOLDER
	    " 2>/dev/null; }; "
	    "print -r -- %s\"$was\" >\"$entry\" || { rm -f \"$entry\"; false; }; }; }; }",
	    entry_path(arena, knob->name), was, cd_quote(arena, head.data));
}

const char *
cd_change_eraser(struct cd_arena *arena, const char *name)
{
	return cd_format(arena, "rm -f %s", entry_path(arena, name));
}

static bool
parse_entry(struct cd_job *job, const char *text, struct cd_change *change)
{
	struct cd_arena *arena = job->arena;
	size_t len = strcspn(text, "\n");
	const struct cd_json *head = cd_json_parse(arena, text, len, NULL);

	change->knob = (struct cd_knob){
		.name = cd_json_get_string(arena, head, "name"),
		.read = cd_json_get_string(arena, head, "read"),
		.marker = cd_json_get_string(arena, head, "marker"),
		.ends = cd_json_get_string(arena, head, "ends"),
		.absent = cd_json_get_string(arena, head, "absent"),
		.write = cd_json_get_string(arena, head, "write"),
		.console_read = cd_json_true(cd_json_get(head, "consoleRead")),
		.console_write = cd_json_true(cd_json_get(head, "consoleWrite")),
		.numeric = cd_json_true(cd_json_get(head, "numeric")),
		.package = cd_json_get_string(arena, head, "package"),
		.order = (int)cd_json_get_int(head, "order", 0),
	};
	if (cd_json_get_int(head, "version", 0) != VERSION || !change->knob.name ||
	    !change->knob.write)
		return cd_fail(job, CD_E_STATE,
		    cd_fmt(job, "cd-shell -s %s ls " FOLDER, job->serial),
		    "an entry in " FOLDER " is damaged or from a later release: %.200s", text);
	if (change->knob.read)
		change->value = cd_knob_value(arena, &change->knob, text + len + !!text[len]);
	return true;
}

static int
by_order(const void *a, const void *b)
{
	const struct cd_knob *x = &((const struct cd_change *)a)->knob,
	                     *y = &((const struct cd_change *)b)->knob;

	return x->order != y->order ? x->order - y->order : strcmp(x->name, y->name);
}

/* An entry that cannot be read is left out, and *fault then says why. */
static bool
load(struct cd_job *job, struct cd_change **changes, size_t *count, const char **fault)
{
	struct cd_captured all;

	*changes = NULL;
	*count = 0;
	*fault = NULL;
	if (!cd_shell_read(job,
	        "for entry in " FOLDER "/*; do "
	        "[ -s \"$entry\" ] && print -r -- \"$(<\"$entry\")\" && print -n " SEPARATOR
	        "; done",
	        &all))
		return false;

	struct cd_list entries = cd_split(job->arena, all.out.data, SEPARATOR);
	for (size_t i = 0; i < entries.count; i++) {
		struct cd_change change = { 0 };

		if (parse_entry(job, entries.items[i], &change))
			*CD_PUSH(job->arena, *changes, *count) = change;
		else
			*fault = cd_strdup(job->arena, cd_error_message(job));
		cd_clear_error(job);
	}
	if (*count)
		qsort(*changes, *count, sizeof(**changes), by_order);
	return true;
}

bool
cd_changes_list(struct cd_job *job, struct cd_change **changes, size_t *count)
{
	const char *fault;

	return load(job, changes, count, &fault) &&
	    (!fault || cd_fail(job, CD_E_STATE, "cd-env reset", "%s", fault));
}

static bool
undo(struct cd_job *job, const struct cd_change *change)
{
	const char *now = NULL;

	/* Some values can be read and never written, and some changes never took. */
	if (change->knob.read && !cd_knob_get(job, &change->knob, &now))
		return false;
	if (cd_change_shows(change, now) || cd_changes_apply(job, change, 1, false))
		return true;
	/* The console refuses to undo what has ended by itself, such as a call. */
	if (change->knob.read || !cd_failed_with(job, CD_E_CONSOLE))
		return false;
	cd_clear_error(job);
	return true;
}

static bool
restore(struct cd_job *job, const struct cd_change *change)
{
	const struct cd_knob *knob = &change->knob;
	/* A knob that could not be read was not there to be changed. */
	bool gone = knob->read && !change->value;

	if (knob->package && !cd_app_require(job, knob->package)) {
		if (!cd_failed_with(job, CD_E_NOT_INSTALLED))
			return false;
		cd_clear_error(job);
		gone = true;
	}
	return (gone || undo(job, change)) &&
	    cd_shell_ok(job, cd_change_eraser(job->arena, knob->name), NULL);
}

static bool
is_called(const char *name, const char *prefix)
{
	const char *rest = prefix ? cd_after(name, prefix) : "";

	return rest && (!*rest || *rest == ':');
}

bool
cd_changes_restore(struct cd_job *job, const char *name, struct cd_list *restored)
{
	return cd_changes_restore_but(job, name, NULL, restored);
}

bool
cd_changes_restore_but(
    struct cd_job *job, const char *name, const char *spared, struct cd_list *restored)
{
	struct cd_code code = CD_E_STATE;
	struct cd_list faults = { 0 };
	struct cd_change *changes;
	const char *fault;
	size_t count;

	if (!load(job, &changes, &count, &fault))
		return false;
	if (fault && !name)
		cd_list_add(job->arena, &faults, fault);
	for (size_t i = 0; i < count; i++) {
		if (!is_called(changes[i].knob.name, name) ||
		    (spared && is_called(changes[i].knob.name, spared)))
			continue;
		if (!restore(job, &changes[i])) {
			code = job->outcome->code;
			cd_list_add(
			    job->arena, &faults, cd_strdup(job->arena, cd_error_message(job)));
			cd_clear_error(job);
		} else if (restored) {
			cd_list_add(job->arena, restored, changes[i].knob.name);
		}
	}
	return !faults.count ||
	    cd_fail(job, code, cd_fmt(job, "cd-env -s %s reset", job->serial), "not restored: %s",
	        cd_join(job->arena, faults.items, "; "));
}

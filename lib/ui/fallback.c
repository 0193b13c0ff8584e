#include "ui/fallback.h"

#include <unistd.h>

#include "adb/shell.h"
#include "ui/helper.h"

enum {
	KEY_MOVE_END = 123,
	/* `input swipe` cannot stop before it lifts, so it goes too slowly to fling far. */
	SLOW_MS_PER_PIXEL = 2,
	LONGEST_SCRIPT = 16 * 1024, /* what a pipe holds on every host */
	LARGEST_PNG = 64 * CD_MIB,
};

/* Read up to `count` numbers with one character between each two. */
static bool
read_numbers(const char *text, int *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *end;

		if (!text || !*text)
			return false;
		numbers[i] = cd_coordinate(strtoll(text, &end, 10));
		if (end == text)
			return false;
		text = *end ? end + 1 : end;
	}
	return true;
}

static const char *
past(const char *text, const char *mark)
{
	const char *found = text ? strstr(text, mark) : NULL;

	return found ? found + strlen(mark) : NULL;
}

/* `wm size` and `wm density` print an override, if there is one, after the physical value. */
static bool
read_display(struct cd_job *job, const char *answer, struct cd_tree *tree)
{
	const char *size = past(answer, "Override size: "),
	           *dpi = past(answer, "Override density: ");
	int sides[2];

	if (!read_numbers(size ? size : past(answer, "Physical size: "), sides, 2) ||
	    !read_numbers(dpi ? dpi : past(answer, "Physical density: "), &tree->density, 1))
		return cd_fail(job, CD_E_UNEXPECTED, "cd-shell wm size", "wm says \"%s\"", answer);
	tree->density &= 0xffff;
	tree->width = sides[tree->rotation & 1];
	tree->height = sides[!(tree->rotation & 1)];
	return true;
}

/* A dump leaves the keyboard out; the window manager knows where it takes touches. */
static void
add_keyboard(struct cd_arena *arena, const char *windows, struct cd_tree *tree)
{
	const char *block = past(windows, " InputMethod}:\n");
	const char *visible = past(block, " isVisible="), *next = past(block, "Window #");
	const char *region = past(block, "touchable region=SkRegion(");
	struct cd_window keyboard = { .type = CD_WINDOW_KEYBOARD, .title = "" };
	struct cd_rect *parts = NULL;
	int edges[4];

	if (!visible || !cd_after(visible, "true") || !region || (next && region > next))
		return;
	for (; region && read_numbers(cd_after(region, "("), edges, 4); region = past(region, ")"))
		*CD_PUSH(arena, parts, keyboard.touchable_count) =
		    (struct cd_rect){ edges[0], edges[1], edges[2], edges[3] };
	if (!parts)
		return;
	keyboard.touchable = parts;
	keyboard.bounds = parts[0];
	keyboard.bounds.bottom = parts[keyboard.touchable_count - 1].bottom;

	struct cd_window *all = CD_NEW(arena, struct cd_window, tree->window_count + 1);
	all[0] = keyboard;
	for (size_t i = 0; i < tree->window_count; i++)
		all[i + 1] = tree->windows[i];
	for (size_t i = 0; i < tree->count; i++)
		tree->nodes[i].window = all + 1 + (tree->nodes[i].window - tree->windows);
	tree->windows = all;
	tree->window_count++;
}

/* "mCurrentFocus=Window{a3249e0 u0 PACKAGE/ACTIVITY}". A dialog differs only by the first word. */
static void
apply_focus(struct cd_arena *arena, const char *windows, struct cd_tree *tree)
{
	const char *focus = past(windows, "mCurrentFocus=Window{");

	if (!focus || !tree->window_count) {
		tree->flags |= CD_TREE_INCOMPLETE;
		return;
	}

	struct cd_list words =
	    cd_split(arena, cd_strndup(arena, focus, strcspn(focus, "}\n")), " ");
	const char *rest = words.count == 3 && strchr(words.items[2], '/')
	    ? cd_after(words.items[2], tree->windows[0].root->package)
	    : "/";
	tree->windows[0].id = (int)(strtoul(focus, NULL, 16) & INT32_MAX);
	if (!rest || *rest != '/')
		tree->flags |= CD_TREE_INCOMPLETE;
}

static bool
explain_no_dump(struct cd_job *job, const struct cd_ui *ui, const char *said)
{
	struct cd_captured log;

	if (strstr(said, "could not get idle state"))
		return cd_fail(job, CD_E_UNSUPPORTED, "cd-helper start",
		    "uiautomator cannot read a screen that never rests, and %s", ui->reason);
	/* When it loses the race for UiAutomation, only the log says so. */
	if (!cd_shell_read(job, "logcat -d -t 200 | grep 'already registered'", &log))
		return false;
	if (log.status == 0)
		return cd_fail(job, CD_E_BUSY, "cd-helper release",
		    "uiautomator cannot read the screen: another program holds the device's only "
		    "UiAutomation connection");
	return cd_fail(job, CD_E_COMMAND, "cd-helper start", "uiautomator wrote no dump: %s",
	    *said ? said : "it gave no reason");
}

static bool
read_once(struct cd_job *job, const struct cd_ui *ui, struct cd_tree *tree)
{
	enum { DUMP, XML, WINDOWS, DISPLAY, CLOCK, COMMANDS };
	const char *file = cd_fmt(job, "/data/local/tmp/crewdeck-dump-%d.xml", (int)getpid());
	struct cd_captured results[COMMANDS];

	if (!cd_shell_batch(job,
	        CD_LIST(cd_fmt(job, "uiautomator dump %s", file),
	            cd_fmt(job, "cat %s && rm %s", file, file),
	            /* Not the whole dump, which starts with the windows as they were at the last
	               ANR. */
	            ("{ dumpsys window windows; dumpsys window displays; } | "
	             "grep -E 'mCurrentFocus=|Window #|touchable region=| isVisible='"),
	            "wm size; wm density", "date +%s.%N"),
	        results))
		return false;

	const char *said = cd_trim(job->arena, cd_buf_str(&results[DUMP].out));
	const char *xml = cd_buf_str(&results[XML].out),
	           *windows = cd_buf_str(&results[WINDOWS].out);
	if (results[XML].status != 0 && strstr(said, "null root node"))
		xml = "<hierarchy/>";
	else if (results[XML].status != 0)
		return explain_no_dump(job, ui, said);
	if (!cd_tree_parse_dump(job, "uiautomator's dump", xml, strlen(xml), tree))
		return cd_fail(
		    job, CD_E_UNEXPECTED, "cd-helper start", "%s", cd_error_message(job));
	apply_focus(job->arena, windows, tree);
	tree->hash = cd_hash_text(tree->window_count ? (uint64_t)tree->windows[0].id : 0, xml);
	add_keyboard(job->arena, windows, tree);
	tree->hash += tree->window_count;
	tree->clock = (int64_t)(strtod(cd_buf_str(&results[CLOCK].out), NULL) * 1000);
	tree->via = "fallback";
	tree->fallback_reason = cd_strdup(job->arena, ui->reason);
	return read_display(job, cd_buf_str(&results[DISPLAY].out), tree);
}

bool
cd_fallback_read(struct cd_job *job, const struct cd_ui *ui, struct cd_tree *tree)
{
	if (ui->busy)
		return cd_ui_needs_helper(job, ui, "read the screen");
	return read_once(job, ui, tree) &&
	    (!(tree->flags & CD_TREE_INCOMPLETE) || read_once(job, ui, tree));
}

static void
add_stroke(struct cd_buf *script, const struct cd_input *input)
{
	struct cd_point from = input->from, to = input->to;
	int distance = abs(to.x - from.x) + abs(to.y - from.y), ms = input->move_ms;

	if (!distance && !input->hold_ms) {
		cd_buf_printf(script, "input tap %d %d", from.x, from.y);
		return;
	}
	if (input->rest_ms && ms < distance * SLOW_MS_PER_PIXEL)
		ms = distance * SLOW_MS_PER_PIXEL;
	cd_buf_printf(script, "input %s %d %d %d %d %d",
	    distance && input->hold_ms ? "draganddrop" : "swipe", from.x, from.y, to.x, to.y,
	    ms + input->hold_ms);
}

/* `input text` reads "%s" as a space and has no escape, so the text is cut between those two. */
static void
add_text(struct cd_buf *script, const char *text)
{
	while (*text) {
		const char *trap = strstr(text, "%s");
		size_t len = trap ? (size_t)(trap - text) + 1 : strlen(text);

		cd_buf_printf(script, "input text %s%s",
		    cd_quote(script->arena, cd_strndup(script->arena, text, len)),
		    trap ? " && " : "");
		text += len;
	}
}

static bool
add_input(struct cd_buf *script, const struct cd_input *input)
{
	switch (input->kind) {
	case CD_INPUT_STROKE:
		add_stroke(script, input);
		return true;
	case CD_INPUT_PAUSE:
		cd_buf_printf(script, "sleep %.3f", input->hold_ms / 1000.0);
		return true;
	case CD_INPUT_KEY:
		cd_buf_puts(script, input->times ? "input keyevent" : ":");
		for (int i = 0; i < input->times; i++)
			cd_buf_printf(script, " %d", input->key_code);
		return true;
	case CD_INPUT_KEYS:
		cd_buf_puts(script, *input->text ? "" : ":");
		add_text(script, input->text);
		return true;
	case CD_INPUT_TO_END:
		cd_buf_printf(script, "input keyevent %d", KEY_MOVE_END);
		return true;
	default:
		return false;
	}
}

static bool
keep_output(struct cd_job *job, void *said, int fd, const char *bytes, size_t len)
{
	(void)job, (void)fd;
	cd_buf_add(said, bytes, len);
	return true;
}

/* The script goes to the shell's stdin: adbd logs a command line, which may hold a password. */
static bool
run_script(struct cd_job *job, struct cd_buf *script)
{
	struct cd_buf said = { .arena = job->arena };
	struct cd_shell_stream stream = { keep_output, &said, .has_input = true };
	int ends[2];

	if (script->len > LONGEST_SCRIPT)
		return cd_fail(job, CD_E_LIMIT, "cd-helper start",
		    "that is too much input to send without the helper");
	if (!cd_pipe(job, ends))
		return false;
	stream.input_fd = ends[0];

	bool ok = cd_write_all(job, ends[1], script->data, script->len);
	cd_close(&ends[1]);
	ok = ok && cd_shell_stream(job, "sh", &stream);
	cd_close(&ends[0]);
	if (!ok && (cd_failed_with(job, CD_E_CLOSED) || cd_failed_with(job, CD_E_TIMEOUT)))
		return cd_input_unknown(job);
	return ok &&
	    (stream.status == 0 ||
	        cd_fail(job, CD_E_COMMAND, "cd-helper start", "input failed: %s",
	            cd_trim(job->arena, cd_buf_str(&said))));
}

bool
cd_fallback_send(
    struct cd_job *job, const struct cd_ui *ui, const struct cd_input *inputs, size_t count)
{
	struct cd_buf script = { .arena = job->arena };

	for (size_t i = 0; i < count; i++) {
		if (!add_input(&script, &inputs[i]))
			return cd_ui_needs_helper(job, ui, "type text other than printable ASCII");
		cd_buf_puts(&script, i + 1 < count ? " && " : "\n");
	}
	return run_script(job, &script);
}

/* With two panels, screencap's own choice may be the one that is off. */
static bool
capture_service(struct cd_job *job, const char **service)
{
	struct cd_captured displays;

	if (!cd_shell_read(job, "dumpsys display | grep DisplayViewport", &displays))
		return false;

	const char *id = past(cd_buf_str(&displays.out), "displayId=0, uniqueId='local:");
	int digits = id ? (int)strspn(id, "0123456789") : 0;
	*service =
	    digits ? cd_fmt(job, "exec:screencap -p -d %.*s", digits, id) : "exec:screencap -p";
	return true;
}

bool
cd_fallback_capture(struct cd_job *job, const void **png, size_t *len)
{
	static const char signature[] = "\x89PNG\r\n\x1a\n", last[] = "IEND\xae\x42\x60\x82";
	enum { MARK = sizeof(signature) - 1 };
	const char *service;
	struct cd_buf out;

	if (!capture_service(job, &service) ||
	    !cd_adb_read_service(job, service, LARGEST_PNG, &out))
		return false;

	/* A warning about several displays may come first. */
	const char *start = strstr(cd_buf_str(&out), signature);
	if (!start)
		return cd_fail(job, CD_E_UNEXPECTED, "cd-helper start",
		    "screencap gave no PNG: %.200s", cd_trim(job->arena, out.data));
	*png = start;
	*len = out.len - (size_t)(start - out.data);
	return memcmp(out.data + out.len - MARK, last, MARK) == 0 ||
	    cd_fail(
	        job, CD_E_CLOSED, "cd-shot", "the screenshot was cut off after %zu bytes", *len);
}

#include "ui/sweep-look.h"

#include "device/crash.h"
#include "device/env.h"
#include "ui/black.h"
#include "ui/shot.h"

enum { PICTURE_EDGE = 1400, WATCH_MS = 2000 };

static void
add(struct cd_job *job, struct cd_look *look, enum cd_finding_kind kind, const char *detail)
{
	*CD_PUSH(job->arena, look->findings.items, look->findings.count) =
	    (struct cd_finding){ kind, .detail = detail };
}

static bool
set_up(struct cd_job *job, const char *package, const struct cd_combo *combo)
{
	return cd_env_display(job, combo->display) && cd_env_font(job, combo->font) &&
	    (!combo->theme || cd_env_dark(job, cd_equal(combo->theme, "dark"))) &&
	    (!combo->locale || cd_env_locale(job, package, combo->locale));
}

/* A splash screen rests as well as any other, and an app may die just after its first frame. */
static bool
watch(struct cd_job *job)
{
	int64_t ms = cd_setting_ms("CD_LAYOUT_WATCH_MS", WATCH_MS);

	return !ms || cd_pause(job, ms);
}

static bool
run_flow(struct cd_job *job, const char *flow, struct cd_look *look)
{
	struct cd_command command = { CD_LIST(
	    cd_sibling(job->arena, "cd-flow"), "--json", "-s", job->serial, "--", flow) };
	struct cd_captured result;
	const char *message = "it gave no reason";

	if (!cd_capture(job, &command, NULL, &result))
		return false;

	struct cd_list lines = cd_split(job->arena, cd_buf_str(&result.out), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		const char *said = cd_json_get_string(
		    job->arena, cd_json_parse(job->arena, line, strlen(line), NULL), "message");

		message = said ? said : message;
	}
	if (result.status == CD_NO)
		add(job, look, CD_FINDING_FLOW, message);
	return result.status <= CD_NO ||
	    cd_fail(job, CD_CODE("flow_error", CD_BROKEN), cd_fmt(job, "cd-flow %s", flow),
	        "%s: %s", flow, message);
}

static bool
check_alive(struct cd_job *job, const char *package, int64_t since, const struct cd_tree *tree,
    struct cd_look *look, bool *alive)
{
	struct cd_crashes crashes;
	int pid = 1;

	if (!cd_crashes_since(job, since, &crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++) {
		const struct cd_crash *crash = &crashes.items[i];

		if (cd_equal(crash->package, package) &&
		    (crash->fatal || crash->kind == CD_CRASH_ANR)) {
			add(job, look, CD_FINDING_CRASH,
			    cd_fmt(job, "%s%s%s",
			        crash->exception ? crash->exception : "it crashed",
			        crash->top_frame ? " at " : "",
			        crash->top_frame ? crash->top_frame : ""));
			*alive = false;
			return true;
		}
	}
	if (!cd_equal(cd_tree_focus(tree), package) && !cd_app_pid(job, package, &pid))
		return false;
	if (!(*alive = pid != 0))
		add(job, look, CD_FINDING_CRASH, "its process has gone, and logged no crash");
	return true;
}

static const char *
doubt_about(struct cd_job *job, const struct cd_tree *tree)
{
	bool content = false;

	for (size_t i = 0; i < tree->count; i++)
		content |= tree->nodes[i].window->focused &&
		    (*cd_node_label(&tree->nodes[i]) || tree->nodes[i].flags & CD_NODE_CLICKABLE);
	if (!cd_equal(tree->via, "helper"))
		return cd_fmt(
		    job, "wrap, clip and offscreen need the helper: %s", tree->fallback_reason);
	if (tree->flags & (CD_TREE_TRUNCATED | CD_TREE_INCOMPLETE | CD_TREE_STALLED))
		return "the screen could not be read whole";
	return content ? NULL : "the screen has no text or control to check";
}

static bool
draw(struct cd_job *job, struct cd_ui *ui, const struct cd_look *look, const char *path)
{
	struct cd_mark *marks = NULL;
	size_t count = 0;
	struct cd_shot shot;

	for (size_t i = 0; i < look->findings.count; i++)
		if (!cd_rect_empty(look->findings.items[i].bounds))
			*CD_PUSH(job->arena, marks, count) =
			    (struct cd_mark){ look->findings.items[i].bounds, (int)i + 1 };
	return cd_ui_shot(job, ui, PICTURE_EDGE, false, &shot) &&
	    cd_shot_mark(job, &shot, marks, count) &&
	    cd_make_dirs(job, cd_dirname(job->arena, path), 0777) &&
	    cd_file_write(job, path, shot.bytes, shot.len, 0644);
}

static void
emit_finding(struct cd_job *job, const struct cd_combo *combo, const struct cd_finding *finding,
    size_t number)
{
	const struct cd_node *node = finding->node;
	const char *kind = cd_finding_kinds[finding->kind];
	const char *text = node ? cd_layout_label(node) : "",
	           *id = node ? cd_node_short_id(node) : "";
	struct cd_buf what = { .arena = job->arena };

	if (*text) {
		cd_buf_putc(&what, ' ');
		cd_json_quote(&what, text, strlen(text));
	}
	if (*id)
		cd_buf_printf(&what, " #%s", id);
	cd_emit(job, "finding", CD_STR("combo", combo->name), CD_STR("profile", combo->profile),
	    CD_NUM("font", combo->font), CD_INT("number", number), CD_STR("kind", kind),
	    CD_IF(*text, CD_STR("text", text)), CD_IF(*id, CD_STR("id", id)),
	    CD_IF(node, CD_RAW("bounds", cd_rect_text(job->arena, finding->bounds))),
	    CD_STR("detail", finding->detail),
	    CD_TEXT(cd_fmt(job, "%s [%zu] %s%s: %s", combo->name, number, kind, cd_buf_str(&what),
	        finding->detail)));
}

static bool
report(struct cd_job *job, struct cd_ui *ui, const struct cd_sweep *sweep,
    const struct cd_combo *combo, struct cd_look *look)
{
	struct cd_findings *found = &look->findings;
	size_t all = found->count;

	found->count = 0;
	for (size_t i = 0; i < all; i++)
		if (!cd_sweep_ignores(sweep, combo, &found->items[i]))
			found->items[found->count++] = found->items[i];
	look->ignored = all - found->count;
	for (size_t i = 0; i < found->count; i++)
		emit_finding(job, combo, &found->items[i], i + 1);

	const char *png = found->count ? cd_fmt(job, "%s/%s.png", sweep->out, combo->name) : NULL;
	if (png && !draw(job, ui, look, png)) {
		cd_report_error(job);
		png = NULL;
	}
	return cd_emit(job, "combo", CD_STR("name", combo->name), CD_STR("profile", combo->profile),
	    CD_NUM("font", combo->font), CD_STR("theme", combo->theme),
	    CD_STR("locale", combo->locale), CD_BOOL("ok", !found->count && !look->doubt),
	    CD_INT("findings", found->count), CD_INT("ignored", look->ignored),
	    CD_STR("inconclusive", look->doubt), CD_STR("png", png),
	    CD_TEXT(
	        look->doubt ? cd_fmt(job, "%s inconclusive: %s", combo->name, look->doubt) : ""));
}

bool
cd_sweep_look(struct cd_job *job, struct cd_ui *ui, const struct cd_sweep *sweep,
    const struct cd_combo *combo, struct cd_look *look)
{
	const char *package = sweep->start.package;
	struct cd_started started;
	struct cd_tree tree;
	bool alive;

	if (!set_up(job, package, combo) || !cd_app_start(job, &sweep->start, &started) ||
	    (sweep->flow && !run_flow(job, sweep->flow, look)) || !watch(job) ||
	    !cd_ui_rest(job, ui, &tree) ||
	    (cd_equal(cd_tree_focus(&tree), package) &&
	        !cd_recover_black(job, ui, package, &tree)) ||
	    !cd_ui_read(job, ui, CD_READ_HIDDEN | CD_READ_CHARACTERS, &tree) ||
	    !check_alive(job, package, started.since, &tree, look, &alive))
		return false;

	const char *front = cd_tree_focus(&tree);
	if (alive && !cd_equal(front, package)) {
		look->doubt =
		    cd_fmt(job, "%s is in front of the app", front ? front : "nothing readable");
	} else if (alive) {
		look->doubt = doubt_about(job, &tree);
		cd_layout_check(job->arena, &tree, &look->findings);
	}
	return report(job, ui, sweep, combo, look);
}

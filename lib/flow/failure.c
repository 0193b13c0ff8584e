/* What someone needs to know when a step has failed. */
#include "flow/lookup.h"
#include "flow/mask.h"
#include "ui/outline.h"
#include "ui/shot.h"

enum { EVIDENCE_MS = 10000, NEAREST = 3 };

struct evidence {
	struct cd_list callers, nearest;
	const char *advice, *outline, *screenshot;
	struct cd_crashes crashes;
};

bool
cd_runner_debug_file(struct cd_runner *run, const char *ending, const char **path)
{
	struct cd_job *job = run->job;
	const char *folder = run->settings.debug_dir;
	/* Flows of one name in different folders must not share a file. */
	unsigned tag = (unsigned)cd_hash_text((uint64_t)run->flow->inode, run->flow->path) & 0xffff;
	const char *name =
	    cd_fmt(job, "%.100s-%04x-%s%s", run->flow->stem, tag, job->serial, ending);

	if (!folder)
		return cd_state_prepare(job, cd_fmt(job, "failures/%s", name), path);
	*path = cd_fmt(job, "%s/%s", folder, name);
	return cd_make_dirs(job, folder, 0777);
}

static void
find_nearest(struct cd_runner *run, const struct cd_tree *tree, struct evidence *evidence)
{
	struct cd_arena *arena = run->job->arena;
	const struct cd_yaml *selector = run->wanted;
	const char *wanted = selector->text;

	for (const char *const *key =
	         CD_LIST("text", "textContains", "contentDesc", "id", "resourceId");
	     *key && !wanted; key++)
		wanted = cd_yaml_text(selector, *key);
	evidence->advice = cd_miss_advice(tree, cd_yaml_get(selector, "id"));
	struct cd_nodes nodes =
	    wanted ? cd_nearest_nodes(arena, tree, wanted, NEAREST) : (struct cd_nodes){ 0 };
	for (size_t i = 0; i < nodes.count; i++)
		cd_list_add(arena, &evidence->nearest, cd_node_line(arena, nodes.items[i]));
}

/* Each piece is taken if it can be had: the step's own error is what counts. */
static void
ask_device(struct cd_runner *run, struct evidence *evidence)
{
	struct cd_job *job = run->job;
	struct cd_ui *ui = &run->screen->ui;
	struct cd_tree tree;
	struct cd_shot shot;
	const char *path;

	if (!cd_ui_read(job, ui, 0, &tree))
		return;
	int64_t flow_began = tree.clock - (cd_now() - run->started);
	tree = cd_mask_tree(run->secrets, job->arena, &tree);
	struct cd_outline outline = cd_outline(job->arena, &tree);
	evidence->outline = cd_runner_mask(run, cd_outline_text(job->arena, &outline));
	if (run->wanted)
		find_nearest(run, &tree, evidence);
	if (cd_ui_shot(job, ui, 0, false, &shot) && cd_runner_debug_file(run, ".png", &path) &&
	    cd_file_write(job, path, shot.bytes, shot.len, 0644))
		evidence->screenshot = path;
	if (!cd_crashes_since(job, flow_began, &evidence->crashes))
		evidence->crashes.count = 0;
}

static const char *
as_text(struct cd_runner *run, const char *headline, const struct evidence *evidence)
{
	struct cd_buf text = { .arena = run->arena };

	cd_buf_puts(&text, headline);
	for (size_t i = 0; i < evidence->callers.count; i++)
		cd_buf_printf(&text, "\n  called from %s", evidence->callers.items[i]);
	for (size_t i = 0; i < evidence->nearest.count; i++)
		cd_buf_printf(&text, "\n  nearest: %s", evidence->nearest.items[i]);
	if (evidence->advice)
		cd_buf_printf(&text, "\n  %s", evidence->advice);
	for (size_t i = 0; i < evidence->crashes.count; i++) {
		const struct cd_crash *crash = &evidence->crashes.items[i];
		cd_buf_printf(&text, "\n  %s %s", crash->package ? crash->package : "a process",
		    crash->kind == CD_CRASH_ANR ? "stopped responding" : "crashed");
	}
	if (evidence->screenshot)
		cd_buf_printf(&text, "\n  screenshot: %s", evidence->screenshot);
	if (evidence->outline)
		cd_buf_printf(&text, "\n%s", evidence->outline);
	return cd_buf_str(&text);
}

void
cd_runner_explain(struct cd_runner *run, const char *description)
{
	struct cd_job *job = run->job, asking = cd_cleanup_job(job, EVIDENCE_MS);
	struct cd_position place = run->frame->step->place;
	const char *message = cd_runner_mask(run, cd_error_message(job));
	struct evidence evidence = { 0 };

	for (const struct cd_frame *frame = run->frame->outer; frame; frame = frame->outer)
		cd_list_add(job->arena, &evidence.callers,
		    cd_fmt(job, "%s:%u", frame->step->place.file, frame->step->place.line));
	run->job = &asking;
	if (job->outcome->code.status == CD_NO || cd_failed_with(job, CD_E_DEVICE_DIALOG))
		ask_device(run, &evidence);
	run->job = job;

	run->failure_message =
	    cd_format(run->arena, "%s:%u: %s: %s", place.file, place.line, description, message);
	run->failure_text = as_text(run, run->failure_message, &evidence);
	cd_emit(job, "failure", CD_STR("flow", run->flow->name), CD_STR("file", place.file),
	    CD_INT("line", place.line), CD_INT("column", place.column),
	    CD_STRS("calledFrom", evidence.callers.items), CD_STR("description", description),
	    CD_STR("code", job->outcome->code.name), CD_STR("message", message),
	    CD_STRS("nearest", evidence.nearest.items), CD_STR("advice", evidence.advice),
	    CD_STR("outline", evidence.outline), CD_STR("screenshot", evidence.screenshot),
	    CD_TEXT(run->failure_text));
	for (size_t i = 0; i < evidence.crashes.count; i++)
		cd_masked_crash_emit(job, run->secrets, evidence.crashes.items[i]);
}

#include "ui/ui.h"

#include "ui/fallback.h"
#include "ui/helper.h"

/* Views report their changes at most every 100 ms, so a shorter quiet proves nothing. */
enum { QUIET_MS = 102, FIRST_MS = 500, CAP_MS = 3000, LONGEST_AWAIT_MS = 5000, REPLY_MS = 250 };

/* What the helper does once the input, if any, is sent. */
struct look {
	enum { LOOK_NOT, LOOK_NOW, LOOK_SETTLED } when;
	unsigned options;
	uint64_t before;
	int64_t first_ms, quiet_ms, cap_ms;
};

static void
put_input(struct cd_buf *request, const struct cd_input *input)
{
	const int numbers[] = { input->kind, input->from.x, input->from.y, input->to.x, input->to.y,
		input->hold_ms, input->move_ms, input->rest_ms, input->key_code, input->times };

	for (size_t i = 0; i < CD_COUNT(numbers); i++)
		cd_wire_put(request, numbers[i]);
	cd_wire_put_text(request, input->text);
}

/* A wait on the device must end in time for its reply to beat the job's deadline. */
static int64_t
in_time(const struct cd_job *job, int64_t ms)
{
	int64_t left = cd_remaining(job) - REPLY_MS;

	return left < 0 ? 0 : ms < left ? ms : left;
}

static bool
run_fallback(struct cd_job *job, struct cd_ui *ui, const struct cd_input *inputs, size_t count,
    const struct look *look, struct cd_tree *tree)
{
	if (count && !cd_fallback_send(job, ui, inputs, count))
		return false;
	if (look->when == LOOK_NOT)
		return true;
	/* uiautomator itself waits for a second of quiet. */
	if (!cd_fallback_read(job, ui, tree))
		return count ? cd_fail_during(job, "the input was sent") : false;
	if (look->when == LOOK_SETTLED && tree->hash != look->before)
		tree->flags |= CD_TREE_CHANGED;
	return true;
}

static bool
run(struct cd_job *job, struct cd_ui *ui, const struct cd_input *inputs, size_t count,
    struct look look, struct cd_tree *tree)
{
	struct cd_buf request = cd_wire_request(job->arena, CD_OP_RUN);
	struct cd_reply reply;

	if (!cd_ui_open(job, ui))
		return false;

	const int64_t numbers[] = { look.when, look.options, (int64_t)look.before,
		in_time(job, look.first_ms), look.quiet_ms, in_time(job, look.cap_ms),
		(int64_t)count };
	for (size_t i = 0; i < CD_COUNT(numbers); i++)
		cd_wire_put(&request, numbers[i]);
	for (size_t i = 0; i < count; i++)
		put_input(&request, &inputs[i]);
	if (!cd_helper_ask(job, ui, &request, count == 0, &reply))
		return false;
	if (ui->path == CD_UI_FALLBACK)
		return run_fallback(job, ui, inputs, count, &look, tree);
	return look.when == LOOK_NOT ? cd_wire_finish(job, &reply)
	                             : cd_wire_tree(job, &reply, tree);
}

static struct look
settled_after(uint64_t before)
{
	return (struct look){ LOOK_SETTLED, .before = before,
		.first_ms = cd_setting_ms("CD_SETTLE_FIRST_MS", FIRST_MS), .quiet_ms = QUIET_MS,
		.cap_ms = cd_setting_ms("CD_SETTLE_CAP_MS", CAP_MS) };
}

/* A WebView starts to build its tree only when it is first asked for one. */
static bool
fill_web_views(struct cd_job *job, struct cd_ui *ui, unsigned options, struct cd_tree *tree)
{
	unsigned changed = tree->flags & CD_TREE_CHANGED;
	struct look look = settled_after(tree->hash);
	bool empty = false;

	for (size_t i = 0; i < tree->count && !empty; i++)
		empty = cd_is_opaque_web(&tree->nodes[i]) && cd_node_shown(tree, &tree->nodes[i]);
	if (!empty || ui->path != CD_UI_HELPER || tree->flags & CD_TREE_RESTLESS)
		return true;
	look.options = options;
	if (!run(job, ui, NULL, 0, look, tree))
		return false;
	tree->flags |= changed;
	return true;
}

bool
cd_ui_read(struct cd_job *job, struct cd_ui *ui, unsigned options, struct cd_tree *tree)
{
	return run(job, ui, NULL, 0, (struct look){ LOOK_NOW, options }, tree) &&
	    fill_web_views(job, ui, options, tree);
}

bool
cd_ui_rest(struct cd_job *job, struct cd_ui *ui, struct cd_tree *tree)
{
	return run(job, ui, NULL, 0, settled_after(0), tree);
}

bool
cd_ui_await_change(struct cd_job *job, struct cd_ui *ui, int64_t ms, struct cd_tree *tree)
{
	ms = ms < 0 ? 0 : ms < LONGEST_AWAIT_MS ? ms : LONGEST_AWAIT_MS;
	return run(job, ui, NULL, 0,
	    (struct look){ LOOK_SETTLED, .before = tree->hash, .first_ms = ms, .cap_ms = ms },
	    tree);
}

bool
cd_ui_act(struct cd_job *job, struct cd_ui *ui, const struct cd_input *inputs, size_t count,
    const struct cd_tree *before, struct cd_tree *after)
{
	if (!after)
		return run(job, ui, inputs, count, (struct look){ LOOK_NOT }, NULL);
	return run(job, ui, inputs, count, settled_after(before ? before->hash : 0), after) &&
	    fill_web_views(job, ui, 0, after);
}

bool
cd_ui_ready(struct cd_job *job, const char **via)
{
	struct cd_ui ui = { 0 };
	struct cd_tree tree;
	bool ok = cd_ui_read(job, &ui, 0, &tree);

	cd_ui_close(&ui);
	if (ok)
		*via = tree.via;
	return ok;
}

bool
cd_ui_clipboard(struct cd_job *job, struct cd_ui *ui, const char *text, const char **now)
{
	struct cd_buf request = cd_wire_request(job->arena, CD_OP_CLIPBOARD);
	struct cd_reply reply;

	cd_wire_put(&request, text != NULL);
	if (text)
		cd_wire_put_text(&request, text);
	if (!cd_ui_open(job, ui) || !cd_helper_ask(job, ui, &request, true, &reply))
		return false;
	if (ui->path != CD_UI_HELPER)
		return cd_ui_needs_helper(job, ui, "reach the clipboard");
	*now = cd_wire_text(&reply);
	return cd_wire_finish(job, &reply);
}

#include "flow/recorder.h"

#include "flow/keys.h"
#include "flow/naming.h"
#include "flow/recording.h"
#include "ui/words.h"

enum {
	ERASE_MARGIN = 50, /* a replay may find more in the field than there was */
	APPEAR_MS = 3000,
};

static const char *const ways[] = { "UP", "DOWN", "LEFT", "RIGHT", NULL };

/* The result of a call that found no recording to add to. */
static bool
idle(const struct cd_job *job)
{
	return !job->outcome->code.name;
}

static void
add_gap(struct cd_job *job, struct cd_recording *recording, const char *what)
{
	cd_list_add(job->arena, &recording->gaps, what);
	cd_recording_add(job, recording, "# not recorded: %s\n", cd_literal_yaml(job->arena, what));
}

static const char *
percentages(struct cd_job *job, const struct cd_tree *tree, struct cd_point point)
{
	return cd_fmt(job, "%d%%,%d%%", (point.x * 100 + tree->width / 2) / tree->width,
	    (point.y * 100 + tree->height / 2) / tree->height);
}

/* A list whose content fits does not say that it scrolls, but it will on a smaller screen. */
static bool
may_scroll_away(const struct cd_node *node)
{
	for (node = node->parent; node; node = node->parent)
		if (node->flags & CD_NODE_SCROLLABLE || strstr(node->class_name, "ScrollView") ||
		    strstr(node->class_name, "RecyclerView") ||
		    strstr(node->class_name, "ListView"))
			return true;
	return false;
}

/* With no scrolling to go by, the finger's way from the element of the last step to this one. */
static enum cd_direction
likely_way(
    const struct cd_recording *recording, const struct cd_tree *tree, const struct cd_node *node)
{
	for (const struct cd_node *last = tree->nodes; last < tree->nodes + tree->count; last++)
		if (cd_equal(last->id, recording->last_id) &&
		    cd_equal(cd_lasting_label(last), recording->last_label) &&
		    last->bounds.top >= node->bounds.bottom && may_scroll_away(last))
			return CD_DOWN;
	return CD_UP;
}

static bool
needs_reaching(
    const struct cd_recording *recording, const struct cd_node *node, const struct cd_name *name)
{
	bool same = cd_equal(node->id, recording->last_id) &&
	    cd_equal(cd_lasting_label(node), recording->last_label);

	/* An index counts what shows, so it holds only at the same place in the list. */
	return !name->has_index && may_scroll_away(node) && (!same || recording->scrolls.count);
}

/* Before a step that names an element: scroll to it, however far it is on the screen of a replay.
 */
static void
reach(struct cd_job *job, struct cd_recording *recording, const struct cd_tree *tree,
    const struct cd_node *node, const struct cd_name *name)
{
	static const char *const towards[] = { "DOWN", "UP", "RIGHT", "LEFT" };
	struct cd_list *scrolls = &recording->scrolls;
	int last = scrolls->count ? cd_index_of(ways, scrolls->items[scrolls->count - 1]) : -1;
	enum cd_direction way =
	    last < 0 ? likely_way(recording, tree, node) : (enum cd_direction)last;
	bool needed = needs_reaching(recording, node, name);

	recording->last_id = node->id;
	recording->last_label = cd_lasting_label(node);
	if (!needed)
		return;
	while (scrolls->count && cd_equal(scrolls->items[scrolls->count - 1], ways[way]))
		scrolls->items[--scrolls->count] = NULL;
	cd_recording_add(job, recording, "- scrollUntilVisible:\n    element:%s    direction: %s\n",
	    cd_name_yaml(job->arena, name, 6), towards[way]);
}

/* What a tap at a point meant: a control, unless that is so large that the point matters. */
static const struct cd_node *
control_at(const struct cd_tree *tree, struct cd_point point)
{
	const struct cd_node *node = cd_node_at(tree, point);

	node = node ? cd_tap_target(node) : NULL;
	if (!node || !(node->flags & (CD_NODE_CLICKABLE | CD_NODE_EDITABLE | CD_NODE_CHECKABLE)) ||
	    strstr(node->class_name, "SeekBar") ||
	    4 * cd_rect_area(node->bounds) > cd_rect_area(cd_tree_rect(tree)))
		return NULL;
	return node;
}

static void
add_tap(struct cd_job *job, struct cd_recording *recording, const struct cd_tree *tree,
    const struct cd_node *node, struct cd_point point, const char *command)
{
	struct cd_name name;

	if (node &&
	    (cd_name_node(job->arena, tree, node, &name) ||
	        cd_name_node(job->arena, tree, cd_tap_target(node), &name))) {
		reach(job, recording, tree, node, &name);
		cd_recording_add(
		    job, recording, "- %s:%s", command, cd_name_yaml(job->arena, &name, 4));
	} else {
		cd_recording_add(job, recording, "- %s:\n    point: %s\n", command,
		    percentages(job, tree, point));
	}
}

bool
cd_recorded_tap(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_point point, enum cd_tap_kind kind)
{
	static const char *const commands[] = { "tapOn", "longPressOn", "doubleTapOn" };
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	add_tap(
	    job, &recording, tree, node ? node : control_at(tree, point), point, commands[kind]);
	return cd_recording_close(job, &recording);
}

/* A field keeps its variable. The secret itself is never stored, not even as a hash. */
static const char *
variable_for(struct cd_job *job, struct cd_recording *recording, const struct cd_node *field)
{
	const char *key = field ? cd_fmt(job, "%s %s", field->id, cd_lasting_label(field)) : " ";
	int known = cd_equal(key, " ") ? -1 : cd_index_of(recording->secrets.items, key);

	if (known < 0)
		cd_list_add(job->arena, &recording->secrets, key);
	return cd_recording_variable(
	    job->arena, known < 0 ? recording->secrets.count - 1 : (size_t)known);
}

bool
cd_recorded_type(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *field,
    const struct cd_typing *typing, bool enter)
{
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	if (field && field != cd_tree_focused_field(tree))
		add_tap(job, &recording, tree, field, cd_rect_centre(field->bounds), "tapOn");
	if (typing->clear)
		cd_recording_add(job, &recording, "- eraseText: %zu\n",
		    ERASE_MARGIN +
		        (field && !(field->flags & CD_NODE_PASSWORD) ? cd_utf16_length(field->text)
		                                                     : 0));
	if (*typing->text && (typing->secret || (field && field->flags & CD_NODE_PASSWORD)))
		cd_recording_add(
		    job, &recording, "- inputText: ${%s}\n", variable_for(job, &recording, field));
	else
		for (const char *line = typing->text; *line;) {
			size_t len = strcspn(line, "\n");
			if (len)
				cd_recording_add(job, &recording, "- inputText: %s\n",
				    cd_literal_yaml(job->arena, cd_strndup(job->arena, line, len)));
			if (line[len])
				cd_recording_add(job, &recording, "- pressKey: Enter\n");
			line += len + (line[len] != '\0');
		}
	if (enter)
		cd_recording_add(job, &recording, "- pressKey: Enter\n");
	return cd_recording_close(job, &recording);
}

bool
cd_recorded_key(struct cd_job *job, int code, int times)
{
	const char *name = cd_flow_key_name(code);
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	if (!code)
		cd_recording_add(job, &recording, "- hideKeyboard\n");
	else if (code == CD_KEY_DELETE)
		cd_recording_add(job, &recording, "- eraseText: %d\n", times);
	else if (!name)
		add_gap(
		    job, &recording, cd_fmt(job, "key %d, which Maestro has no name for", code));
	else
		while (times-- > 0)
			cd_recording_add(job, &recording, "- pressKey: %s\n", name);
	return cd_recording_close(job, &recording);
}

bool
cd_recorded_scroll(struct cd_job *job, enum cd_direction finger, int times)
{
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	while (times-- > 0)
		cd_list_add(job->arena, &recording.scrolls, ways[finger]);
	return cd_recording_close(job, &recording);
}

bool
cd_recorded_swipe(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    enum cd_direction finger, const struct cd_input *stroke, int times)
{
	struct cd_recording recording;
	struct cd_name name;
	const char *how;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	if (stroke->hold_ms) {
		add_gap(
		    job, &recording, "a drag after a long press, which Maestro has no command for");
		return cd_recording_close(job, &recording);
	}
	if (node && cd_name_node(job->arena, tree, node, &name)) {
		reach(job, &recording, tree, node, &name);
		how = cd_fmt(job, "from:%s    direction: %s", cd_name_yaml(job->arena, &name, 6),
		    ways[finger]);
	} else {
		how = cd_fmt(job, "start: %s\n    end: %s\n    duration: %d",
		    percentages(job, tree, stroke->from), percentages(job, tree, stroke->to),
		    stroke->move_ms);
	}
	while (times-- > 0)
		cd_recording_add(job, &recording, "- swipe:\n    %s\n", how);
	return cd_recording_close(job, &recording);
}

bool
cd_recorded_search(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    enum cd_direction finger, int swipes)
{
	struct cd_recording recording;
	struct cd_name name;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	while (swipes-- > 0)
		cd_list_add(job->arena, &recording.scrolls, ways[finger]);
	if (cd_name_node(job->arena, tree, node, &name))
		reach(job, &recording, tree, node, &name);
	return cd_recording_close(job, &recording);
}

static const char *
state_lines(struct cd_job *job, const struct cd_node *node, struct cd_list states)
{
	static const struct {
		const char *key, *on, *off;
		unsigned flag;
	} known[] = {
		{ "enabled", "enabled", "disabled", CD_NODE_ENABLED },
		{ "checked", "checked", "unchecked", CD_NODE_CHECKED },
		{ "focused", "focused", "unfocused", CD_NODE_FOCUSED },
		{ "selected", "selected", "unselected", CD_NODE_SELECTED },
	};
	struct cd_buf lines = { .arena = job->arena };

	for (size_t i = 0; i < CD_COUNT(known); i++) {
		bool on = cd_index_of(states.items, known[i].on) >= 0;
		if (!on && cd_index_of(states.items, known[i].off) < 0)
			continue;
		/* The state may be that of a control around the match, which a flow would not look
		 * at. */
		if (on != !!(node->flags & known[i].flag))
			return NULL;
		cd_buf_printf(&lines, "%s: %s\n", known[i].key, on ? "true" : "false");
	}
	return cd_buf_str(&lines);
}

/* An assertion keeps what it asked about: one on an id must not turn into one on a text. */
static bool
name_expected(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    const struct cd_expectation *expectation, struct cd_name *name)
{
	const struct cd_selector *selector = &expectation->selector;
	const char *text = selector->text ? selector->text : selector->description;
	const char *states = node ? state_lines(job, node, expectation->states) : "";

	*name = (struct cd_name){ .part = selector->contains, .id = selector->id };
	if (!node) {
		name->text = text;
		return !selector->class_name && !selector->ref && !selector->has_index;
	}
	if (!states || (expectation->value && node->flags & CD_NODE_PASSWORD))
		return false;
	if (text) {
		const char *folded = cd_caseless(job->arena, text);
		const char *values[] = { node->text, node->description, node->hint };
		for (size_t i = 0; i < CD_COUNT(values) && !name->text; i++)
			if (strstr(cd_caseless(job->arena, values[i]), folded))
				name->text = values[i];
	}
	if (((!name->text && !name->part && !name->id) || selector->has_index) &&
	    !cd_name_node(job->arena, tree, node, name))
		return false;
	if (expectation->value) {
		name->text = expectation->value;
		name->id = *node->id ? cd_node_short_id(node) : NULL;
		name->has_index = false;
	}
	name->states = *states ? states : NULL;
	return true;
}

bool
cd_recorded_assertion(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    const struct cd_expectation *expectation)
{
	struct cd_recording recording;
	struct cd_name name;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	if (!name_expected(job, tree, node, expectation, &name)) {
		add_gap(job, &recording,
		    cd_fmt(job, "the assertion on %s",
		        cd_selector_text(job->arena, &expectation->selector)));
		return cd_recording_close(job, &recording);
	}
	/* What is asserted often takes a moment to appear, and a search would scroll past its
	 * place. */
	if (node && !recording.scrolls.count && needs_reaching(&recording, node, &name))
		cd_recording_add(job, &recording,
		    "- extendedWaitUntil:\n    visible:%s    timeout: %d\n    optional: true\n",
		    cd_name_yaml(job->arena, &name, 6), APPEAR_MS);
	if (node)
		reach(job, &recording, tree, node, &name);
	cd_recording_add(job, &recording, "- %s:%s", node ? "assertVisible" : "assertNotVisible",
	    cd_name_yaml(job->arena, &name, 4));
	return cd_recording_close(job, &recording);
}

/* Intent extras as a launchApp's `arguments`, or NULL if there is more to them than extras. */
static const char *
argument_lines(struct cd_job *job, struct cd_list extras)
{
	struct cd_buf lines = { .arena = job->arena };

	for (size_t i = 0; i < extras.count; i += 3) {
		int kind = cd_index_of(CD_LIST("-e", "--es", "--ez", "--ei"), extras.items[i]);
		if (kind < 0 || i + 2 >= extras.count)
			return NULL;
		const char *value = extras.items[i + 2];
		if (kind >= 2 && value[strspn(value, "-0123456789truefals")])
			return NULL;
		cd_buf_printf(&lines, "%s      %s: %s\n", i ? "" : "    arguments:\n",
		    cd_literal_yaml(job->arena, extras.items[i + 1]),
		    kind < 2 ? cd_literal_yaml(job->arena, value) : value);
	}
	return cd_buf_str(&lines);
}

bool
cd_recorded_launch(struct cd_job *job, const struct cd_start *start)
{
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	const char *arguments = argument_lines(job, start->extras);
	if (start->activity || !arguments)
		add_gap(job, &recording,
		    cd_fmt(job, "the activity or intent that %s was started with", start->package));
	cd_recording_add(job, &recording,
	    "- launchApp:\n    appId: %s\n    stopApp: %s\n    permissions: {}\n%s", start->package,
	    start->restart ? "true" : "false", arguments ? arguments : "");
	recording.last_id = NULL;
	return cd_recording_close(job, &recording);
}

bool
cd_recorded_link(struct cd_job *job, const char *link)
{
	struct cd_recording recording;

	if (!cd_recording_open(job, &recording))
		return idle(job);
	cd_recording_add(job, &recording, "- openLink: %s\n", cd_literal_yaml(job->arena, link));
	return cd_recording_close(job, &recording);
}

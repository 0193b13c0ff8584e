#include "ui/action.h"

#include "emu/device.h"
#include "ui/present.h"
#include "ui/refs.h"

enum { EXPLAIN_MS = 5000 };

bool
cd_selector_empty(const struct cd_selector *selector)
{
	return !selector->ref && !selector->text && !selector->contains && !selector->id &&
	    !selector->description && !selector->class_name;
}

/* "3" or "[3]" */
static bool
parse_ref(struct cd_job *job, const char *word, int64_t *ref)
{
	if (*word == '[' && cd_ends_with(word, "]"))
		word = cd_strndup(job->arena, word + 1, strlen(word) - 2);
	return *word >= '1' && *word <= '9' && cd_parse_int(word, ref);
}

bool
cd_selector_word(struct cd_job *job, struct cd_selector *selector, const char *word)
{
	int64_t ref;

	if (selector->ref || selector->text)
		return cd_fail(job, CD_E_USAGE, NULL, "\"%s\" names a second element", word);
	if (parse_ref(job, word, &ref))
		selector->ref = ref;
	else
		selector->text = word;
	return true;
}

bool
cd_selector_check(struct cd_job *job, struct cd_selector *selector, const char *word, bool required)
{
	selector->has_index = cd_given("index");
	if (word && !cd_selector_word(job, selector, word))
		return false;

	struct cd_selector rest = *selector;
	const char *texts[] = { rest.text, rest.contains, rest.id, rest.description,
		rest.class_name };
	for (size_t i = 0; i < CD_COUNT(texts); i++)
		if (texts[i] &&
		    (!cd_utf8_valid(texts[i], strlen(texts[i])) ||
		        !*cd_caseless(job->arena, texts[i])))
			return cd_fail(
			    job, CD_E_USAGE, NULL, "a selector is empty, or is not UTF-8");
	rest.ref = 0;
	if (selector->ref && (rest.has_index || !cd_selector_empty(&rest)))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "a ref names one element, and takes no other selector (--text takes a number as "
		    "text)");
	if ((required || selector->has_index) && cd_selector_empty(selector))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "name an element: a ref, a text, --contains, --id, --desc or --class");
	return true;
}

int
cd_parse_points(struct cd_job *job, struct cd_list words, struct cd_point *points, size_t count)
{
	struct cd_list numbers = cd_split(job->arena, cd_join(job->arena, words.items, " "), " ,@");

	for (size_t i = 0; i < numbers.count; i++) {
		double value;

		if (!cd_parse_number(numbers.items[i], &value) || !(value > -1e9 && value < 1e9))
			return -1;
		if (i < 2 * count)
			*(i % 2 ? &points[i / 2].y : &points[i / 2].x) =
			    cd_coordinate(value < 0 ? (int64_t)(value - 0.5) : (int64_t)value);
	}
	return numbers.count < 2 * count ? -1 : (int)(numbers.count - 2 * count);
}

bool
cd_action_begin(struct cd_job *job, struct cd_action *action)
{
	if (!cd_ui_read(job, &action->ui, 0, &action->before))
		return false;
	action->after = action->before;
	action->after.flags &= ~(unsigned)CD_TREE_CHANGED;
	return true;
}

struct cd_tree *
cd_action_after(struct cd_action *action)
{
	return action->no_screen ? NULL : &action->after;
}

bool
cd_action_choose(struct cd_job *job, struct cd_action *action, const struct cd_tree *tree,
    const struct cd_selector *selector)
{
	if (!cd_select_one(job, tree, selector, &action->node))
		return cd_action_fail(job, action);
	if (cd_is_sliver(tree, cd_tap_target(action->node)))
		return cd_fail(job, CD_CODE("clipped", CD_BUSY),
		    "cd-find --tap with the same selector",
		    "only a sliver of %s shows at the edge of its list",
		    cd_node_line(job->arena, action->node));
	return cd_aim(job, tree, action->node, &action->point);
}

static bool
has_window(const struct cd_tree *tree, const struct cd_window *window)
{
	for (size_t i = 0; i < tree->window_count; i++)
		if (tree->windows[i].id == window->id && tree->windows[i].root)
			return true;
	return false;
}

static bool
shows_package(const struct cd_tree *tree, const char *package)
{
	for (size_t i = 0; i < tree->window_count; i++)
		if (tree->windows[i].root && cd_equal(tree->windows[i].root->package, package))
			return true;
	return false;
}

static bool
may_have_crashed(const struct cd_tree *before, const struct cd_tree *after)
{
	if (after->flags & (CD_TREE_STALLED | CD_TREE_INCOMPLETE))
		return true;
	for (size_t i = 0; i < before->window_count; i++)
		if (before->windows[i].type == CD_WINDOW_APP &&
		    !has_window(after, &before->windows[i]))
			return true;
	return shows_package(after, "android") && !shows_package(before, "android");
}

bool
cd_crashes_between(struct cd_job *job, const struct cd_tree *before, const struct cd_tree *after,
    struct cd_crashes *crashes)
{
	size_t kept = 0;

	*crashes = (struct cd_crashes){ 0 };
	if (!before->clock || !may_have_crashed(before, after))
		return true;
	if (!cd_crashes_since(job, before->clock, crashes))
		return false;
	/* What dies in the background meanwhile is not the action's doing. */
	for (size_t i = 0; i < crashes->count; i++) {
		const char *package = crashes->items[i].package;

		if (!package || before->flags & CD_TREE_INCOMPLETE ||
		    shows_package(before, package) || shows_package(after, package) ||
		    shows_package(after, "android"))
			crashes->items[kept++] = crashes->items[i];
	}
	crashes->count = kept;
	return true;
}

void
cd_action_blame(struct cd_job *job, struct cd_action *action, const struct cd_crash *crash)
{
	cd_crash_emit(job, crash);
	action->crashed |= crash->fatal || crash->kind == CD_CRASH_ANR;
	if (action->crashed)
		cd_set_status(job, CD_NO);
}

static bool
report_crashes(struct cd_job *job, struct cd_action *action)
{
	struct cd_crashes crashes;

	if (action->crashes_known)
		return true;
	action->crashes_known = true;
	if (!cd_crashes_between(job, &action->before, &action->after, &crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++)
		cd_action_blame(job, action, &crashes.items[i]);
	return true;
}

/* The app that the reader last saw may have died since, with no tool looking. */
static void
report_unseen_crashes(struct cd_job *job, struct cd_action *action)
{
	struct cd_refs told;
	struct cd_crashes crashes;

	if (!cd_refs_load(job, &told) || !told.focus || !told.clock ||
	    cd_equal(told.focus, cd_tree_focus(&action->after)) ||
	    !cd_crashes_since(job, told.clock, &crashes))
		return;
	for (size_t i = 0; i < crashes.count; i++)
		if (cd_equal(crashes.items[i].package, told.focus))
			cd_action_blame(job, action, &crashes.items[i]);
}

bool
cd_action_fail(struct cd_job *job, struct cd_action *action)
{
	struct cd_job aside = cd_cleanup_job(job, EXPLAIN_MS);

	if (report_crashes(&aside, action) && !action->crashed)
		report_unseen_crashes(&aside, action);
	if (action->crashed)
		cd_set_status(job, CD_NO);
	return false;
}

bool
cd_action_report_fields(struct cd_job *job, struct cd_action *action, const char *type,
    const char *summary, const struct cd_field *fields)
{
	const struct cd_tree *after = &action->after;
	bool changed = after->flags & CD_TREE_CHANGED || after->hash != action->before.hash;
	bool waited = !action->no_screen;
	struct cd_field *all = NULL;
	size_t count = 0;

	if (!report_crashes(job, action))
		return false;

	const struct cd_field *parts[] = { fields,
		CD_FIELDS(
		    CD_IF(action->ui.path != CD_UI_CLOSED,
		        CD_STR("via", action->ui.path == CD_UI_FALLBACK ? "fallback" : "helper")),
		    CD_IF(waited, CD_BOOL("changed", changed)),
		    CD_IF(waited,
		        CD_BOOL("settled", !(after->flags & (CD_TREE_RESTLESS | CD_TREE_STALLED)))),
		    CD_FLAG("crashed", action->crashed),
		    CD_TEXT(cd_fmt(
		        job, "%s%s", summary, waited && !changed ? "; changed: false" : ""))) };
	for (size_t i = 0; i < CD_COUNT(parts); i++)
		for (const struct cd_field *field = parts[i]; field->kind != CD_FIELD_END; field++)
			*CD_PUSH(job->arena, all, count) = *field;
	CD_PUSH(job->arena, all, count)->kind = CD_FIELD_END;
	cd_emit_fields(job, type, all);
	if (!waited)
		return true;

	struct cd_outline outline = cd_outline(job->arena, after);
	return cd_present(job, &outline, &(struct cd_view){ .changes = true });
}

bool
cd_image_has(struct cd_job *job, const char *what)
{
	struct cd_job aside = cd_cleanup_job(job, EXPLAIN_MS);
	struct cd_device *device;

	return !cd_device_get(&aside, &device) || !device || !strstr(device->tag, "atd") ||
	    cd_fail(job, CD_E_UNSUPPORTED, "cd-up --tag google_apis",
	        "the %s image has no %s; a google_apis image has", device->tag, what);
}

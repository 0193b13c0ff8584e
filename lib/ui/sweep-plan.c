#include "ui/sweep.h"

#include <fnmatch.h>
#include <string.h>

#include "device/env.h"

enum { MAX_COMBOS = 2000, IGNORE_VERSION = 1 };

static bool
read_ignore(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *item,
    struct cd_ignore *ignore)
{
	if (!cd_doc_keys(job, doc, item, CD_LIST("kind", "text", "id", "combo", "why")) ||
	    !cd_doc_string(job, doc, item, "kind", &ignore->kind) ||
	    !cd_doc_string(job, doc, item, "text", &ignore->text) ||
	    !cd_doc_string(job, doc, item, "id", &ignore->id) ||
	    !cd_doc_string(job, doc, item, "combo", &ignore->combo))
		return false;
	if (ignore->kind && cd_index_of(cd_finding_kinds, ignore->kind) < 0)
		return cd_doc_fail(job, doc, cd_json_get(item, "kind"), "kind must be one of %s",
		    cd_join(job->arena, cd_finding_kinds, ", "));
	return ignore->kind || ignore->text || ignore->id || ignore->combo ||
	    cd_doc_fail(
	        job, doc, item, "this would ignore everything: give a kind, text, id or combo");
}

static bool
load_ignores(struct cd_job *job, struct cd_sweep *sweep)
{
	const struct cd_json *list = NULL;
	struct cd_doc doc;
	int64_t version;

	if (!cd_doc_load(job, sweep->ignore_file, CD_MIB, &doc) ||
	    !cd_doc_keys(job, &doc, doc.root, CD_LIST("version", "ignore")) ||
	    !cd_doc_require(job, &doc, doc.root, CD_LIST("ignore")) ||
	    !cd_doc_int(job, &doc, doc.root, "version", 1, IGNORE_VERSION, &version) ||
	    !cd_doc_member(job, &doc, doc.root, "ignore", CD_JSON_ARRAY, &list))
		return false;
	CD_JSON_EACH (item, list)
		if (!read_ignore(
		        job, &doc, item, CD_PUSH(job->arena, sweep->ignores, sweep->ignore_count)))
			return false;
	return true;
}

static bool
fits(const char *pattern, const char *text)
{
	return !pattern || cd_equal(pattern, text) || fnmatch(pattern, text, 0) == 0;
}

static bool
names_node(const struct cd_ignore *ignore, const struct cd_node *node)
{
	return fits(ignore->text, node ? cd_layout_label(node) : "") &&
	    fits(ignore->id, node ? cd_node_short_id(node) : "");
}

bool
cd_sweep_ignores(
    const struct cd_sweep *sweep, const struct cd_combo *combo, const struct cd_finding *finding)
{
	for (size_t i = 0; i < sweep->ignore_count; i++) {
		const struct cd_ignore *ignore = &sweep->ignores[i];

		if (fits(ignore->kind, cd_finding_kinds[finding->kind]) &&
		    fits(ignore->combo, combo->name) &&
		    (names_node(ignore, finding->node) ||
		        (finding->other && names_node(ignore, finding->other))))
			return true;
	}
	return false;
}

static bool
choose_screens(struct cd_job *job, const struct cd_sweep *sweep, struct cd_profiles *chosen)
{
	struct cd_profiles known = { 0 };
	struct cd_list names = sweep->profiles;

	if (sweep->profiles_file &&
	    !cd_profiles_load(job, sweep->profiles_file, names.count ? &known : chosen))
		return false;
	if (!names.count && !chosen->count && !sweep->screens.count)
		cd_list_add_all(job->arena, &names,
		    CD_LIST(
		        "s24ultra", "fold5-cover", "fold5-main", "flip6-cover", "trifold-main"));
	if (!cd_profiles_bundled(job, &known))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		const struct cd_profile *profile;

		if (!cd_profile_find(job, &known, names.items[i], &profile))
			return false;
		*CD_PUSH(job->arena, chosen->items, chosen->count) = *profile;
	}
	for (size_t i = 0; i < sweep->screens.count; i++) {
		struct cd_profile *screen = CD_PUSH(job->arena, chosen->items, chosen->count);

		if (!cd_display_parse(job, sweep->screens.items[i], &screen->display))
			return false;
		screen->name = cd_display_format(job->arena, screen->display);
	}
	return true;
}

/* Take one axis's value from a combination's number; NULL if nothing varies along it. */
static const char *
take(struct cd_list axis, size_t *number)
{
	const char *value = axis.count ? axis.items[*number % axis.count] : NULL;

	*number /= axis.count ? axis.count : 1;
	return value;
}

static bool
make_combo(struct cd_job *job, const struct cd_sweep *sweep, const struct cd_profiles *screens,
    size_t number, struct cd_combo *combo)
{
	combo->locale = take(sweep->locales, &number);
	combo->theme = take(sweep->themes, &number);

	const char *font = take(sweep->fonts, &number);
	if (!cd_parse_number(font, &combo->font) || combo->font < 0.5 || combo->font > 3)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "a font scale is from 0.5 to 3, not \"%s\"", font);
	if (combo->locale && !cd_locale_check(job, combo->locale))
		return false;
	combo->profile = screens->items[number].name;
	combo->display = screens->items[number].display;

	char *name = cd_fmt(job, "%s-font%g%s%s%s%s", combo->profile, combo->font,
	    combo->theme ? "-" : "", combo->theme ? combo->theme : "", combo->locale ? "-" : "",
	    combo->locale ? combo->locale : "");
	for (char *at = name; (at = strchr(at, '/'));)
		*at = '_'; /* it names a file */
	combo->name = name;
	return true;
}

static bool
check_flow(struct cd_job *job, const char *flow)
{
	struct cd_command command = { CD_LIST(
	    cd_sibling(job->arena, "cd-flow"), "--human", "--check", "--", flow) };
	struct cd_captured result;

	return cd_capture(job, &command, NULL, &result) &&
	    (!result.status ||
	        cd_fail(job, CD_E_INPUT, cd_fmt(job, "cd-flow --check %s", flow), "%s",
	            cd_trim(job->arena,
	                cd_fmt(job, "%s%s", cd_buf_str(&result.out), cd_buf_str(&result.err)))));
}

bool
cd_sweep_plan(struct cd_job *job, struct cd_sweep *sweep)
{
	const struct cd_list *axes[] = { &sweep->fonts, &sweep->themes, &sweep->locales };
	struct cd_profiles screens = { 0 };

	if (!cd_package_check(job, sweep->start.package) ||
	    !cd_extras_check(job, sweep->start.extras) || !choose_screens(job, sweep, &screens) ||
	    (sweep->ignore_file && !load_ignores(job, sweep)) ||
	    (sweep->flow && !check_flow(job, sweep->flow)))
		return false;
	if (!sweep->fonts.count)
		cd_list_add_all(job->arena, &sweep->fonts, CD_LIST("1", "1.3", "2"));
	sweep->start.restart = true;
	sweep->combo_count = screens.count;
	for (size_t i = 0; i < CD_COUNT(axes) && sweep->combo_count <= MAX_COMBOS; i++)
		sweep->combo_count *= axes[i]->count ? axes[i]->count : 1;
	if (sweep->combo_count > MAX_COMBOS)
		return cd_fail(
		    job, CD_E_LIMIT, NULL, "that makes over %d combinations", MAX_COMBOS);
	sweep->combos = CD_NEW(job->arena, struct cd_combo, sweep->combo_count);
	for (size_t i = 0; i < sweep->combo_count; i++)
		if (!make_combo(job, sweep, &screens, i, &sweep->combos[i]))
			return false;
	return true;
}

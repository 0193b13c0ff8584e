#include "emu/profile.h"

#include <strings.h>

enum {
	/* The window manager refuses less than 200 pixels and 72 dpi. */
	MIN_SIDE = 200,
	MAX_SIDE = 7680,
	MIN_DENSITY = 72,
	MAX_DENSITY = 2000,
};

static bool
read_int(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, int min, int max, int *out)
{
	int64_t value = *out;
	bool ok = cd_doc_int(job, doc, object, key, min, max, &value);

	*out = (int)value;
	return ok;
}

static bool
read_display(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    struct cd_display *display)
{
	return cd_doc_require(job, doc, object, CD_LIST("width", "height", "density")) &&
	    read_int(job, doc, object, "width", MIN_SIDE, MAX_SIDE, &display->width) &&
	    read_int(job, doc, object, "height", MIN_SIDE, MAX_SIDE, &display->height) &&
	    read_int(job, doc, object, "density", MIN_DENSITY, MAX_DENSITY, &display->density);
}

static bool
read_fold(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *entry,
    struct cd_profile *profile)
{
	const struct cd_json *fold = NULL, *cover = NULL, *main = NULL;

	if (!cd_doc_member(job, doc, entry, "fold", CD_JSON_OBJECT, &fold))
		return false;
	profile->folds = fold != NULL;
	return !fold ||
	    (cd_doc_require(job, doc, fold, CD_LIST("cover", "main")) &&
	        cd_doc_member(job, doc, fold, "cover", CD_JSON_OBJECT, &cover) &&
	        cd_doc_member(job, doc, fold, "main", CD_JSON_OBJECT, &main) &&
	        read_display(job, doc, cover, &profile->cover) &&
	        read_display(job, doc, main, &profile->main));
}

/* Unknown keys pass: crewdroid's files hold notes under keys of their own. */
static bool
read_profile(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *entry,
    struct cd_profile *profile)
{
	if (!cd_json_is(entry, CD_JSON_OBJECT))
		return cd_doc_fail(job, doc, entry, "a profile must be an object");
	if (!cd_doc_require(job, doc, entry, CD_LIST("name")) ||
	    !cd_doc_string(job, doc, entry, "name", &profile->name))
		return false;
	profile->name = cd_trim(job->arena, profile->name);
	if (!profile->name[0] || strchr(profile->name, ','))
		return cd_doc_fail(
		    job, doc, entry, "a profile's name is not empty and has no comma");
	profile->model = profile->name;
	return cd_doc_string(job, doc, entry, "model", &profile->model) &&
	    read_display(job, doc, entry, &profile->display) &&
	    read_int(job, doc, entry, "minApi", 0, 1000, &profile->min_api) &&
	    read_int(job, doc, entry, "cores", 1, 64, &profile->cores) &&
	    read_int(job, doc, entry, "ramMB", 512, 65536, &profile->ram_mb) &&
	    read_fold(job, doc, entry, profile);
}

bool
cd_profiles_load(struct cd_job *job, const char *path, struct cd_profiles *profiles)
{
	const struct cd_json *list = NULL;
	size_t first = profiles->count;
	struct cd_doc doc;

	if (!cd_doc_load(job, path, CD_MIB, &doc))
		return false;
	if (!cd_json_is(doc.root, CD_JSON_OBJECT))
		return cd_doc_fail(job, &doc, doc.root, "expected {\"profiles\": [...]}");
	if (!cd_doc_member(job, &doc, doc.root, "profiles", CD_JSON_ARRAY, &list))
		return false;
	if (!list || !list->count || list->count > 1000)
		return cd_doc_fail(
		    job, &doc, list ? list : doc.root, "\"profiles\" must list 1 to 1000 profiles");
	CD_JSON_EACH (entry, list) {
		struct cd_profile *profile = CD_PUSH(job->arena, profiles->items, profiles->count);
		if (!read_profile(job, &doc, entry, profile))
			return false;
		for (const struct cd_profile *other = profiles->items + first; other < profile;
		     other++)
			if (strcasecmp(other->name, profile->name) == 0)
				return cd_doc_fail(
				    job, &doc, entry, "a second profile named %s", profile->name);
	}
	return true;
}

bool
cd_profiles_bundled(struct cd_job *job, struct cd_profiles *profiles)
{
	const char *const *files = CD_LIST("galaxy", "pixel", "generic");

	for (; *files; files++) {
		const char *name = cd_fmt(job, "profiles/%s.json", *files);
		if (!cd_profiles_load(job, cd_data_path(job->arena, name), profiles))
			return false;
	}
	return true;
}

bool
cd_profile_find(struct cd_job *job, const struct cd_profiles *profiles, const char *name,
    const struct cd_profile **profile)
{
	struct cd_list names = { 0 };

	for (size_t i = 0; i < profiles->count; i++) {
		*profile = &profiles->items[i];
		if (strcasecmp((*profile)->name, name) == 0)
			return true;
		cd_list_add(job->arena, &names, (*profile)->name);
	}
	return cd_fail(job, CD_E_USAGE, "cd-ls --profiles",
	    "no profile is named \"%s\"; there are %s", name,
	    cd_join(job->arena, names.items, ", "));
}

/* Take a run of digits off the front of *text; 0 if there is none, or too long a one. */
static int
take_number(const char **text)
{
	size_t digits = strspn(*text, "0123456789");
	int number = digits && digits < 7 ? (int)strtol(*text, NULL, 10) : 0;

	*text += digits;
	return number;
}

bool
cd_display_parse(struct cd_job *job, const char *text, struct cd_display *display)
{
	const char *at = text;
	int width = take_number(&at), height = 0;

	if (*at == 'x' || *at == 'X') {
		at++;
		height = take_number(&at);
	}
	int shorter = width < height ? width : height, longer = width + height - shorter;
	int density = (shorter * 160 + 180) / 360;
	if (*at == '@') {
		at++;
		density = take_number(&at);
	}
	if (*at || !shorter)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "a screen is WxH or WxH@DPI, not \"%s\"", text);
	if (shorter < MIN_SIDE || longer > MAX_SIDE || density < MIN_DENSITY ||
	    density > MAX_DENSITY)
		return cd_fail(job, CD_E_USAGE, NULL,
		    "screen %s: a side has %d to %d pixels, at %d to %d dpi", text, MIN_SIDE,
		    MAX_SIDE, MIN_DENSITY, MAX_DENSITY);
	*display = (struct cd_display){ width, height, density };
	return true;
}

const char *
cd_display_format(struct cd_arena *arena, struct cd_display display)
{
	return cd_format(arena, "%dx%d@%d", display.width, display.height, display.density);
}

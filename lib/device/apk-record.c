#include "device/apk.h"

#include <inttypes.h>

static const char *
links_json(struct cd_arena *arena, const struct cd_apk *apk)
{
	struct cd_buf json = { .arena = arena };

	cd_buf_putc(&json, '[');
	for (size_t i = 0; i < apk->link_count; i++) {
		cd_json_comma(&json);
		cd_json_object(&json,
		    CD_FIELDS(CD_STR("uri", apk->links[i].uri),
		        CD_STR("activity", apk->links[i].activity),
		        CD_FLAG("autoVerify", apk->links[i].verified)));
	}
	cd_buf_putc(&json, ']');
	return json.data;
}

/* A line of names, each without the prefix if it has it. */
static void
add_names(struct cd_buf *text, const char *title, struct cd_list names, const char *prefix)
{
	if (names.count)
		cd_buf_printf(text, "\n%s:", title);
	for (size_t i = 0; i < names.count; i++) {
		const char *rest = cd_after(names.items[i], prefix);

		cd_buf_printf(text, " %s", rest ? rest : names.items[i]);
	}
}

static const char *
describe(struct cd_arena *arena, const char *path, const struct cd_apk *apk, bool brief)
{
	struct cd_buf text = { .arena = arena };

	cd_buf_printf(&text, "%s: %s %s (%" PRId64 ")", path, apk->package,
	    apk->version_name ? apk->version_name : "-", apk->version_code);
	if (apk->split)
		cd_buf_printf(&text, " split %s", apk->split);
	if (brief)
		return text.data;
	cd_buf_printf(&text, "\nminSdk %" PRId64 ", targetSdk %" PRId64 "%s%s, %s", apk->min_sdk,
	    apk->target_sdk, apk->debuggable ? ", debuggable" : "",
	    apk->test_only ? ", test only" : "", apk->cleartext ? "cleartext" : "no cleartext");
	add_names(&text, "cleartext to", apk->cleartext_domains, "");
	add_names(&text, "abis", apk->abis, "");
	add_names(&text, "permissions", apk->permissions, "android.permission.");
	if (apk->launcher)
		cd_buf_printf(&text, "\nlauncher: %s", apk->launcher);
	add_names(&text, "exported", apk->exported, "");
	for (size_t i = 0; i < apk->link_count; i++)
		cd_buf_printf(&text, "\n%s: %s", apk->links[i].verified ? "app link" : "link",
		    apk->links[i].uri);
	return text.data;
}

void
cd_apk_emit(const struct cd_job *job, const char *path, const struct cd_apk *apk, bool brief)
{
	cd_emit(job, "apk", CD_STR("path", path), CD_STR("package", apk->package),
	    CD_STR("split", apk->split), CD_STR("label", apk->label),
	    CD_STR("versionName", apk->version_name), CD_INT("versionCode", apk->version_code),
	    CD_INT("minSdk", apk->min_sdk), CD_INT("targetSdk", apk->target_sdk),
	    CD_STRS("permissions", apk->permissions.items), CD_STR("launcher", apk->launcher),
	    CD_STRS("exportedActivities", apk->exported.items),
	    CD_RAW("deepLinks", links_json(job->arena, apk)), CD_STRS("abis", apk->abis.items),
	    CD_BOOL("debuggable", apk->debuggable), CD_BOOL("testOnly", apk->test_only),
	    CD_BOOL("cleartext", apk->cleartext),
	    CD_STRS("cleartextDomains", apk->cleartext_domains.items),
	    CD_TEXT(describe(job->arena, path, apk, brief)));
}

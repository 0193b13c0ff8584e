#include "device/apk.h"

#include <inttypes.h>
#include <zip.h>

#include "device/apk-format.h"
#include "device/app.h"

enum { MAX_LINKS = 20000, MAX_FILTER_DATA = 2000, MAX_ABIS = 32, CLEARTEXT_ENDS_AT = 28 };
#define XML_LIMIT (8 * CD_MIB)
#define TABLE_LIMIT (256 * CD_MIB)

struct reader {
	struct cd_job *job;
	zip_t *zip;
	struct cd_apk *apk;
	struct cd_bytes table; /* resources.arsc, read at the first reference */
	bool table_sought, failed;
};

static bool
read_entry(struct reader *reader, const char *name, size_t limit, struct cd_bytes *bytes)
{
	struct cd_job *job = reader->job;
	zip_stat_t stat;

	if (zip_stat(reader->zip, name, 0, &stat) != 0)
		return cd_fail(job, CD_E_INPUT, "cd-build", "not an APK: it has no %s", name);
	if (stat.size > limit)
		return cd_fail(job, CD_E_LIMIT, NULL, "%s is over %zu MiB", name, limit / CD_MIB);

	/* Reading one byte more reaches the end, which is where the checksum is compared. */
	unsigned char *data = cd_grow(job->arena, NULL, 0, stat.size + 1);
	zip_file_t *file = zip_fopen_index(reader->zip, stat.index, 0);
	bool whole = file && zip_fread(file, data, stat.size + 1) == (zip_int64_t)stat.size &&
	    zip_fread(file, data + stat.size, 1) == 0;

	if (!whole)
		cd_set_error(job, CD_E_INPUT, "cd-build", "%s is damaged: %s", name,
		    file ? zip_file_strerror(file) : zip_strerror(reader->zip));
	if (file)
		zip_fclose(file);
	*bytes = (struct cd_bytes){ data, whole ? stat.size : 0 };
	return whole;
}

static bool
read_xml(struct reader *reader, const char *name, const struct cd_xml_element **root)
{
	struct cd_bytes bytes;
	const char *cause;

	return read_entry(reader, name, XML_LIMIT, &bytes) &&
	    ((*root = cd_xml_parse(reader->job->arena, bytes, &cause)) ||
	        cd_fail(reader->job, CD_E_INPUT, "cd-build", "%s is damaged: %s", name, cause));
}

static struct cd_res_value
resolved(struct reader *reader, struct cd_res_value value)
{
	if (value.kind != CD_RES_REFERENCE)
		return value;
	if (!reader->table_sought && zip_name_locate(reader->zip, "resources.arsc", 0) >= 0)
		reader->failed |=
		    !read_entry(reader, "resources.arsc", TABLE_LIMIT, &reader->table);
	reader->table_sought = true;
	return cd_res_resolve(reader->job->arena, reader->table, value);
}

static struct cd_res_value
value_of(struct reader *reader, const struct cd_xml_element *element, enum cd_attribute id)
{
	return resolved(reader, cd_xml_attribute(reader->job->arena, element, id));
}

static const char *
text_of(struct reader *reader, const struct cd_xml_element *element, enum cd_attribute id)
{
	struct cd_res_value value = value_of(reader, element, id);

	if (value.kind == CD_RES_REFERENCE)
		return cd_fmt(reader->job, "@0x%08" PRIx32, value.number);
	return value.kind == CD_RES_NUMBER ? cd_fmt(reader->job, "%" PRIu32, value.number)
	                                   : value.string;
}

static bool
truth(struct cd_res_value value, bool otherwise)
{
	if (value.kind == CD_RES_STRING)
		return cd_equal(value.string, "true");
	return value.kind == CD_RES_NUMBER ? value.number != 0 : otherwise;
}

static int64_t
number(struct cd_res_value value, int64_t otherwise)
{
	return value.kind == CD_RES_NUMBER ? value.number : otherwise;
}

static int64_t
sdk_level(struct cd_res_value value, int64_t otherwise)
{
	return value.kind == CD_RES_STRING ? CD_APK_PREVIEW : number(value, otherwise);
}

static void
add_once(struct reader *reader, struct cd_list *list, const char *item)
{
	if (item && cd_index_of(list->items, item) < 0)
		cd_list_add(reader->job->arena, list, item);
}

static bool
filter_has(
    struct reader *reader, const struct cd_xml_element *filter, const char *kind, const char *name)
{
	CD_XML_EACH (item, filter, kind)
		if (cd_equal(text_of(reader, item, CD_ATTR_NAME), name))
			return true;
	return false;
}

/* Android pools the parts of all of a filter's <data>, and accepts every combination. */
struct link_parts {
	struct cd_list schemes, hosts, paths;
};

static void
add_link_parts(struct reader *reader, const struct cd_xml_element *data, struct link_parts *parts)
{
	static const struct {
		enum cd_attribute id;
		const char *before, *after;
	} forms[] = {
		{ CD_ATTR_PATH, "", "" },
		{ CD_ATTR_PATH_PREFIX, "", "*" },
		{ CD_ATTR_PATH_SUFFIX, "/*", "" },
		{ CD_ATTR_PATH_PATTERN, "", "" },
		{ CD_ATTR_PATH_ADVANCED_PATTERN, "", "" },
	};
	struct cd_job *job = reader->job;
	const char *host = text_of(reader, data, CD_ATTR_HOST);
	const char *port = text_of(reader, data, CD_ATTR_PORT);

	add_once(reader, &parts->schemes, text_of(reader, data, CD_ATTR_SCHEME));
	add_once(reader, &parts->hosts, host && port ? cd_fmt(job, "%s:%s", host, port) : host);
	for (size_t i = 0; i < CD_COUNT(forms); i++) {
		const char *path = text_of(reader, data, forms[i].id);

		if (path)
			add_once(reader, &parts->paths,
			    cd_fmt(job, "%s%s%s", forms[i].before, path, forms[i].after));
	}
}

static bool
add_links(struct reader *reader, const struct cd_xml_element *filter, const char *activity)
{
	struct cd_apk *apk = reader->apk;
	struct link_parts parts = { 0 };
	bool verified = truth(value_of(reader, filter, CD_ATTR_AUTO_VERIFY), false);
	size_t count = 0;

	CD_XML_EACH (data, filter, "data")
		if (++count <= MAX_FILTER_DATA)
			add_link_parts(reader, data, &parts);
	if (!parts.hosts.count)
		parts = (struct link_parts){ parts.schemes }; /* paths count only after a host */
	if (!parts.paths.count)
		add_once(reader, &parts.paths, "");
	if (!parts.hosts.count)
		add_once(reader, &parts.hosts, "");

	size_t per_scheme = parts.hosts.count * parts.paths.count;
	if (count > MAX_FILTER_DATA ||
	    apk->link_count + parts.schemes.count * per_scheme > MAX_LINKS)
		return cd_fail(reader->job, CD_E_LIMIT, NULL, "it declares too many links");
	for (size_t i = 0; i < parts.schemes.count * per_scheme; i++)
		*CD_PUSH(reader->job->arena, apk->links, apk->link_count) = (struct cd_apk_link){
			cd_fmt(reader->job, "%s://%s%s", parts.schemes.items[i / per_scheme],
			    parts.hosts.items[i % per_scheme / parts.paths.count],
			    parts.paths.items[i % parts.paths.count]),
			activity, verified
		};
	return true;
}

static bool
add_activity(struct reader *reader, const struct cd_xml_element *activity)
{
	struct cd_apk *apk = reader->apk;
	const char *name = text_of(reader, activity, CD_ATTR_NAME);
	bool has_filter = cd_xml_seek(activity->child, "intent-filter");

	if (!name || !truth(value_of(reader, activity, CD_ATTR_ENABLED), true) ||
	    !truth(value_of(reader, activity, CD_ATTR_EXPORTED), has_filter))
		return true;
	if (*name == '.' || !strchr(name, '.'))
		name = cd_fmt(reader->job, "%s.%s", apk->package, name + (*name == '.'));
	cd_list_add(reader->job->arena, &apk->exported, name);
	CD_XML_EACH (filter, activity, "intent-filter") {
		if (!apk->launcher &&
		    filter_has(reader, filter, "action", "android.intent.action.MAIN") &&
		    filter_has(reader, filter, "category", "android.intent.category.LAUNCHER"))
			apk->launcher = name;
		if (filter_has(reader, filter, "action", "android.intent.action.VIEW") &&
		    filter_has(reader, filter, "category", "android.intent.category.BROWSABLE") &&
		    !add_links(reader, filter, name))
			return false;
	}
	return true;
}

static bool
permits_cleartext(struct reader *reader, const struct cd_xml_element *config, bool inherited)
{
	return truth(
	    resolved(reader,
	        cd_xml_plain_attribute(reader->job->arena, config, "cleartextTrafficPermitted")),
	    inherited);
}

static void
add_cleartext_domains(
    struct reader *reader, const struct cd_xml_element *parent, bool inherited, int levels_left)
{
	struct cd_arena *arena = reader->job->arena;

	CD_XML_EACH (config, parent, "domain-config") {
		bool permitted = permits_cleartext(reader, config, inherited);

		CD_XML_EACH (domain, config, "domain")
			if (permitted && domain->text)
				cd_list_add(arena, &reader->apk->cleartext_domains,
				    cd_trim(arena, domain->text));
		if (levels_left)
			add_cleartext_domains(reader, config, permitted, levels_left - 1);
	}
}

/* With a network security config, Android ignores usesCleartextTraffic. */
static bool
read_cleartext(struct reader *reader, const struct cd_xml_element *application)
{
	struct cd_apk *apk = reader->apk;
	const char *path = value_of(reader, application, CD_ATTR_NETWORK_CONFIG).string;
	const struct cd_xml_element *config;

	if (!path) {
		apk->cleartext =
		    truth(value_of(reader, application, CD_ATTR_CLEARTEXT), apk->cleartext);
		return true;
	}
	if (!read_xml(reader, path, &config))
		return false;
	CD_XML_EACH (base, config, "base-config")
		apk->cleartext = permits_cleartext(reader, base, apk->cleartext);
	add_cleartext_domains(reader, config, apk->cleartext, 16);
	return true;
}

static bool
read_application(struct reader *reader, const struct cd_xml_element *application)
{
	struct cd_apk *apk = reader->apk;

	apk->label = text_of(reader, application, CD_ATTR_LABEL);
	apk->debuggable = truth(value_of(reader, application, CD_ATTR_DEBUGGABLE), false);
	apk->test_only = truth(value_of(reader, application, CD_ATTR_TEST_ONLY), false);
	for (const struct cd_xml_element *item = application->child; item; item = item->next)
		if (cd_index_of(CD_LIST("activity", "activity-alias"), item->name) >= 0 &&
		    !add_activity(reader, item))
			return false;
	return read_cleartext(reader, application);
}

static bool
read_manifest(struct reader *reader)
{
	struct cd_arena *arena = reader->job->arena;
	struct cd_apk *apk = reader->apk;
	const struct cd_xml_element *root;

	if (!read_xml(reader, "AndroidManifest.xml", &root))
		return false;
	apk->package = cd_xml_plain_attribute(arena, root, "package").string;
	if (!cd_equal(root->name, "manifest") || !apk->package ||
	    !(cd_is_package(apk->package) || cd_equal(apk->package, "android")))
		return cd_fail(
		    reader->job, CD_E_INPUT, "cd-build", "its manifest names no package");
	apk->split = cd_xml_plain_attribute(arena, root, "split").string;
	apk->version_name = text_of(reader, root, CD_ATTR_VERSION_NAME);
	apk->version_code = number(value_of(reader, root, CD_ATTR_VERSION_CODE), 0) |
	    (number(value_of(reader, root, CD_ATTR_VERSION_CODE_MAJOR), 0) & INT32_MAX) << 32;
	apk->min_sdk = apk->target_sdk = 1;
	for (const struct cd_xml_element *item = root->child; item; item = item->next) {
		const char *permission = cd_after(item->name, "uses-permission")
		    ? text_of(reader, item, CD_ATTR_NAME)
		    : NULL;

		if (permission)
			cd_list_add(arena, &apk->permissions, permission);
		if (cd_equal(item->name, "uses-sdk")) {
			apk->min_sdk = sdk_level(value_of(reader, item, CD_ATTR_MIN_SDK), 1);
			apk->target_sdk =
			    sdk_level(value_of(reader, item, CD_ATTR_TARGET_SDK), apk->min_sdk);
		}
	}
	apk->cleartext = apk->target_sdk < CLEARTEXT_ENDS_AT;

	const struct cd_xml_element *application = cd_xml_seek(root->child, "application");
	return (!application || read_application(reader, application)) && !reader->failed;
}

static void
find_abis(struct reader *reader)
{
	struct cd_list *abis = &reader->apk->abis;
	zip_int64_t count = zip_get_num_entries(reader->zip, 0);

	for (zip_int64_t i = 0; i < count && abis->count < MAX_ABIS; i++) {
		const char *name = zip_get_name(reader->zip, (zip_uint64_t)i, ZIP_FL_ENC_RAW);
		const char *abi = name ? cd_after(name, "lib/") : NULL;

		if (abi && strchr(abi, '/') && cd_ends_with(abi, ".so"))
			add_once(
			    reader, abis, cd_strndup(reader->job->arena, abi, strcspn(abi, "/")));
	}
}

static bool
open_zip(struct cd_job *job, const char *path, zip_t **zip)
{
	zip_error_t error;
	int fd, code;

	if (!cd_file_open(job, path, &fd))
		return false;
	if ((*zip = zip_fdopen(fd, 0, &code)))
		return true;
	cd_close(&fd);
	zip_error_init_with_code(&error, code);
	cd_set_error(job, CD_E_INPUT, "cd-build", "%s: not an APK, or one that is cut short: %s",
	    path, zip_error_strerror(&error));
	zip_error_fini(&error);
	return false;
}

bool
cd_apk_read(struct cd_job *job, const char *path, struct cd_apk *apk)
{
	struct reader reader = { .job = job, .apk = apk };

	*apk = (struct cd_apk){ 0 };
	if (!open_zip(job, path, &reader.zip))
		return false;

	bool ok = zip_name_locate(reader.zip, "BundleConfig.pb", 0) < 0
	    ? read_manifest(&reader)
	    : cd_fail(job, CD_E_INPUT, "bundletool build-apks --mode universal",
	          "it is an app bundle, not an APK");
	find_abis(&reader);
	zip_discard(reader.zip);
	return ok || cd_fail_during(job, "%s", path);
}

#include "emu/manifest.h"

#include <expat.h>

#ifdef __APPLE__
#define HOST_OS "macosx"
#else
#define HOST_OS "linux"
#endif
#ifdef __aarch64__
#define HOST_ARCH "aarch64"
#else
#define HOST_ARCH "x64"
#endif

enum { MAX_DEPTH = 16 };

struct reader {
	struct cd_arena *arena;
	XML_Parser parser;
	const char *source;
	struct cd_manifest *manifest;
	const char *stable; /* the id of the stable channel */

	size_t depth;
	struct cd_buf path; /* "/remotePackage/revision/major", without the root */
	struct cd_buf text;
	struct {
		size_t path_len, offset;
	} open[MAX_DEPTH];

	/* What is being read. */
	const char *id, *channel, *dependency;
	struct cd_package package, archive;
	bool archive_fits;
	struct cd_buf details;
};

static const char *
attribute(struct reader *reader, const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (cd_equal(attributes[0], name))
			return cd_strdup(reader->arena, attributes[1]);
	return NULL;
}

static void
keep_namespaces(struct reader *reader, const char **attributes)
{
	struct cd_buf kept = { .arena = reader->arena };

	for (; *attributes; attributes += 2)
		if (cd_after(attributes[0], "xmlns:") && !strpbrk(attributes[1], "\"<&"))
			cd_buf_printf(&kept, " %s=\"%s\"", attributes[0], attributes[1]);
	reader->manifest->namespaces = cd_buf_str(&kept);
}

static void
on_start(void *context, const char *name, const char **attributes)
{
	struct reader *reader = context;
	size_t depth = reader->depth++;

	if (depth == 0)
		keep_namespaces(reader, attributes);
	if (depth == 0 || depth >= MAX_DEPTH)
		return;
	reader->open[depth].path_len = reader->path.len;
	reader->open[depth].offset = (size_t)XML_GetCurrentByteIndex(reader->parser);
	cd_buf_printf(&reader->path, "/%s", name);
	cd_buf_resize(&reader->text, 0);

	const char *path = reader->path.data;
	if (cd_equal(path, "/license") || cd_equal(path, "/channel")) {
		reader->id = attribute(reader, attributes, "id");
	} else if (cd_equal(path, "/remotePackage")) {
		reader->package = (struct cd_package){ attribute(reader, attributes, "path") };
		reader->details = (struct cd_buf){ .arena = reader->arena };
		reader->channel = NULL;
	} else if (cd_equal(path, "/remotePackage/uses-license")) {
		reader->package.license = attribute(reader, attributes, "ref");
	} else if (cd_equal(path, "/remotePackage/channelRef")) {
		reader->channel = attribute(reader, attributes, "ref");
	} else if (cd_equal(path, "/remotePackage/dependencies/dependency")) {
		reader->dependency = attribute(reader, attributes, "path");
	} else if (cd_equal(path, "/remotePackage/archives/archive")) {
		reader->archive = (struct cd_package){ 0 };
		reader->archive_fits = true;
	}
}

static void
on_text(void *context, const char *text, int len)
{
	cd_buf_add(&((struct reader *)context)->text, text, (size_t)len);
}

static void
set_revision_part(struct cd_revision *revision, const char *part, const char *text)
{
	int *slots[] = { &revision->major, &revision->minor, &revision->micro };
	int which = part ? cd_index_of(CD_LIST("major", "minor", "micro"), part) : -1;

	if (which >= 0)
		*slots[which] = cd_revision_parse(text).major;
}

/* `path` is relative to the archive's element. */
static void
end_in_archive(struct reader *reader, const char *path, const char *text)
{
	struct cd_package *archive = &reader->archive, *package = &reader->package;

	if (cd_equal(path, "/complete/size") && !cd_parse_int(text, &archive->size))
		archive->size = 0;
	else if (cd_equal(path, "/complete/checksum"))
		archive->sha1 = text;
	else if (cd_equal(path, "/complete/url"))
		archive->url = text;
	else if ((cd_equal(path, "/host-os") && !cd_equal(text, HOST_OS)) ||
	    (cd_equal(path, "/host-arch") && !cd_equal(text, HOST_ARCH)))
		reader->archive_fits = false;
	if (path[0] || !reader->archive_fits || package->url)
		return;
	package->url = archive->url;
	package->sha1 = archive->sha1;
	package->size = archive->size;
}

/* `path` is relative to the package's element, and `xml` is where the element's source starts. */
static void
end_in_package(struct reader *reader, const char *path, const char *xml, size_t xml_len)
{
	const char *text = cd_trim(reader->arena, cd_buf_str(&reader->text));
	struct cd_manifest *manifest = reader->manifest;
	struct cd_package *package = &reader->package;

	if (cd_after(path, "/archives/archive"))
		end_in_archive(reader, cd_after(path, "/archives/archive"), text);
	set_revision_part(&package->revision, cd_after(path, "/revision/"), text);
	if (cd_equal(reader->dependency, "emulator"))
		set_revision_part(&package->min_emulator,
		    cd_after(path, "/dependencies/dependency/min-revision/"), text);
	if (cd_index_of(
	        CD_LIST("/type-details", "/revision", "/display-name", "/uses-license"), path) >= 0)
		cd_buf_add(&reader->details, xml, xml_len);
	if (path[0] || !package->path || !package->url ||
	    (reader->channel && !cd_equal(reader->channel, reader->stable)))
		return;
	package->xml = cd_buf_str(&reader->details);
	*CD_PUSH(reader->arena, manifest->packages, manifest->package_count) = *package;
}

static void
on_end(void *context, const char *name)
{
	struct reader *reader = context;
	struct cd_manifest *manifest = reader->manifest;
	size_t depth = --reader->depth;

	(void)name;
	if (depth == 0 || depth >= MAX_DEPTH)
		return;
	const char *path = reader->path.data, *xml = reader->source + reader->open[depth].offset;
	size_t xml_len = (size_t)XML_GetCurrentByteIndex(reader->parser) +
	    (size_t)XML_GetCurrentByteCount(reader->parser) - reader->open[depth].offset;

	if (cd_equal(path, "/license"))
		*CD_PUSH(reader->arena, manifest->licenses, manifest->license_count) =
		    (struct cd_license){ reader->id,
			    cd_strdup(reader->arena, cd_buf_str(&reader->text)),
			    cd_strndup(reader->arena, xml, xml_len) };
	else if (cd_equal(path, "/channel") && cd_equal(reader->text.data, "stable"))
		reader->stable = reader->id;
	else if (cd_after(path, "/remotePackage"))
		end_in_package(reader, cd_after(path, "/remotePackage"), xml, xml_len);
	cd_buf_resize(&reader->path, reader->open[depth].path_len);
	cd_buf_resize(&reader->text, 0);
}

bool
cd_manifest_parse(
    struct cd_job *job, const char *name, const struct cd_buf *text, struct cd_manifest *manifest)
{
	XML_Parser parser = XML_ParserCreate(NULL);
	struct reader reader = { job->arena, parser, text->data, manifest, "channel-0",
		.path.arena = job->arena, .text.arena = job->arena, .details.arena = job->arena };

	*manifest = (struct cd_manifest){ 0 };
	if (!parser)
		return cd_fail(job, CD_E_SYSTEM, NULL, "out of memory");
	XML_SetUserData(parser, &reader);
	XML_SetElementHandler(parser, on_start, on_end);
	XML_SetCharacterDataHandler(parser, on_text);
	bool ok = XML_Parse(parser, text->data, (int)text->len, true) == XML_STATUS_OK ||
	    cd_fail(job, CD_E_UNEXPECTED, "cd-setup", "%s:%lu: not an SDK manifest: %s", name,
	        (unsigned long)XML_GetCurrentLineNumber(parser),
	        XML_ErrorString(XML_GetErrorCode(parser)));
	XML_ParserFree(parser);
	return ok;
}

const struct cd_package *
cd_manifest_package(const struct cd_manifest *manifest, const char *path)
{
	const struct cd_package *best = NULL;

	for (size_t i = 0; i < manifest->package_count; i++) {
		const struct cd_package *package = &manifest->packages[i];
		if (cd_equal(package->path, path) &&
		    (!best || cd_revision_compare(package->revision, best->revision) > 0))
			best = package;
	}
	return best;
}

const struct cd_license *
cd_manifest_license(const struct cd_manifest *manifest, const char *id)
{
	for (size_t i = 0; i < manifest->license_count; i++)
		if (cd_equal(manifest->licenses[i].id, id))
			return &manifest->licenses[i];
	return NULL;
}

const char *
cd_package_xml(
    struct cd_arena *arena, const struct cd_manifest *manifest, const struct cd_package *package)
{
	const struct cd_license *license = cd_manifest_license(manifest, package->license);

	return cd_format(arena,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n<local:repository "
	    "xmlns:local=\"http://schemas.android.com/repository/android/common/02\"%s>%s"
	    "<localPackage path=\"%s\" obsolete=\"false\">%s</localPackage></local:repository>\n",
	    manifest->namespaces, license ? license->xml : "", package->path, package->xml);
}

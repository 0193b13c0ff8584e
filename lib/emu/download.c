#include "emu/download.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* With any other encoding the sizes in the manifest would not match. */
#define CURL \
	"curl", "--silent", "--show-error", "--fail", "--location", "--globoff", "--proto", \
	    "=http,https", "--connect-timeout", "30", "--speed-time", "60", "--speed-limit", "1", \
	    "--header", "Accept-Encoding: identity"

enum { CURL_CANNOT_WRITE = 23, CURL_CANNOT_RESUME = 33, TRIES = 5, PROGRESS_MS = 2000 };

static const char *
to_hex(struct cd_arena *arena, const unsigned char *bytes, unsigned len)
{
	struct cd_buf hex = { .arena = arena };

	for (unsigned i = 0; i < len; i++)
		cd_buf_printf(&hex, "%02x", bytes[i]);
	return cd_buf_str(&hex);
}

const char *
cd_sha1_text(struct cd_arena *arena, const char *text)
{
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned len = 0;

	EVP_Digest(text, strlen(text), digest, &len, EVP_sha1(), NULL);
	return to_hex(arena, digest, len);
}

static bool
sha1_file(struct cd_job *job, const char *path, const char **hex)
{
	unsigned char digest[EVP_MAX_MD_SIZE], *block = cd_alloc(job->arena, CD_MIB);
	unsigned len = 0;
	size_t got;
	bool ok;
	int fd;

	if (!cd_file_open(job, path, &fd))
		return false;
	EVP_MD_CTX *hash = EVP_MD_CTX_new();
	EVP_DigestInit_ex(hash, EVP_sha1(), NULL);
	while ((ok = cd_read_some(job, fd, block, CD_MIB, &got)) && got)
		EVP_DigestUpdate(hash, block, got);
	EVP_DigestFinal_ex(hash, digest, &len);
	EVP_MD_CTX_free(hash);
	cd_close(&fd);
	*hex = to_hex(job->arena, digest, len);
	return ok;
}

bool
cd_fetch_text(struct cd_job *job, const char *url, struct cd_buf *text)
{
	struct cd_command curl = { .argv = CD_LIST(CURL, "--url", url) };
	struct cd_captured result;

	if (!cd_capture(job, &curl, NULL, &result))
		return false;
	*text = result.out;
	return result.status == 0 ||
	    cd_fail(job, CD_E_DOWNLOAD, "cd-setup, once that address can be reached", "%s: %s", url,
	        cd_trim(job->arena, cd_buf_str(&result.err)));
}

static int64_t
size_of(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 ? (int64_t)file.st_size : 0;
}

/* Run curl once, showing progress until it closes its stderr. */
static bool
transfer(struct cd_job *job, const struct cd_download *download, struct cd_captured *result)
{
	struct cd_command command = { .err = CD_STDIO_PIPE,
		.argv = CD_LIST(CURL, "--continue-at", "-", "--max-filesize",
		    cd_fmt(job, "%" PRId64, download->size), "--output", download->path, "--url",
		    download->url) };
	struct cd_child curl;
	bool ok, ended = false;

	*result = (struct cd_captured){ .err.arena = job->arena };
	if (!cd_spawn(job, &command, &curl))
		return false;
	do {
		struct cd_job moment = cd_within(job, PROGRESS_MS);
		struct pollfd said = { curl.err, POLLIN };

		ok = cd_poll_until(&moment, &said, 1, &ended) &&
		    (ended || cd_remaining(job) || cd_timed_out(job));
		if (ok && !ended)
			cd_progress(job, "%s: %" PRId64 " of %" PRId64 " MB", download->label,
			    size_of(download->path) / 1000000, download->size / 1000000);
	} while (ok && !ended);
	ok = ok && cd_read_to_end(job, curl.err, CD_MIB, &result->err) && cd_child_wait(job, &curl);
	result->status = curl.status;
	cd_child_stop(&curl, 1000);
	return ok;
}

/* A transfer that breaks off is continued as long as each try brings more. */
static bool
complete(struct cd_job *job, const struct cd_download *download)
{
	struct cd_captured result;

	for (int tries = 1; size_of(download->path) < download->size; tries++) {
		int64_t before = size_of(download->path);

		if (!transfer(job, download, &result))
			return false;
		if (result.status == 0)
			break;
		if (result.status == CURL_CANNOT_RESUME && tries < TRIES) {
			unlink(download->path);
			continue;
		}
		bool disk = result.status == CURL_CANNOT_WRITE;
		if (disk || tries >= TRIES || size_of(download->path) == before)
			return cd_fail(job, CD_E_DOWNLOAD,
			    disk ? "make room on the disk, then cd-setup"
			         : "cd-setup, which continues the download",
			    "%s: %s", download->url, cd_trim(job->arena, cd_buf_str(&result.err)));
	}
	return true;
}

bool
cd_download(struct cd_job *job, const struct cd_download *download)
{
	bool resumed = size_of(download->path) > 0;
	const char *sha1;

	for (;; resumed = false) {
		if (!complete(job, download) || !sha1_file(job, download->path, &sha1))
			return false;
		if (strcasecmp(sha1, download->sha1) == 0)
			return true;
		unlink(download->path);
		if (!resumed)
			return cd_fail(job, CD_E_CHECKSUM, "cd-setup",
			    "%s has the SHA-1 %s, and the manifest says %s", download->url, sha1,
			    download->sha1);
		cd_progress(
		    job, "%s: the earlier part was damaged; starting again", download->label);
	}
}

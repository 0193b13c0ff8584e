#include "scratch.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __aarch64__
#define ABI "arm64-v8a"
#else
#define ABI "x86_64"
#endif

/* The ranges lie above real emulators' ports and below the ephemeral ones. */
enum { FIRST_PORT = 10000, RANGE_SIZE = 520, RANGES = 42, FIRST_ATD_API = 30 };

static const int apis[] = { 28, 31, 34, 35, 36 };
static const char *const tags[] = { "google_atd", "google_apis", "google_apis_playstore" };

/* Waits that only a real device needs. The caller's own settings win. */
static const char *const short_waits[][2] = {
	{ "CD_BASE_SETTLE_MS", "0" },
	{ "CD_BLACK_PAUSE_MS", "0" },
	{ "CD_BOOT_POLL_MS", "10" },
	{ "CD_CELLULAR_MS", "500" },
	{ "CD_FLAKY_PHASE_MS", "100" },
	{ "CD_LAUNCH_GAP_MS", "0" },
	{ "CD_LAYOUT_WATCH_MS", "0" },
	{ "CD_LOAD_SAMPLE_MS", "50" },
	{ "CD_NET_HOLD_MS", "0" },
	{ "CD_NET_POLL_MS", "10" },
	{ "CD_ROUTE_STEP_MS", "20" },
};

/* The bound socket, or -1. */
static int
bind_loopback(int type, int port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0), reuse = type == SOCK_STREAM;

	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
	if (bind(fd, (struct sockaddr *)&address, sizeof address))
		cd_close(&fd);
	return fd;
}

/* A range is ours for as long as we hold the UDP port of its first number, which is for life. */
static bool
reserve_ports(struct cd_job *job, int *port)
{
	for (int i = 0; i < RANGES; i++) {
		*port = FIRST_PORT + (getpid() + i) % RANGES * RANGE_SIZE;

		int claim = bind_loopback(SOCK_DGRAM, *port);
		int trial = claim < 0 ? -1 : bind_loopback(SOCK_STREAM, *port);
		if (trial >= 0) {
			cd_close(&trial);
			return true;
		}
		cd_close(&claim);
	}
	return cd_fail(job, CD_E_BUSY, "end another cd-sim",
	    "all %d ranges of ports for simulators are taken", RANGES);
}

static bool
put(struct cd_job *job, const char *folder, const char *name, const char *text)
{
	const char *path = cd_fmt(job, "%s/%s", folder, name);

	if (!cd_make_dirs(job, cd_dirname(job->arena, path), 0755))
		return false;

	FILE *file = fopen(path, "w");
	return (file && (fputs(text, file) >= 0) & !fclose(file)) ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
}

static bool
put_images(struct cd_job *job, const char *sdk)
{
	for (size_t i = 0; i < CD_COUNT(apis) * CD_COUNT(tags); i++) {
		int api = apis[i / CD_COUNT(tags)];
		const char *tag = tags[i % CD_COUNT(tags)];
		const char *image =
		    cd_fmt(job, "%s/system-images/android-%d/%s/" ABI, sdk, api, tag);
		const char *properties = cd_fmt(job,
		    "Pkg.Desc=Simulated system image\nPkg.Revision=1\nAndroidVersion.ApiLevel=%d\n"
		    "SystemImage.Abi=" ABI "\nSystemImage.TagId=%s\n",
		    api, tag);

		if (api < FIRST_ATD_API && cd_ends_with(tag, "_atd"))
			continue;
		if (!put(job, image, "source.properties", properties) ||
		    !put(job, image, "system.img", "simulated\n"))
			return false;
	}
	return true;
}

static bool
link_to(struct cd_job *job, const char *target, const char *path)
{
	return !symlink(target, path) || cd_fail_errno(job, CD_E_SYSTEM, "cannot make %s", path);
}

/* The emulator is a copy, since it looks for the socket beside its own file. */
static bool
put_programs(struct cd_job *job, const char *sdk)
{
	const char *emulator = cd_fmt(job, "%s/emulator/emulator", sdk);
	char *adb = realpath(cd_find_program(job->arena, "adb"), NULL);
	struct cd_buf program = { .arena = job->arena };

	bool ok =
	    put(job, sdk, "emulator/source.properties",
	        "Pkg.Desc=Simulated Android Emulator\nPkg.Revision=37.2.1\nPkg.Path=emulator\n") &&
	    put(job, sdk, "platform-tools/source.properties", "Pkg.Revision=36.0.0\n") &&
	    cd_make_dirs(job, cd_fmt(job, "%s/platforms", sdk), 0755) &&
	    cd_file_read(job, cd_data_path(job->arena, "sim/emulator"), 16 * CD_MIB, &program) &&
	    cd_file_write(job, emulator, program.data, program.len, 0755) &&
	    link_to(job, "emulator", cd_fmt(job, "%s/emulator/simctl", sdk)) &&
	    link_to(job, adb, cd_fmt(job, "%s/platform-tools/adb", sdk));
	free(adb);
	return ok;
}

bool
scratch_make(struct cd_job *job, struct scratch *scratch)
{
	if (!reserve_ports(job, &scratch->port) || !cd_temp_dir(job, &scratch->path))
		return false;

	char *absolute = realpath(scratch->path, NULL);
	scratch->path = cd_strdup(job->arena, absolute);
	free(absolute);

	const char *sdk = cd_fmt(job, "%s/sdk", scratch->path);
	return put_programs(job, sdk) && put_images(job, sdk) &&
	    cd_make_dirs(job, cd_fmt(job, "%s/home/.android/avd", scratch->path), 0700) &&
	    cd_make_dirs(job, cd_fmt(job, "%s/run", scratch->path), 0700);
}

void
scratch_enter(struct cd_job *job, const struct scratch *scratch, bool real_waits)
{
	static const char *const folders[][2] = { { "ANDROID_HOME", "sdk" },
		{ "ANDROID_SDK_ROOT", "sdk" }, { "ANDROID_AVD_HOME", "home/.android/avd" },
		{ "CD_STATE_DIR", "state" }, { "HOME", "home" }, { "XDG_RUNTIME_DIR", "run" } };
	static const char *const leads_elsewhere[] = { "ADB_SERVER_SOCKET", "ADB_VENDOR_KEYS",
		"ANDROID_ADB_SERVER_ADDRESS", "ANDROID_EMULATOR_HOME", "ANDROID_PREFS_ROOT",
		"ANDROID_SDK_HOME", "ANDROID_SERIAL", "ANDROID_USER_HOME" };

	for (size_t i = 0; i < CD_COUNT(folders); i++)
		setenv(folders[i][0], cd_fmt(job, "%s/%s", scratch->path, folders[i][1]), 1);
	for (size_t i = 0; i < CD_COUNT(leads_elsewhere); i++)
		unsetenv(leads_elsewhere[i]);
	for (size_t i = 0; i < CD_COUNT(short_waits) && !real_waits; i++)
		setenv(short_waits[i][0], short_waits[i][1], 0);
	setenv("ANDROID_ADB_SERVER_PORT", cd_fmt(job, "%d", scratch->port), 1);
	setenv("CD_BASE_PORT", cd_fmt(job, "%d", scratch->port + 2), 1);
	setenv("CD_RAM_BUDGET_MB", "1000000", 0);
	setenv("ADB_EMU", "0", 1);
	setenv("ADB_MDNS", "0", 1);
	setenv("ADB_USB", "0", 1);
	setenv("PATH",
	    cd_fmt(job, "%s/sdk/emulator:%s:%s", scratch->path,
	        cd_dirname(job->arena, cd_sibling(job->arena, "cd-sim")), cd_env("PATH")),
	    1);
}

bool
scratch_listen(struct cd_job *job, const struct scratch *scratch, int *fd)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int folder = open(cd_fmt(job, "%s/sdk/emulator", scratch->path), O_RDONLY | O_CLOEXEC);

	/* The full path might not fit in a socket address. */
	snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
	*fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	bool ok =
	    (!bind(*fd, (struct sockaddr *)&address, sizeof address) && !listen(*fd, SOMAXCONN)) ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot listen in %s", scratch->path);
	cd_close(&folder);
	return ok;
}

bool
scratch_remove(struct cd_job *job, const struct scratch *scratch)
{
	/* Phones hold folders that their owner may not enter. */
	struct cd_command open_up = { .argv = CD_LIST("chmod", "-R", "u+rwX", scratch->path) };
	struct cd_captured ignored;

	return !scratch->path ||
	    (cd_capture(job, &open_up, NULL, &ignored) && cd_remove_tree(job, scratch->path));
}

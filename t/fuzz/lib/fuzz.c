#include "fuzz.h"

#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000 };

static pthread_mutex_t script_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cd_buf script;
static int listener = -1;

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	struct cd_arena arena = { 0 };
	struct cd_outcome outcome = { 0 };
	struct cd_job job = { &arena, &outcome, cd_now() + PATIENCE_MS };

	fuzz(&job, cd_strndup(&arena, (const char *)data, len), len);
	cd_flush();
	cd_clear_error(&job);
	cd_arena_free(&arena);
	return 0;
}

const char *
fuzz_file(struct cd_job *job, const char *name, const char *data, size_t len)
{
	const char *path;

	if (!cd_state_prepare(job, name, &path) || !cd_file_write(job, path, data, len, 0600))
		abort();
	return path;
}

static void *
play_script(void *unused)
{
	for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
		char ignored[4096];

		pthread_mutex_lock(&script_lock);
		(void)!write(client, script.data, script.len);
		pthread_mutex_unlock(&script_lock);
		shutdown(client, SHUT_WR);
		while (read(client, ignored, sizeof ignored) > 0)
			continue;
	}
	return unused;
}

int
fuzz_server(const char *data, size_t len)
{
	static struct sockaddr_in address = { .sin_family = AF_INET };

	pthread_mutex_lock(&script_lock);
	cd_buf_resize(&script, 0);
	cd_buf_add(&script, data, len);
	pthread_mutex_unlock(&script_lock);
	if (listener < 0) {
		pthread_t thread;

		signal(SIGPIPE, SIG_IGN);
		address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		listener = socket(AF_INET, SOCK_STREAM, 0);
		if (bind(listener, (struct sockaddr *)&address, sizeof address) ||
		    listen(listener, 16) ||
		    getsockname(
		        listener, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) ||
		    pthread_create(&thread, NULL, play_script, NULL))
			abort();
	}
	return ntohs(address.sin_port);
}

void
fuzz_adb(struct cd_job *job, const char *data, size_t len)
{
	setenv("ADB_SERVER_SOCKET", cd_fmt(job, "tcp:127.0.0.1:%d", fuzz_server(data, len)), 1);
	setenv("CD_OFFLINE_WAIT_MS", "0", 1);
	job->serial = "emulator-5580";
}

#include "emu/measure.h"

#include <math.h>

#include "emu/avd.h"
#include "emu/discovery.h"
#include "emu/host.h"
#include "emu/report.h"

struct subject {
	struct cd_job job;
	const struct cd_device *device; /* NULL if cd-up did not start it */
	struct cd_process process;
	const char *avd;
	int64_t cpu_ms;
};

struct total {
	int64_t memory_kb, disk_bytes;
	double cpu_percent;
	struct cd_list counted; /* clones share their AVD, and AVDs their image */
};

static bool
find_subject(struct subject *subject)
{
	struct cd_job *job = &subject->job;
	struct cd_announced *announced;
	struct cd_device *device;
	size_t count;

	if (!cd_device_get(job, &device) || !cd_discover(job, &announced, &count))
		return false;
	if (device && device->ready) {
		*subject = (struct subject){ *job, device, device->emulator, device->avd };
		cd_device_use(job);
		return true;
	}
	for (size_t i = 0; !device && i < count; i++)
		if (cd_equal(announced[i].serial, job->serial) &&
		    cd_process_find(announced[i].pid, &subject->process)) {
			subject->avd = announced[i].avd;
			return true;
		}
	return cd_fail(
	    job, CD_E_NO_DEVICE, "cd-ls", "%s is no running emulator of this user", job->serial);
}

static int64_t
count_disk(struct cd_job *job, const char *path, struct total *total)
{
	int64_t bytes = path ? cd_allocated_bytes(job, path) : 0;

	if (path && cd_index_of(total->counted.items, path) < 0) {
		cd_list_add(job->arena, &total->counted, path);
		total->disk_bytes += bytes;
	}
	return bytes;
}

static void
emit(struct cd_job *job, const char *type, const struct cd_field *fields, struct cd_buf *copy)
{
	cd_emit_fields(job, type, fields);
	cd_buf_putc(copy, '{');
	cd_json_members(copy, CD_FIELDS(CD_STR("type", type), CD_STR("serial", job->serial)));
	cd_json_members(copy, fields);
	cd_buf_puts(copy, "}\n");
}

static const char *
summary(struct cd_job *job, int64_t memory_kb, int64_t disk_bytes, double cpu_percent)
{
	return cd_fmt(job, "RAM %s, disk %s, idle CPU %.1f %%",
	    cd_size_format(job->arena, memory_kb * 1024), cd_size_format(job->arena, disk_bytes),
	    cpu_percent);
}

static bool
report(struct subject *subject, int64_t elapsed_ms, struct total *total, struct cd_buf *copy)
{
	struct cd_job *job = &subject->job;
	const struct cd_device *device = subject->device;
	int64_t memory_kb = cd_process_memory_kb(job->arena, subject->process.pid);
	struct cd_avd avd = { 0 };

	if (memory_kb < 0 || !cd_process_alive(subject->process))
		return cd_fail(job, CD_E_NO_DEVICE, "cd-ls", "%s ended meanwhile", job->serial);
	if (subject->avd && cd_avd_exists(job, subject->avd) &&
	    !cd_avd_load(job, subject->avd, &avd))
		return false;
	double cpu = round(1000.0 * (double)subject->cpu_ms / (double)elapsed_ms) / 10;
	int64_t own = count_disk(job, cd_state_path(job->arena, cd_device_file(job, "tmp")), total);
	int64_t of_avd = count_disk(job, avd.dir, total);
	int64_t of_image = count_disk(job, avd.spec.image.dir, total);
	const char *text = summary(job, memory_kb, own + of_avd + of_image, cpu);

	total->memory_kb += memory_kb;
	total->cpu_percent += cpu;
	if (device)
		text = cd_fmt(job, "%s, booted in %.1f s, ready in %.1f s", text,
		    (double)device->boot_ms / 1000, (double)device->ready_ms / 1000);
	emit(job, "measure",
	    CD_FIELDS(CD_STR("avd", subject->avd), CD_INT("pssBytes", memory_kb * 1024),
	        CD_NUM("idleCpuPercent", cpu), CD_INT("avdBytes", of_avd),
	        CD_INT("imageBytes", of_image), CD_INT("overlayBytes", own),
	        CD_INT("diskBytes", own + of_avd + of_image),
	        CD_IF(device, CD_INT("bootMs", device->boot_ms)),
	        CD_IF(device, CD_INT("readyMs", device->ready_ms)),
	        CD_TEXT(cd_device_line(job, text))),
	    copy);
	cd_done(job, CD_YES);
	return true;
}

bool
cd_measure(struct cd_job *job, struct cd_list serials, int64_t idle_ms, struct cd_buf *copy)
{
	struct subject *subjects = CD_NEW(job->arena, struct subject, serials.count);
	struct total total = { 0 };

	for (size_t i = 0; i < serials.count; i++) {
		subjects[i].job = *job;
		subjects[i].job.serial = serials.items[i];
		if (!find_subject(&subjects[i]))
			return false;
		subjects[i].cpu_ms = -cd_process_cpu_ms(job->arena, subjects[i].process.pid);
	}

	int64_t start = cd_now();
	if (!cd_wait_out(job, idle_ms))
		return false;
	int64_t elapsed = cd_now() - start;
	for (size_t i = 0; i < serials.count; i++)
		subjects[i].cpu_ms += cd_process_cpu_ms(job->arena, subjects[i].process.pid);
	for (size_t i = 0; i < serials.count; i++)
		if (!report(&subjects[i], elapsed, &total, copy))
			return false;
	emit(job, "total",
	    CD_FIELDS(CD_INT("devices", serials.count), CD_INT("pssBytes", total.memory_kb * 1024),
	        CD_NUM("idleCpuPercent", round(total.cpu_percent * 10) / 10),
	        CD_INT("diskBytes", total.disk_bytes), CD_INT("idleMs", elapsed),
	        CD_TEXT(cd_fmt(job, "total: %s",
	            summary(job, total.memory_kb, total.disk_bytes, total.cpu_percent)))),
	    copy);
	return true;
}

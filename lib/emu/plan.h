/* Turning what cd-up was asked for into a list of devices to start. */
#ifndef CD_EMU_PLAN_H
#define CD_EMU_PLAN_H

#include "emu/boot.h"

enum { CD_MAX_FLEET = 128 };

/* Zero and NULL stand for "not given". */
struct cd_request {
	int64_t count;
	struct cd_list profiles, screens;
	const char *profiles_file;
	int64_t api;
	const char *tag;
	int64_t cores, ram_mb;
	const char *avd;
	bool window;
	double idle_minutes;
};

struct cd_planned {
	struct cd_device device; /* without a serial until it is claimed */
	struct cd_spec spec;
	bool ours;   /* the AVD is */
	bool reused; /* it was running already */
};

struct cd_plan {
	struct cd_planned *items;
	size_t count;
	struct cd_emulator emulator;
	struct cd_request request;
};

/* Reads only files. Bad input is found before a missing SDK is. */
bool cd_plan_make(struct cd_job *job, const struct cd_request *request, struct cd_plan *plan);

#endif

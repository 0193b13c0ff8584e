/* Taking ports and memory for a planned fleet. */
#ifndef CD_EMU_CLAIM_H
#define CD_EMU_CLAIM_H

#include "emu/plan.h"

#define CD_E_NO_MEMORY CD_CODE("no_memory", CD_BUSY)

/* What an emulator takes of the host's memory beyond its guest's. */
enum { CD_EMULATOR_OVERHEAD_MB = 600 };

struct cd_claim {
	struct cd_plan *plan;
	int base_port; /* 0 for CD_BASE_PORT, else 5580 */
	bool reuse;    /* let the caller's running devices stand in for planned ones like them */
};

/* Give each planned device a serial and a record. The ports stay reserved, against
 * every crewdeck on the machine, until this process and its children have ended. */
bool cd_claim(struct cd_job *job, struct cd_claim *claim);

#endif

/* Everything in lib/core: the contract that every tool keeps. */
#ifndef CD_CORE_H
#define CD_CORE_H

#include <stdlib.h>
#include <string.h>

#include "core/arena.h"
#include "core/buf.h"
#include "core/child.h"
#include "core/clock.h"
#include "core/devices.h"
#include "core/doc.h"
#include "core/encode.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/io.h"
#include "core/job.h"
#include "core/json.h"
#include "core/lines.h"
#include "core/process.h"
#include "core/random.h"
#include "core/record.h"
#include "core/signals.h"
#include "core/state.h"
#include "core/text.h"
#include "core/tool.h"

#endif

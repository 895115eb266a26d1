#include "system/os/signals.h"

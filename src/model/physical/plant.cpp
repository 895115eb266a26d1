#include "model/physical/plant.h"

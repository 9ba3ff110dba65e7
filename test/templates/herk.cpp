// Rank-k updates.

//% include "herk/routines.hpp"
//% include "herk/single.hpp"
//% include "contract/mixed_batch.hpp"
//% include "herk/batches.hpp"
//% include "herk/devices.hpp"

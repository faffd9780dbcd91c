// Checkpoints.

#include "sim/saving/capture.cpp"
#include "sim/saving/image.cpp"
#include "sim/saving/named.cpp"
#include "sim/saving/rebuild.cpp"
#include "sim/saving/recap.cpp"
#include "sim/saving/saving.cpp"

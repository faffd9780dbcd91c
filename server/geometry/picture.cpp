#include "geometry/picture.h"

#include "server/page/routes.hpp"

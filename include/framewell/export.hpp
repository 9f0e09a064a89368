#pragma once

/// Marks what libframewell exports; all else is hidden.
#define FRAMEWELL_API __attribute__((visibility("default")))

#pragma once

#include "report/document.h"
#include "report/results.h"

namespace tolk {

// What the report says, and in which order.
ReportDocument results_document(const Results& results);

}  // namespace tolk

#include "support/errors.h"

#include "base/error.h"

namespace tolk {

testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << '"' << part << "\" is missing from: " << text;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult throws_error(const std::function<void()>& action,
                                      const std::vector<std::string>& parts) {
  try {
    action();
  } catch (const Error& error) {
    return mentions(error.what(), parts);
  }
  return testing::AssertionFailure() << "no Error was thrown";
}

}  // namespace tolk
